import { attributeOf, elementsWith, stringValue, type Node } from '../../tree/node.ts';
import { cached } from '../cache.ts';
import { localNameOf, namespaceOf } from './axes.ts';
import { asBoolean, asNodes, asNumber, asString, type Context, type Value } from './values.ts';

export interface XPathFunction {
  /** The least and the most arguments. */
  arity: [number, number];
  call(args: Value[], context: Context): Value;
}

const words = (text: string): string[] => text.split(/[ \t\r\n\f]+/).filter(Boolean);
/** XPath counts code points. */
const characters = (text: string): string[] => Array.from(text);

const ofContext = (call: (context: Context) => Value): XPathFunction => ({
  arity: [0, 0],
  call: (_, context) => call(context),
});
const ofValue = (call: (value: Value, context: Context) => Value): XPathFunction => ({
  arity: [1, 1],
  call: ([value], context) => call(value!, context),
});
/** With no argument, the function is applied to the context node. */
const ofValueOrContext = (call: (value: Value) => Value): XPathFunction => ({
  arity: [0, 1],
  call: ([value], { node }) => call(value ?? [node]),
});
const ofFirstNode = (call: (node: Node) => string): XPathFunction =>
  ofValueOrContext((value) => asNodes(value).slice(0, 1).map(call).join(''));
const ofStrings = (least: number, most: number, call: (...texts: string[]) => Value): XPathFunction => ({
  arity: [least, most],
  call: (args) => call(...args.map(asString)),
});
const ofTwoSets = (keep: boolean): XPathFunction => ({
  arity: [2, 2],
  call([a, b]) {
    const others = new Set(asNodes(b!));
    return asNodes(a!).filter((node) => others.has(node) === keep);
  },
});

function substring([text, start, length]: Value[]): string {
  const from = Math.round(asNumber(start!));
  const to = length === undefined ? Infinity : from + Math.round(asNumber(length));
  return characters(asString(text!))
    .filter((_, at) => at + 1 >= from && at + 1 < to)
    .join('');
}

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [characters(from), characters(to)];
  return characters(text)
    .map((character) => (sources.includes(character) ? (targets[sources.indexOf(character)] ?? '') : character))
    .join('');
}

function byId(value: Value, { node }: Context): Node[] {
  const wanted = new Set((Array.isArray(value) ? value.map(stringValue) : [asString(value)]).flatMap(words));
  return elementsWith(node.tree.document, 'id', (id) => wanted.delete(id));
}

function hasLanguage(value: Value, { node }: Context): boolean {
  for (let holder: Node | undefined = node; holder; holder = holder.parent) {
    const language = attributeOf(holder, 'xml:lang') ?? attributeOf(holder, 'lang');
    if (language !== undefined) return `${language}-`.toLowerCase().startsWith(`${asString(value)}-`.toLowerCase());
  }
  return false;
}

function hasClasses(names: Value[], { node }: Context): boolean {
  const classes = words(attributeOf(node, 'class') ?? '');
  return names.every((name) => classes.includes(asString(name)));
}

const exactPattern = cached((source) => new RegExp(source));
const caselessPattern = cached((source) => new RegExp(source, 'i'));

/** XPath 1.0's own, then those that Scrapy adds. */
export const FUNCTIONS = new Map<string, XPathFunction>(
  Object.entries<XPathFunction>({
    last: ofContext(({ size }) => size),
    position: ofContext(({ position }) => position),
    count: ofValue((nodes) => asNodes(nodes).length),
    id: ofValue(byId),
    name: ofFirstNode((node) => node.name),
    'local-name': ofFirstNode(localNameOf),
    'namespace-uri': ofFirstNode(namespaceOf),
    string: ofValueOrContext(asString),
    concat: ofStrings(2, Infinity, (...texts) => texts.join('')),
    'starts-with': ofStrings(2, 2, (text, part) => text.startsWith(part)),
    contains: ofStrings(2, 2, (text, part) => text.includes(part)),
    'substring-before': ofStrings(2, 2, (text, part) => text.slice(0, Math.max(0, text.indexOf(part)))),
    'substring-after': ofStrings(2, 2, (text, part) =>
      text.includes(part) ? text.slice(text.indexOf(part) + part.length) : '',
    ),
    substring: { arity: [2, 3], call: substring },
    'string-length': ofValueOrContext((value) => characters(asString(value)).length),
    'normalize-space': ofValueOrContext((value) => words(asString(value)).join(' ')),
    translate: ofStrings(3, 3, translate),
    boolean: ofValue(asBoolean),
    not: ofValue((value) => !asBoolean(value)),
    true: ofContext(() => true),
    false: ofContext(() => false),
    lang: ofValue(hasLanguage),
    number: ofValueOrContext(asNumber),
    sum: ofValue((nodes) => asNodes(nodes).reduce((sum, node) => sum + asNumber([node]), 0)),
    floor: ofValue((value) => Math.floor(asNumber(value))),
    ceiling: ofValue((value) => Math.ceil(asNumber(value))),
    round: ofValue((value) => Math.round(asNumber(value))),

    'has-class': { arity: [1, Infinity], call: hasClasses },
    're:test': ofStrings(2, 3, (text, pattern, flags = '') =>
      (flags.includes('i') ? caselessPattern : exactPattern)(pattern).test(text),
    ),
    'set:difference': ofTwoSets(false),
    'set:intersection': ofTwoSets(true),
  }),
);

export const NUMERIC_FUNCTIONS = new Set('last position count string-length number sum floor ceiling round'.split(' '));
