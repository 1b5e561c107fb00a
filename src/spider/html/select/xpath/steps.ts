import { didYouMean } from '../../../../util/text/nearest.ts';
import { inDocumentOrder, type Node } from '../../tree/node.ts';
import { AXES, axisFor, compileTest } from './axes.ts';
import { NUMERIC_FUNCTIONS } from './functions.ts';
import type { Expression, XPathStep } from './syntax.ts';
import { asBoolean, type Context, type Evaluate } from './values.ts';

export type Advance = (nodes: Node[], context: Context) => Node[];

/** From two nodes, these axes lead to different nodes. */
const DISJOINT_AXES = new Set(['self', 'child', 'attribute']);

function readsPosition(expression: Expression): boolean {
  switch (expression.type) {
    case 'call':
      return expression.name === 'position' || expression.name === 'last' || expression.args.some(readsPosition);
    case 'binary':
      return readsPosition(expression.left) || readsPosition(expression.right);
    case 'filter':
      return readsPosition(expression.source);
    case 'path':
      return typeof expression.start === 'object' && readsPosition(expression.start);
    default:
      return false;
  }
}

/** Whether a predicate may depend on where a node stands in its list, and not on the node alone. */
function isPositional(predicate: Expression): boolean {
  return (
    predicate.type === 'variable' ||
    (predicate.type === 'literal' && typeof predicate.value === 'number') ||
    (predicate.type === 'call' && NUMERIC_FUNCTIONS.has(predicate.name)) ||
    (predicate.type === 'binary' && ['+', '-', '*', 'div', 'mod'].includes(predicate.operator)) ||
    readsPosition(predicate)
  );
}

export function applyPredicates(nodes: Node[], predicates: Evaluate[], context: Context): Node[] {
  return predicates.reduce(
    (candidates, predicate) =>
      candidates.filter((node, at) => {
        const value = predicate({ ...context, node, position: at + 1, size: candidates.length });
        return typeof value === 'number' ? value === at + 1 : asBoolean(value);
      }),
    nodes,
  );
}

function compileStep(
  step: XPathStep,
  previous: XPathStep | undefined,
  compile: (expression: Expression) => Evaluate,
): Advance {
  const named = AXES.get(step.axis);
  if (!named) throw new Error(`there is no axis ${step.axis}.${didYouMean(step.axis, AXES.keys())}`);
  const axis = axisFor(named, step, isAnyDescendant(previous));
  const test = compileTest(step.test, step.axis);
  const split = step.predicates.findIndex(isPositional);
  const plain = (split < 0 ? step.predicates : step.predicates.slice(0, split)).map(compile);
  const accepts = (node: Node, context: Context): boolean =>
    test(node, context.options) &&
    (plain.length === 0 || plain.every((predicate) => asBoolean(predicate({ ...context, node }))));

  if (split < 0) {
    return (nodes, context) => {
      // Once an axis reaches a node that was reached before, the rest of it has been seen too. The exception is
      // `preceding`, where the last node's axis covers those of all the others.
      const starts = step.axis === 'preceding' ? nodes.slice(-1) : nodes;
      const seen = starts.length > 1 && !DISJOINT_AXES.has(step.axis) ? new Set<Node>() : undefined;
      const found: Node[] = [];
      const visit = (node: Node): boolean => {
        if (seen?.has(node)) return false;
        seen?.add(node);
        if (accepts(node, context)) found.push(node);
        return true;
      };
      for (const start of starts) axis(start, visit);
      return inDocumentOrder(found);
    };
  }

  const first = step.predicates[split]!;
  const enough = first.type === 'literal' ? (first.value as number) : Infinity;
  const positional = step.predicates.slice(split).map(compile);
  return (nodes, context) =>
    inDocumentOrder(
      nodes.flatMap((start) => {
        const found: Node[] = [];
        axis(start, (node) => !accepts(node, context) || found.push(node) < enough);
        return found.length > 0 ? applyPredicates(found, positional, context) : found;
      }),
    );
}

function isAnyDescendant(step: XPathStep | undefined): boolean {
  const isBare = step?.test.type === 'kind' && step.test.kind === 'node' && step.predicates.length === 0;
  return isBare && step.axis === 'descendant-or-self';
}

export function compileSteps(steps: XPathStep[], compile: (expression: Expression) => Evaluate): Advance[] {
  const merged: XPathStep[] = [];
  for (const step of steps) {
    // `//a` is one pass over the page, unless positions among siblings count.
    const merges = isAnyDescendant(merged.at(-1)) && step.axis === 'child' && !step.predicates.some(isPositional);
    if (merges) merged[merged.length - 1] = { ...step, axis: 'descendant' };
    else merged.push(step);
  }
  return merged.map((step, at) => compileStep(step, merged[at - 1], compile));
}
