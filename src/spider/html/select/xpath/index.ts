// XPath 1.0, with the functions that Scrapy adds. An expression is parsed once, and compiled into closures.
import { messageOf, UsageError } from '../../../../util/errors.ts';
import { didYouMean } from '../../../../util/text/nearest.ts';
import { checkShape, OBJECT } from '../../../shape.ts';
import { inDocumentOrder, type Node } from '../../tree/node.ts';
import { cached } from '../cache.ts';
import type { XPathOptions } from '../types.ts';
import { FUNCTIONS } from './functions.ts';
import { applyPredicates, compileSteps } from './steps.ts';
import { parseXPath, type Expression } from './syntax.ts';
import {
  areEqual,
  asBoolean,
  asNodes,
  asNumber,
  asString,
  differ,
  isLess,
  type Context,
  type Evaluate,
  type Value,
} from './values.ts';

const OPERATIONS: Record<string, (left: Value, right: Value) => Value> = {
  '=': areEqual,
  '!=': differ,
  '<': (left, right) => isLess(left, right, false),
  '<=': (left, right) => isLess(left, right, true),
  '>': (left, right) => isLess(right, left, false),
  '>=': (left, right) => isLess(right, left, true),
  '+': (left, right) => asNumber(left) + asNumber(right),
  '-': (left, right) => asNumber(left) - asNumber(right),
  '*': (left, right) => asNumber(left) * asNumber(right),
  div: (left, right) => asNumber(left) / asNumber(right),
  mod: (left, right) => asNumber(left) % asNumber(right),
  '|': (left, right) => inDocumentOrder(asNodes(left).concat(asNodes(right))),
};

function compileBinary(operator: string, left: Evaluate, right: Evaluate): Evaluate {
  if (operator === 'and') return (context) => asBoolean(left(context)) && asBoolean(right(context));
  if (operator === 'or') return (context) => asBoolean(left(context)) || asBoolean(right(context));
  const operate = OPERATIONS[operator]!;
  return (context) => operate(left(context), right(context));
}

function compileCall(name: string, args: Evaluate[]): Evaluate {
  const known = FUNCTIONS.get(name);
  if (!known) throw new Error(`XPath 1.0 has no function ${name}().${didYouMean(name, FUNCTIONS.keys())}`);
  const [least, most] = known.arity;
  if (args.length < least || args.length > most) {
    throw new Error(`${name}() was given too ${args.length < least ? 'few' : 'many'} arguments`);
  }
  return (context) => {
    const values = args.map((argument) => argument(context));
    return known.call(values, context);
  };
}

function compilePath({ start, steps }: Extract<Expression, { type: 'path' }>): Evaluate {
  const advances = compileSteps(steps, compile);
  const from = (first: Node[], context: Context): Node[] =>
    advances.reduce((nodes, advance) => advance(nodes, context), first);
  if (start === 'context') return (context) => from([context.node], context);
  if (start === 'root') {
    return (context) => {
      if (!context.known.has(steps)) context.known.set(steps, from([context.node.tree.document], context));
      return context.known.get(steps)!;
    };
  }
  const source = compile(start);
  return (context) => from(asNodes(source(context)), context);
}

function variable(name: string, { variables = {} }: XPathOptions): Value {
  const value = variables[name];
  // XPath's own numbers would round it.
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return value;
  throw new Error(`$${name} needs a string, a number or a boolean. Pass { variables: { ${name}: … } }`);
}

function compile(expression: Expression): Evaluate {
  switch (expression.type) {
    case 'literal':
      return () => expression.value;
    case 'variable':
      return ({ options }) => variable(expression.name, options);
    case 'call':
      return compileCall(expression.name, expression.args.map(compile));
    case 'binary':
      return compileBinary(expression.operator, compile(expression.left), compile(expression.right));
    case 'path':
      return compilePath(expression);
    case 'filter': {
      const source = compile(expression.source);
      const predicates = expression.predicates.map(compile);
      return (context) => applyPredicates(asNodes(source(context)), predicates, context);
    }
  }
}

const compiled = cached((source) => compile(parseXPath(source)));

const OPTIONS = { fields: { variables: OBJECT, namespaces: OBJECT } };

/** The nodes that an expression selects, or its one value as XPath's `string()` writes it. */
export function selectXPath(node: Node, expression: string, options?: XPathOptions): (Node | string)[] {
  if (typeof expression !== 'string') throw new UsageError(`An XPath must be a string, not ${typeof expression}.`);
  if (options !== undefined) checkShape(options, OPTIONS, 'XPath options');
  try {
    const value = compiled(expression)({ node, position: 1, size: 1, options: options ?? {}, known: new Map() });
    return Array.isArray(value) ? value : [asString(value)];
  } catch (error) {
    const cause = messageOf(error).replace(/(?<![.?])$/, '.');
    throw new UsageError(`The XPath ${JSON.stringify(expression.slice(0, 200))} is wrong: ${cause}`);
  }
}
