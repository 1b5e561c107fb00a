import type { Attributes } from './node.ts';
import { DOCUMENT, type Tag } from './vocabulary.ts';
import type { TreeWriter } from './writer.ts';

interface Entry {
  tag: Tag;
  /** The depth of the next element of the same name around it. */
  namesake: number;
  /** The depths of the innermost elements of these kinds, itself included. */
  scope: number;
  special: number;
  listBarrier: number;
  /** Whether its children are SVG or MathML. */
  foreign: boolean;
  /** Its end tag came too early, so it closes as soon as its children have. */
  ended: boolean;
}

/**
 * The stack of open elements. The root has depth 1, and 0 means that none is open. Depths are kept by name and by
 * kind, so that no question needs a search and a page of unclosed tags costs no more than any other.
 */
export class OpenElements {
  readonly #writer: TreeWriter;
  /** By the id of a tag. */
  readonly #depths: number[];
  #top: Entry = { tag: DOCUMENT, namesake: 0, scope: 0, special: 0, listBarrier: 0, foreign: false, ended: false };
  readonly #entries = [this.#top];

  constructor(writer: TreeWriter) {
    this.#writer = writer;
    this.#depths = writer.vocabulary.tags.map(() => 0);
  }

  get current(): Tag {
    return this.#top.tag;
  }

  get depth(): number {
    return this.#entries.length - 1;
  }

  get inForeign(): boolean {
    return this.#top.foreign;
  }

  get scopeDepth(): number {
    return this.#top.scope;
  }

  get specialDepth(): number {
    return this.#top.special;
  }

  /** A new list item does not close one that lies outside this depth. */
  get listBarrierDepth(): number {
    return this.#top.listBarrier;
  }

  depthOf(tag: Tag): number {
    while (this.#depths.length <= tag.id) this.#depths.push(0);
    return this.#depths[tag.id]!;
  }

  depthOfAny(tags: readonly Tag[]): number {
    let depth = 0;
    for (const tag of tags) depth = Math.max(depth, this.depthOf(tag));
    return depth;
  }

  push(tag: Tag, attributes: Attributes, foreign = false): number {
    const outer = this.#top;
    const depth = this.#entries.length;
    this.#top = {
      tag,
      namesake: this.depthOf(tag),
      scope: tag.isScope ? depth : outer.scope,
      special: tag.isSpecial ? depth : outer.special,
      listBarrier: tag.isListBarrier ? depth : outer.listBarrier,
      foreign,
      ended: false,
    };
    this.#entries.push(this.#top);
    this.#depths[tag.id] = depth;
    return this.#writer.open(tag, attributes);
  }

  pop(): void {
    this.closeFrom(this.depth);
  }

  /** Closes the element at this depth and all inside it, unless it lies outside `barrier`. */
  closeFrom(depth: number, barrier = 1): void {
    if (depth === 0 || depth < barrier) return;
    const entries = this.#entries;
    while (entries.length > depth || this.#top.ended) {
      const { tag, namesake, ended } = entries.pop()!;
      if (!ended) this.#depths[tag.id] = namesake;
      this.#top = entries[entries.length - 1]!;
      this.#writer.close();
    }
  }

  /** Closes the innermost such inline element, or leaves it until the blocks that are open inside it have closed. */
  closeGently(tag: Tag): void {
    const depth = this.depthOf(tag);
    if (depth === 0 || depth < this.scopeDepth) return;
    if (this.specialDepth <= depth) return this.closeFrom(depth);
    const entry = this.#entries[depth]!;
    entry.ended = true;
    this.#depths[tag.id] = entry.namesake;
  }
}
