import { attributeNode, attributeNodes, attributeOf, nextSibling, type Node } from '../../tree/node.ts';
import { interned } from '../../tree/strings.ts';
import { impliedBodyAt, isTable, WITH_BODIES, WITHOUT_BODIES } from '../../tree/table-bodies.ts';
import type { XPathOptions } from '../types.ts';
import type { NodeTest, XPathStep } from './syntax.ts';

/** Offers the nodes of an axis, nearest first, for as long as `visit` returns true. */
export type Axis = (node: Node, visit: (node: Node) => boolean) => void;

function chain(first: (node: Node) => Node | undefined, next = first): Axis {
  return (node, visit) => {
    let current = first(node);
    while (current && visit(current)) current = next(current);
  };
}

function range(node: Node, from: number, to: number, visit: (node: Node) => boolean): void {
  let at = from;
  while (at < to && visit(node.tree.nodeAt(at))) at++;
}

const self = (node: Node): Node => node;
const parent = (node: Node): Node | undefined => node.parent;
const isDeclaration = (node: Node): boolean => node.tree.xml && /^xmlns(:|$)/.test(node.name);

export const AXES = new Map<string, Axis>(
  Object.entries<Axis>({
    self: (node, visit) => void visit(node),
    parent: chain(parent, () => undefined),
    ancestor: chain(parent),
    'ancestor-or-self': chain(self, parent),
    child: (node, visit) => {
      const { tree } = node;
      let at = node.index + 1;
      while (at < node.end && visit(tree.nodeAt(at))) at = tree.endAt(at);
    },
    descendant: (node, visit) => range(node, node.index + 1, node.end, visit),
    'descendant-or-self': (node, visit) => {
      if (visit(node)) range(node, node.index + 1, node.end, visit);
    },
    'following-sibling': chain(nextSibling),
    'preceding-sibling': chain((node) => node.previous),
    following: (node, visit) => range(node, node.end, node.tree.size, visit),
    preceding: ({ tree, index }, visit) => {
      for (let at = index - 1; at > 0; at--) if (tree.endAt(at) <= index && !visit(tree.nodeAt(at))) return;
    },
    attribute: (node, visit) => void attributeNodes(node).every((found) => isDeclaration(found) || visit(found)),
  }),
);

/** For a test of a plain name, these axes pass over other nodes without making them. */
function namedAxis(axis: string, name: string): Axis | undefined {
  const [inXml, inHtml] = [interned(name), interned(name.toLowerCase())];
  if (axis === 'attribute') {
    return (node, visit) => {
      const found = attributeNode(node, node.tree.xml ? inXml : inHtml);
      if (found && !isDeclaration(found)) visit(found);
    };
  }
  if (axis !== 'descendant') return undefined;
  return ({ tree, index, end }, visit) => {
    const wanted = tree.xml ? inXml : inHtml;
    for (let at = index + 1; at < end; at++) if (tree.tagAt(at).name === wanted && !visit(tree.nodeAt(at))) return;
  };
}

const UPWARD_AXES = new Map<string, Axis>([
  ['parent', chain(WITH_BODIES.parentOf, () => undefined)],
  ['ancestor', chain(WITH_BODIES.parentOf)],
  ['ancestor-or-self', chain(self, WITH_BODIES.parentOf)],
]);

/** A step's own axis. It finds a table's parts whether or not the tree has the tbody that the step was written for. */
export function axisFor(axis: Axis, step: XPathStep, isAfterAnyDescendant: boolean): Axis {
  const name = step.test.type === 'name' && step.test.name.toLowerCase();
  if (name === 'tbody' && step.axis !== 'self') return UPWARD_AXES.get(step.axis) ?? withImpliedBodies(axis);
  const named = step.test.type === 'name' && !/[:*]/.test(step.test.name) && namedAxis(step.axis, step.test.name);
  if (named) return named;
  if (name === 'table' && step.axis === 'parent') return chain(WITHOUT_BODIES.parentOf, () => undefined);
  // `//tr[2]` reaches the rows from their tbody, and must not count them again from their table.
  if (name !== 'tr' || step.axis !== 'child' || isAfterAnyDescendant) return axis;
  return (node, visit) => (isTable(node) ? void WITHOUT_BODIES.childrenOf(node).every(visit) : axis(node, visit));
}

function withImpliedBodies(axis: Axis): Axis {
  return (start, visit) =>
    axis(start, (node) => {
      const body = impliedBodyAt(node);
      const holdsStart = body && (start === body || (start.index > body.index && start.index < body.end));
      return visit(body && !holdsStart ? body : node);
    });
}

export function localNameOf({ name, tree }: Node): string {
  return tree.xml ? name.slice(name.indexOf(':') + 1) : name;
}

export function namespaceOf(node: Node): string {
  const colon = node.name.indexOf(':');
  if (!node.tree.xml || (colon < 0 && node.kind !== 'element')) return '';
  if (node.name.startsWith('xml:')) return 'http://www.w3.org/XML/1998/namespace';
  const declaration = colon < 0 ? 'xmlns' : `xmlns:${node.name.slice(0, colon)}`;
  for (let holder: Node | undefined = node; holder; holder = holder.parent) {
    const uri = attributeOf(holder, declaration);
    if (uri !== undefined) return uri;
  }
  return '';
}

export type Test = (node: Node, options: XPathOptions) => boolean;

export function compileTest(test: NodeTest, axis: string): Test {
  if (test.type === 'kind') {
    if (test.kind === 'node') return () => true;
    const kind = test.kind === 'processing-instruction' ? 'instruction' : test.kind;
    return (node) => node.kind === kind && (test.target === undefined || node.name === test.target);
  }
  const kind = axis === 'attribute' ? 'attribute' : 'element';
  const { name } = test;
  const lowerCase = name.toLowerCase();
  if (name === '*') return (node) => node.kind === kind;
  const isAsWritten = (node: Node): boolean => node.name === (node.tree.xml ? name : lowerCase);
  const [prefix = '', local] = name.split(':');
  // A default namespace is overlooked, so that //loc works on a sitemap as it stands.
  if (local === undefined) return (node) => node.kind === kind && isAsWritten(node);
  return (node, { namespaces }) => {
    if (node.kind !== kind) return false;
    if (!namespaces || !Object.hasOwn(namespaces, prefix)) {
      return local === '*' ? node.name.startsWith(`${prefix}:`) : isAsWritten(node);
    }
    return (local === '*' || localNameOf(node) === local) && namespaceOf(node) === namespaces[prefix];
  };
}
