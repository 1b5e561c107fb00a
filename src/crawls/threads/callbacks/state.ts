// Whether a spider's results could change if some of its pages went to a copy of it. No list of the ways to keep state
// is complete, so this knows the few forms of code that keep none, and doubts the rest.
import { readFileSync, statSync } from 'node:fs';
import type * as Acorn from 'acorn';
import type { Spider } from '../../../spider/definition.ts';
import { isSchema } from '../../../spider/items/pipeline.ts';
import type { CompiledSpider } from '../../../spider/loader/import.ts';
import { attempt } from '../../../util/errors.ts';
import { loadAcorn } from './on-demand.cjs';

type Syntax = Acorn.AnyNode;

/** How deep a value's lists and objects go. Text, numbers, functions and schemas have 0, and what is unknown Infinity. */
type Depths = Map<string, number>;

const MOST_BYTES = 1_000_000;
/** What these make as a spider loads is the same in every copy, and does not change. */
const DEFINES = /\/launch\/library\.js$|\/node_modules\/zod\//;
/** Any other may hold something for the spider, or write a file as the spider loads. */
const KEEPS_NOTHING = /\/node_modules\/cheerio\/|^(?:node:)?(?:buffer|crypto|path|querystring|url|util|zlib)$/;
const GIVES_DATA = /parse|code|registry/i;
const WAYS_OUT = new Set(['globalThis', 'global', 'process', 'require', 'eval', 'Function']);
const READS =
  /^(?:at|concat|entries|every|filter|find|flatMap|get|has|includes|indexOf|join|keys|map|slice|some|values)$/;

/** The manual advises against state in memory, but it works in one thread, and nobody has asked for more. */
export function mayKeepState(spider: Spider, compiled: CompiledSpider | undefined): boolean {
  if (!compiled || compiled.definition) return false;
  if (spider.extensions.length > 0 || !spider.pipelines.every(isSchema)) return true;
  return !attempt(() => statSync(compiled.bundle).size <= MOST_BYTES && keepsNothing(compiled.bundle));
}

function keepsNothing(bundle: string): boolean {
  const { parse } = loadAcorn() as typeof Acorn;
  // The first line is the bundler's own, and defines `require`.
  const code = readFileSync(bundle, 'utf8').replace(/^.*/, '');
  const { body } = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  const depths: Depths = new Map([['undefined', 0]]);
  const definers = new Set<string>();
  for (const statement of body) {
    if (statement.type === 'ImportDeclaration') {
      const source = String(statement.source.value);
      if (!DEFINES.test(source) && !KEEPS_NOTHING.test(source)) return false;
      for (const { local } of statement.specifiers) {
        depths.set(local.name, 0);
        if (DEFINES.test(source)) definers.add(local.name);
      }
    } else if (statement.type === 'FunctionDeclaration') depths.set(statement.id.name, 0);
  }
  const functions: Syntax[] = body.filter(({ type }) => type === 'FunctionDeclaration');

  const isDefinition = (node: Syntax): boolean =>
    node.type === 'CallExpression' && definers.has(rootOf(node) ?? '') && !GIVES_DATA.test(methodOf(node));

  /** Of a value that is worked out as the spider loads. It also collects the functions in that value. */
  function depthOf(node: Syntax | null | undefined): number {
    switch (node?.type) {
      case 'Literal':
        return 0;
      case 'Identifier':
        return depths.get(node.name) ?? Infinity;
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        functions.push(node);
        return 0;
      case 'ArrayExpression':
      case 'ObjectExpression':
        return 1 + deepestIn(node);
      case 'TemplateLiteral':
        return Math.max(0, ...node.expressions.map(depthOf));
      case 'UnaryExpression':
      case 'BinaryExpression':
      case 'LogicalExpression':
      case 'ConditionalExpression':
      case 'SpreadElement':
      case 'Property':
        return deepestIn(node);
      case 'MemberExpression':
        return isEnvironment(node.object) ? 0 : deepestIn(node);
      case 'NewExpression': {
        const depth = Math.max(0, ...node.arguments.map(depthOf));
        if (isNamed(node.callee, 'RegExp')) return depth;
        if (isNamed(node.callee, 'Set')) return Math.max(1, depth);
        const isOfPairs = node.arguments[0]?.type === 'ArrayExpression';
        return isNamed(node.callee, 'Map') ? Math.max(1, isOfPairs ? depth - 1 : depth) : Infinity;
      }
      case 'CallExpression':
        return isDefinition(node) && deepestIn(node) < Infinity ? 0 : Infinity;
      default:
        return Infinity;
    }
  }
  const deepestIn = (node: Syntax): number => partsOf(node).reduce((most, part) => Math.max(most, depthOf(part)), 0);

  for (const statement of body) {
    if (statement.type === 'VariableDeclaration') {
      for (const { id, init } of statement.declarations) {
        const depth = depthOf(init);
        if (id.type !== 'Identifier' || depth === Infinity) return false;
        depths.set(id.name, depth);
        if (isDefinition(init!)) definers.add(id.name);
      }
    } else if (!/^(?:Import|Function|ExportNamed)Declaration$/.test(statement.type)) return false;
  }
  return functions.every((node) => leavesNoTrace(node, [], depths));
}

