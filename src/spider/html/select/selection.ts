// What `page.css()` and `page.xpath()` give, and the two selector engines behind them. See docs/reference/selectors.md.
import { inspect } from 'node:util';
import { UsageError } from '../../../util/errors.ts';
import { markdownOf } from '../extract/markdown.ts';
import { parseJson } from '../extract/structured.ts';
import { recordsOf, rowsOf } from '../extract/table.ts';
import {
  attributeEntries,
  attributeOf,
  childrenOf,
  isElement,
  stringValue,
  type Node,
  type Tree,
} from '../tree/node.ts';
import { detached } from '../tree/strings.ts';
import { collapseSpace, markupOf, readableTextOf } from '../tree/write-out.ts';
import { selectCss } from './css.ts';
import type { Selection, XPathOptions } from './types.ts';
import { selectXPath } from './xpath/index.ts';

/** A string is what a regular expression or an XPath function gave. */
export type Selected = Node | string;

/** What a selection needs from its page. */
export interface Source {
  parseFragment(html: string): Tree;
  resolve(address: string): string | undefined;
}

/** Where selectors start: the root element, as in Scrapy. */
export function rootOf(tree: Tree): Node {
  const roots = childrenOf(tree.document).filter(isElement);
  return roots.length === 1 ? roots[0]! : tree.document;
}

function valueOf(match: Selected): string {
  if (typeof match === 'string') return detached(match);
  return detached(match.kind === 'text' || match.kind === 'attribute' ? match.value : markupOf(match));
}

function occurrences(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((found) =>
    found.length > 1 ? found.slice(1).map((group: string | undefined) => group ?? '') : found[0],
  );
}

export class Matches implements Selection {
  readonly #matches: Selected[];
  readonly #source: Source;

  constructor(matches: Selected[], source: Source) {
    this.#matches = matches;
    this.#source = source;
  }

  static of(selection: Matches): readonly Selected[] {
    return selection.#matches;
  }

  get length(): number {
    return this.#matches.length;
  }

  *[Symbol.iterator](): Iterator<Selection> {
    for (const match of this.#matches) yield this.#with([match]);
  }

  css(selector: string): Selection {
    return this.#search((node) => selectCss(node, selector));
  }

  xpath(expression: string, options?: XPathOptions): Selection {
    return this.#search((node) => selectXPath(node, expression, options));
  }

  re(pattern: RegExp | string): Selection {
    const flags = pattern instanceof RegExp ? pattern.flags.replace(/[gy]/g, '') : '';
    const everywhere = new RegExp(pattern, `${flags}g`);
    return this.#with(this.getAll().flatMap((text) => occurrences(text, everywhere)));
  }

  get(): string | undefined;
  get(fallback: string): string;
  get(fallback?: string): string | undefined {
    return this.length > 0 ? valueOf(this.#matches[0]!) : fallback;
  }

  getAll(): string[] {
    return this.#matches.map(valueOf);
  }

  text(): string {
    return this.texts().filter(Boolean).join(' ');
  }

  texts(): string[] {
    return this.#matches.map((match) => (typeof match === 'string' ? collapseSpace(match) : readableTextOf(match)));
  }

  attr(name: string): string | undefined {
    const [first] = this.#matches;
    if (typeof first !== 'object') return undefined;
    const value = attributeOf(first, first.tree.xml ? name : name.toLowerCase());
    return value && detached(value);
  }

  attrs(): Record<string, string> {
    const [first] = this.#matches;
    const entries = typeof first === 'object' ? attributeEntries(first) : [];
    return Object.fromEntries(entries.map(([name, value]) => [name, detached(value)]));
  }

  at(index: number): Selection {
    const match = this.#matches.at(index);
    return this.#with(match === undefined ? [] : [match]);
  }

  filter(keep: (match: Selection, index: number) => unknown): Selection {
    return this.#with(this.#matches.filter((match, index) => keep(this.#with([match]), index)));
  }

  map<Result>(change: (match: Selection, index: number) => Result): Result[] {
    return Array.from(this, change);
  }

  json<Value = unknown>(): Value | undefined {
    const [first] = this.#matches;
    if (first === undefined) return undefined;
    return parseJson(typeof first === 'string' ? first : stringValue(first), 'The selection') as Value;
  }

  rows(): string[][] {
    const table = this.#firstTable();
    return table ? rowsOf(table) : [];
  }

  table(): Record<string, string>[] {
    const table = this.#firstTable();
    return table ? recordsOf(table) : [];
  }

  markdown(): string {
    const resolve = (address: string): string | undefined => this.#source.resolve(address);
    return this.#matches
      .map((match) => markdownOf(this.#nodeOf(match), resolve))
      .filter(Boolean)
      .join('\n\n');
  }

  /** Without this, a selection left in an item would be saved as `{}`. */
  toJSON(): never {
    throw new UsageError('A selection cannot be saved. Call text(), get() or getAll() on it.');
  }

  toString(): string {
    return this.text();
  }

  [inspect.custom](): string {
    return `Selection ${inspect(this.getAll(), { maxStringLength: 120 })}`;
  }

  #with(matches: Selected[]): Matches {
    return new Matches(matches, this.#source);
  }

  #nodeOf(match: Selected): Node {
    return typeof match === 'string' ? rootOf(this.#source.parseFragment(match)) : match;
  }

  #search(find: (node: Node) => Selected[]): Matches {
    const matches = this.#matches;
    return this.#with(
      matches.length === 1 ? find(this.#nodeOf(matches[0]!)) : matches.flatMap((match) => find(this.#nodeOf(match))),
    );
  }

  #firstTable(): Node | undefined {
    return (this.css('table') as Matches).#matches[0] as Node | undefined;
  }
}
