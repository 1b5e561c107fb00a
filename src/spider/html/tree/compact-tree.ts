// A tree as two arrays of numbers that point into the page's bytes. A spider looks at few of a page's nodes, so objects
// and strings are made only for those.
import { attributeEntries, NO_ATTRIBUTES, type Attributes, type Node, type NodeKind, type Tree } from './node.ts';
import type { Utf8Source } from './utf8-source.ts';
import { COMMENT, TEXT, type Tag, type Vocabulary } from './vocabulary.ts';

/** The numbers of a node. For an element, FROM is its attributes. For other nodes, FROM and TO are the text's bytes. */
export const TAG = 0;
export const PARENT = 1;
export const END = 2;
export const FROM = 3;
export const TO = 4;
export const NODE_SIZE = 5;

/** An element's attributes are their count and then, for each, where its name and its value start and end. */
export const ATTRIBUTE_SIZE = 4;

export interface TreeContents {
  xml: boolean;
  source: Utf8Source;
  vocabulary: Vocabulary;
  nodes: Int32Array;
  attributes: Int32Array;
  /**
   * The texts and the lists of attributes (names and values, alternating) that do not stand in the bytes as they are.
   * A negative FROM is the complement of a place in here.
   */
  strings: (string | readonly string[])[];
  formOwners: Map<number, number>;
}

/** Where in `attributes` the first of that name is, or -1. */
export function findAttribute(source: Utf8Source, attributes: Int32Array, first: Attributes, name: string): number {
  let isAscii = true;
  for (let at = 0; at < name.length; at++) isAscii &&= name.charCodeAt(at) <= 0x7f;
  for (let at = first + 1, left = attributes[first]!; left > 0; at += ATTRIBUTE_SIZE, left--) {
    const start = attributes[at]!;
    const end = attributes[at + 1]!;
    if (end - start === name.length && source.has(name, start)) return at;
    if (!isAscii && source.name(start, end) === name) return at;
  }
  return -1;
}

class TreeNode implements Node {
  declare readonly tree: CompactTree;
  declare readonly kind: NodeKind;
  declare readonly name: string;
  declare readonly attributes: Attributes;
  declare readonly index: number;
  declare readonly end: number;
  declare private text: string | undefined;

  // Ordinary fields would each be written twice.
  constructor(tree: CompactTree, { kind, name }: Tag, index: number) {
    this.tree = tree;
    this.kind = kind;
    this.name = name;
    this.attributes = tree.attributesAt(index);
    this.index = index;
    this.end = tree.endAt(index);
    this.text = undefined;
  }

  get value(): string {
    return (this.text ??= this.tree.textAt(this.index));
  }

  get parent(): Node | undefined {
    return this.index === 0 ? undefined : this.tree.nodeAt(this.tree.parentAt(this.index));
  }

  get previous(): Node | undefined {
    const { tree, index } = this;
    const parent = tree.parentAt(index);
    let before = index - 1;
    if (before <= parent) return undefined;
    while (tree.parentAt(before) !== parent) before = tree.parentAt(before);
    return tree.nodeAt(before);
  }
}

export class CompactTree implements Tree {
  readonly xml: boolean;
  readonly size: number;
  readonly formOwners: ReadonlyMap<number, number>;
  readonly #source: Utf8Source;
  readonly #vocabulary: Vocabulary;
  readonly #nodes: Int32Array;
  readonly #attributes: Int32Array;
  readonly #strings: TreeContents['strings'];
  readonly #made: (Node | undefined)[];
  /** By name, and then by the element's index. */
  readonly #attributeNodes = new Map<string, Map<number, Node>>();
  readonly #attributeLists = new Map<number, Node[]>();
  /** By a quarter of their place in `#attributes`. */
  readonly #values: (string | undefined)[];

  constructor({ xml, source, vocabulary, nodes, attributes, strings, formOwners }: TreeContents) {
    this.xml = xml;
    this.size = nodes.length / NODE_SIZE;
    this.formOwners = formOwners;
    this.#source = source;
    this.#vocabulary = vocabulary;
    this.#nodes = nodes;
    this.#attributes = attributes;
    this.#strings = strings;
    this.#made = emptyList(this.size);
    this.#values = emptyList(attributes.length >> 2);
  }

  get document(): Node {
    return this.nodeAt(0);
  }