/** `around` has the nodes that hold this one, the nearest first. */
function leavesNoTrace(node: Syntax, around: Syntax[], depths: Depths): boolean {
  if (node.type === 'ThisExpression' || node.type === 'ImportExpression') return false;
  // A `get` and then a `set` would no longer be one step.
  if (node.type === 'MemberExpression' && isNamed(node.property, 'store')) return false;
  if (node.type === 'Property' && around[0]?.type === 'ObjectPattern' && isNamed(node.key, 'store')) return false;
  if (node.type === 'MemberExpression' && isEnvironment(node.object)) return true;
  if (node.type === 'Identifier') {
    const depth = depths.get(node.name) ?? 0;
    return !WAYS_OUT.has(node.name) && (depth === 0 || (depth === 1 && isOnlyRead(around)));
  }
  if (writtenBy(node).some((name) => depths.has(name) || name in globalThis)) return false;
  const nearest = [node, ...around.slice(0, 1)];
  return partsOf(node).every((part) => leavesNoTrace(part, nearest, depths));
}

/** A list or an object that is handed on under another name could be changed under that name. */
function isOnlyRead([parent, outer]: Syntax[]): boolean {
  if (parent?.type === 'MemberExpression') {
    return outer?.type !== 'CallExpression' || outer.callee !== parent || READS.test(methodOf(outer));
  }
  return /^(?:SpreadElement|ForOfStatement|BinaryExpression|TemplateLiteral)$/.test(parent?.type ?? '');
}

/** The variables that a node assigns to, or in whose values it does. */
function writtenBy(node: Syntax): string[] {
  if (node.type === 'AssignmentExpression' || node.type === 'ForOfStatement' || node.type === 'ForInStatement') {
    return targetsOf(node.left);
  }
  const changes = node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete');
  return changes ? targetsOf(node.argument) : [];
}

function targetsOf(node: Syntax): string[] {
  if (node.type === 'VariableDeclaration') return [];
  const root = rootOf(node);
  return root === undefined ? partsOf(node).flatMap(targetsOf) : [root];
}

/** The `a` of `a.b().c`. */
function rootOf(node: Syntax): string | undefined {
  if (node.type === 'MemberExpression') return rootOf(node.object);
  if (node.type === 'CallExpression') return rootOf(node.callee);
  return node.type === 'Identifier' ? node.name : undefined;
}

const methodOf = ({ callee }: Acorn.CallExpression): string =>
  (callee.type === 'MemberExpression' && !callee.computed && rootOf(callee.property)) || '';

/** The nodes directly inside one, apart from the names of properties. */
function partsOf(node: Syntax): Syntax[] {
  const isComputed = 'computed' in node && node.computed;
  return Object.entries(node)
    .flatMap(([field, value]: [string, unknown]) => (!isComputed && /^(?:key|property)$/.test(field) ? [] : value))
    .filter((value): value is Syntax => typeof (value as Partial<Syntax> | null)?.type === 'string');
}

const isNamed = (node: Syntax, name: string): boolean => node.type === 'Identifier' && node.name === name;

const isEnvironment = (node: Syntax): boolean =>
  node.type === 'MemberExpression' && isNamed(node.object, 'process') && isNamed(node.property, 'env');
