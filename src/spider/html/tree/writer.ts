import { RequestError } from '../../../util/errors.ts';
import { formatCount } from '../../../util/text/figures.ts';
import type { Settings } from '../../settings/index.ts';
import {
  ATTRIBUTE_SIZE,
  CompactTree,
  END,
  findAttribute,
  FROM,
  NODE_SIZE,
  PARENT,
  readText,
  TAG,
  TO,
  type TreeContents,
} from './compact-tree.ts';
import { NO_ATTRIBUTES, type Attributes, type Tree } from './node.ts';
import { Utf8Source } from './utf8-source.ts';
import { DOCUMENT, htmlTag, TEXT, Vocabulary, type Tag } from './vocabulary.ts';

export type TreeLimits = Pick<Settings, 'maxLinks' | 'maxElements' | 'maxNesting'>;
export type Syntax = 'html' | 'xhtml' | 'xml';

const LIMITS = {
  maxLinks: ['too-many-links', 'links'],
  maxElements: ['too-many-elements', 'elements'],
  maxNesting: ['too-deeply-nested', 'elements nested in one another'],
} as const;

export function pastLimit(setting: keyof TreeLimits, limits: TreeLimits): RequestError {
  const [reason, what] = LIMITS[setting];
  const most = formatCount(limits[setting]);
  return new RequestError(reason, `The page has more than ${most} ${what}. Raise the setting ${setting} to read it.`);
}

/** Attributes of one element beyond this many count as elements, so that one endless tag meets a limit too. */
export const FREE_ATTRIBUTES = 16;

const LINK = htmlTag('a');
const NO_SOURCE = new Utf8Source(Buffer.alloc(0));

/** Enough for nearly any page. Trees are written one at a time, so all begin in these, and take a copy when done. */
const NODE_DRAFT = new Int32Array(2 ** 17);
const ATTRIBUTE_DRAFT = new Int32Array(2 ** 17);

function doubled(numbers: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** Appends nodes to a tree in document order, within the limits. A node is known by its index. */
export class TreeWriter {
  readonly vocabulary = Vocabulary.forNewTree();
  readonly formOwners = new Map<number, number>();
  readonly #xml: boolean;
  readonly #limits: TreeLimits;
  readonly #source: Utf8Source;
  readonly #strings: TreeContents['strings'] = [];
  #nodes = NODE_DRAFT;
  #attributes = ATTRIBUTE_DRAFT;
  #size = 0;
  /** The first number is the count of NO_ATTRIBUTES. */
  #attributesEnd = 1;
  /** The innermost open element, or the document. */
  #current = 0;
  #depth = 0;
  #endsInText = false;
  #elements = 0;
  #links = 0;

  constructor(xml: boolean, limits: TreeLimits, source = NO_SOURCE) {
    this.#xml = xml;
    this.#limits = limits;
    this.#source = source;
    this.#append(DOCUMENT, 0, 0);
  }

  /** Whether the innermost open element has nothing in it yet. */
  get isEmpty(): boolean {
    return this.#current === this.#size - 1;
  }

  /** Adds an attribute that stands in the source to the latest ones, or begins anew with NO_ATTRIBUTES. */
  attribute(latest: Attributes, nameStart: number, nameEnd: number, start: number, end: number): Attributes {
    if (this.#attributesEnd + ATTRIBUTE_SIZE >= this.#attributes.length) this.#attributes = doubled(this.#attributes);
    const numbers = this.#attributes;
    if (latest === NO_ATTRIBUTES) numbers[(latest = this.#attributesEnd++)] = 0;
    if (++numbers[latest]! > FREE_ATTRIBUTES) this.count();
    const at = this.#attributesEnd;
    numbers[at] = nameStart;
    numbers[at + 1] = nameEnd;
    numbers[at + 2] = start;
    numbers[at + 3] = end;
    this.#attributesEnd = at + ATTRIBUTE_SIZE;
    return latest;
  }

  /** Takes back the latest attributes, which no element is to have. */
  discard(latest: Attributes): void {
    if (latest > 0) this.#attributesEnd = latest;
  }

  /** From names and values, alternating. */
  attributesFrom(list: readonly string[]): Attributes {
    return list.length === 0 ? NO_ATTRIBUTES : -this.#strings.push(list);
  }

  /** Gives an element these attributes if it has none. */
  adopt(element: number, attributes: Attributes): void {
    const at = element * NODE_SIZE + FROM;
    if (this.#nodes[at] === NO_ATTRIBUTES) this.#nodes[at] = attributes;
    else this.discard(attributes);
  }

  open(tag: Tag, attributes: Attributes): number {
    const limits = this.#limits;
    this.count();
    if (++this.#depth > limits.maxNesting) throw pastLimit('maxNesting', limits);
    if (tag === LINK && this.#hasAddress(attributes) && ++this.#links > limits.maxLinks) {
      throw pastLimit('maxLinks', limits);
    }
    return (this.#current = this.#append(tag, attributes, 0));
  }

  close(): void {
    const at = this.#current * NODE_SIZE;
    this.#nodes[at + END] = this.#size;
    this.#current = this.#nodes[at + PARENT]!;
    this.#depth--;
    this.#endsInText = false;
  }

  text(value: string): void {
    if (!value) return;
    if (!this.#endsInText) return void this.#append(TEXT, -this.#strings.push(value), 0);
    const nodes = this.#nodes;
    const at = (this.#size - 1) * NODE_SIZE;
    const from = nodes[at + FROM]!;
    if (from < 0) return void (this.#strings[~from] = (this.#strings[~from] as string) + value);
    const earlier = readText(this.#source, this.vocabulary.tags[nodes[at + TAG]!]!, from, nodes[at + TO]!);
    nodes[at + FROM] = -this.#strings.push(earlier + value);
  }

  /** A comment, or a text that is not empty, which is left in the source until it is asked for. */
  unread(tag: Tag, from: number, to: number): void {
    if (tag.kind === 'comment') this.count();
    else if (this.#endsInText) return this.text(readText(this.#source, tag, from, to));
    this.#append(tag, from, to);
  }

  /** A comment or a processing instruction. */
  leaf(tag: Tag, value: string): void {
    this.count();
    this.#append(tag, -this.#strings.push(value), 0);
  }

  /** Counts something against `maxElements`. */
  count(): void {
    if (++this.#elements > this.#limits.maxElements) throw pastLimit('maxElements', this.#limits);
  }

  finish(): Tree {
    while (this.#depth > 0) this.close();
    this.#nodes[END] = this.#size;
    return new CompactTree({
      xml: this.#xml,
      source: this.#source,
      vocabulary: this.vocabulary,
      nodes: this.#nodes.slice(0, this.#size * NODE_SIZE),
      attributes: this.#attributes.slice(0, this.#attributesEnd),
      strings: this.#strings,
      formOwners: this.formOwners,
    });
  }

  #hasAddress(attributes: Attributes): boolean {
    if (attributes < 0) return this.#strings[~attributes]!.includes('href');
    return findAttribute(this.#source, this.#attributes, attributes, 'href') >= 0;
  }

  #append(tag: Tag, from: number, to: number): number {
    const index = this.#size++;
    const at = index * NODE_SIZE;
    if (at + NODE_SIZE > this.#nodes.length) this.#nodes = doubled(this.#nodes);
    const nodes = this.#nodes;
    nodes[at + TAG] = tag.id;
    nodes[at + PARENT] = this.#current;
    nodes[at + END] = index + 1;
    nodes[at + FROM] = from;
    nodes[at + TO] = to;
    this.#endsInText = tag.kind === 'text';
    return index;
  }
}