  nodeAt(index: number): Node {
    return (this.#made[index] ??= new TreeNode(this, this.tagAt(index), index));
  }

  tagAt(index: number): Tag {
    return this.#vocabulary.tags[this.#nodes[index * NODE_SIZE + TAG]!]!;
  }

  parentAt(index: number): number {
    return this.#nodes[index * NODE_SIZE + PARENT]!;
  }

  endAt(index: number): number {
    return this.#nodes[index * NODE_SIZE + END]!;
  }

  attributesAt(index: number): Attributes {
    return this.tagAt(index).kind === 'element' ? this.#nodes[index * NODE_SIZE + FROM]! : NO_ATTRIBUTES;
  }

  textAt(index: number): string {
    const tag = this.tagAt(index);
    if (tag.kind === 'element' || index === 0) return '';
    const from = this.#nodes[index * NODE_SIZE + FROM]!;
    return from < 0
      ? (this.#strings[~from] as string)
      : readText(this.#source, tag, from, this.#nodes[index * NODE_SIZE + TO]!);
  }

  attributeNodeAt(index: number, name: string): Node | undefined {
    const value = this.attribute(this.attributesAt(index), name);
    return value === undefined ? undefined : this.#attributeNode(index, name, value);
  }

  attributeNodesAt(index: number): readonly Node[] {
    let nodes = this.#attributeLists.get(index);
    if (nodes) return nodes;
    nodes = attributeEntries(this.nodeAt(index)).map(([name, value]) => this.#attributeNode(index, name, value));
    this.#attributeLists.set(index, nodes);
    return nodes;
  }

  elementsNamed(names: Iterable<string>, from: number, to: number): Node[] {
    const ids: number[] = [];
    // The number of a name chooses one of 32 bits, which rules out most nodes in one step.
    let bits = 0;
    for (const name of names) {
      const id = this.#vocabulary.find(name)?.id;
      if (id === undefined) continue;
      ids.push(id);
      bits |= 1 << id;
    }
    const nodes = this.#nodes;
    const found: Node[] = [];
    for (let at = from; at < to; at++) {
      const id = nodes[at * NODE_SIZE + TAG]!;
      if (bits & (1 << id) && ids.includes(id)) found.push(this.nodeAt(at));
    }
    return found;
  }

  attribute(attributes: Attributes, name: string): string | undefined {
    if (attributes === NO_ATTRIBUTES) return undefined;
    if (attributes < 0) {
      const list = this.#strings[~attributes]!;
      for (let at = 0; at < list.length; at += 2) if (list[at] === name) return list[at + 1];
      return undefined;
    }
    const at = findAttribute(this.#source, this.#attributes, attributes, name);
    return at < 0 ? undefined : this.#valueAt(at);
  }

  mayHaveAttribute(attributes: Attributes, beginnings: readonly string[], characters?: string): boolean {
    if (attributes < 0) return true;
    const source = this.#source;
    const numbers = this.#attributes;
    for (let at = attributes + 1, left = numbers[attributes]!; left > 0; at += ATTRIBUTE_SIZE, left--) {
      for (const beginning of beginnings) {
        if (!source.has(beginning, numbers[at]!)) continue;
        if (characters === undefined || source.hasAny(characters, numbers[at + 2]!, numbers[at + 3]!)) return true;
      }
    }
    return false;
  }

  eachAttribute(
    attributes: Attributes,
    wants: (name: string) => boolean,
    take: (name: string, value: string) => void,
  ): void {
    if (attributes < 0) {
      const list = this.#strings[~attributes]!;
      for (let at = 0; at < list.length; at += 2) if (wants(list[at]!)) take(list[at]!, list[at + 1]!);
      return;
    }
    const numbers = this.#attributes;
    for (let at = attributes + 1, left = numbers[attributes]!; left > 0; at += ATTRIBUTE_SIZE, left--) {
      const name = this.#source.name(numbers[at]!, numbers[at + 1]!);
      if (wants(name)) take(name, this.#valueAt(at));
    }
  }

  #attributeNode(index: number, name: string, value: string): Node {
    let nodes = this.#attributeNodes.get(name);
    if (!nodes) this.#attributeNodes.set(name, (nodes = new Map()));
    let node = nodes.get(index);
    if (node) return node;
    const parent = this.nodeAt(index);
    const attributes = NO_ATTRIBUTES;
    node = {
      tree: this,
      kind: 'attribute',
      name,
      value,
      attributes,
      parent,
      previous: undefined,
      index,
      end: index + 1,
    };
    nodes.set(index, node);
    return node;
  }

  #valueAt(at: number): string {
    return (this.#values[at >> 2] ??= this.#source.attributeValue(
      this.#attributes[at + 2]!,
      this.#attributes[at + 3]!,
    ));
  }
}

export function readText(source: Utf8Source, tag: Tag, from: number, to: number): string {
  if (tag === TEXT) return source.withReferences(from, to);
  return tag === COMMENT ? source.markup(from, to) : source.verbatim(from, to);
}

// oxlint-disable-next-line unicorn/no-new-array -- Array.from would visit every place.
const emptyList = <Value>(length: number): (Value | undefined)[] => new Array<Value | undefined>(length);
