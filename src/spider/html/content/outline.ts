// Cuts a page into blocks of text, and notes the elements and pictures around them, in one walk.
import type { Node, Tree } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { attributeAt, type Box } from './box.ts';
import { hashed, KIND, Namer } from './names.ts';
import { count, TextBlock } from './text-block.ts';

/** Stops at a digit too, since classes such as `post-12` number their elements. */
function hashOfStart(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length && (at < 2 || text.charCodeAt(at) > 57 || text.charCodeAt(at) === 45); at++) {
    hash = hashed(hash, text.charCodeAt(at));
  }
  return hash;
}

export interface PageOutline {
  tree: Tree;
  boxes: Box[];
  blocks: TextBlock[];
  /** Each with the number of blocks that begin before it. */
  pictures: { box: Box; at: number }[];
  /** The hash of each word. */
  words: number[];
  /** The index of each text node that is more than space. */
  texts: number[];
  /** The text of each of those, by its index. */
  strings: (string | undefined)[];
  /** The index of each element that it leaves out. */
  omitted: number[];
}

const NO_TEXT = new Set([
  ...UNSEEN,
  'title',
  'annotation',
  'svg',
  'select',
  'textarea',
  'input',
  'video',
  'audio',
  'canvas',
]);
/** Whether what an element holds is no part of the page's text. */
export function holdsNoText(tree: Tree, at: number): boolean {
  const { name } = tree.tagAt(at);
  return name === 'template' ? attributeAt(tree, at, 'shadowrootmode') === undefined : NO_TEXT.has(name);
}

const HREF = ['href'];
const [WORDLESS, FIELD, STRESSED, DIVIDING, HEADING, MAY_BE_MENU] = [1, 2, 4, 8, 16, 32];
/** What the walk needs to know of a tag, so that it looks each element up once. */
const TRAITS = new Map<string, number>();
for (const [trait, names] of [
  [WORDLESS, NO_TEXT],
  [FIELD, ['input', 'select', 'textarea']],
  [STRESSED, ['b', 'strong', 'i', 'em']],
  [DIVIDING, [...SEPARATING, 'body', 'button'].filter((name) => name !== 'br')],
  [HEADING, HEADINGS],
  [MAY_BE_MENU, ['nav', 'footer', 'ul']],
] as const) {
  for (const name of names) TRAITS.set(name, (TRAITS.get(name) ?? 0) | trait);
}

/**
 * Leaves out the elements at the indexes in `without`. Unless it is to be `whole`, it also leaves out the menus and
 * footers that are marked as such, which are much of most pages.
 */
export function outlineOf(root: Node, without: number[], whole: boolean): PageOutline {
  const walker = new Walker(root.tree, without, whole);
  for (let at = root.index; at < root.end;) at = walker.step(at);
  return walker.outline;
}

/** The footer of a quotation or a figure says whose it is. */
const isCredit = (name: string, parent: string | undefined): boolean =>
  name === 'footer' && (parent === 'blockquote' || parent === 'figure');

class Walker {
  readonly outline: PageOutline;
  readonly #tree: Tree;
  readonly #without: Set<number>;
  readonly #whole: boolean;
  readonly #namer: Namer;
  /** The open elements. Only the first `#boxed` have a box yet, since many never come to hold anything. */
  readonly #open: number[] = [];
  readonly #openTraits: number[] = [];
  #boxed = 0;
  #box: Box | undefined;
  #block: TextBlock | undefined;
  /** The outermost box that the walk has come back to since the block began. */
  #around: Box | undefined;
  #lastLink: Box | undefined;
  #codeEnd = 0;
  /** Inside a menu that was kept, none is looked for, so that no part of the page is searched again and again. */
  #searchedTo = 0;

  constructor(tree: Tree, without: number[], whole: boolean) {
    // oxlint-disable-next-line unicorn/no-new-array -- Array.from would visit every place.
    const strings = new Array<string | undefined>(tree.size);
    this.outline = { tree, boxes: [], blocks: [], pictures: [], texts: [], strings, words: [], omitted: [] };
    this.#tree = tree;
    this.#without = new Set(without);
    this.#whole = whole;
    this.#namer = new Namer(tree);
  }

  /** Takes in a node, and gives the index of the next. */
  step(at: number): number {
    const tree = this.#tree;
    const open = this.#open;
    const { kind, name } = tree.tagAt(at);
    let next = at + 1;
    if (kind === 'text') {
      const text = tree.textAt(at);
      if (text.trim() !== '') this.#addText(at, text);
    } else if ((kind !== 'element' && kind !== 'document') || !this.#enter(at, name)) next = tree.endAt(at);
    while (open.length > 0 && tree.endAt(open[open.length - 1]!) <= next) this.#leave();
    return next;
  }

  #currentBox(): Box {
    while (this.#boxed < this.#open.length) this.#addBox(this.#open[this.#boxed]!, this.#openTraits[this.#boxed++]!);
    return this.#box!;
  }

  #addBox(index: number, traits: number): void {
    const { tree, boxes, blocks } = this.outline;
    const parent = this.#box;
    const { name } = tree.tagAt(index);
    const kinds = this.#namer.kindsAt(index, name) & (isCredit(name, parent?.name) ? ~KIND.footer : -1);
    const { classes } = this.#namer;
    const ownShape = hashOfStart(classes, hashOfStart(name, 0));
    const box: Box = {
      index,
      end: tree.endAt(index),
      name,
      parent,
      depth: this.#boxed,
      at: boxes.length,
      classes,
      kinds,
      line: parent?.line as Box,
      isInLink: parent?.isInLink || (name === 'a' && tree.mayHaveAttribute(tree.attributesAt(index), HREF)),
      heading: traits & HEADING ? name.charCodeAt(1) - 48 : (parent?.heading ?? 0),
      ownShape,
      shape: hashed(parent?.ownShape ?? 0, ownShape),
      from: blocks.length - (this.#block ? 1 : 0),
      to: 0,
      pictures: 0,
      fields: 0,
    };
    if (!parent || traits & DIVIDING) box.line = box;
    boxes.push((this.#box = box));
  }

  #addText(at: number, text: string): void {
    const { blocks, texts, words } = this.outline;
    const holder = this.#currentBox();
    if (!this.#block) blocks.push((this.#block = new TextBlock((this.#around = holder), words.length, texts.length)));
    const block = this.#block;
    block.box = this.#around!;
    block.endText = texts.push(at);
    block.ending = this.outline.strings[at] = text;
    const before = block.length;
    count(text, block, words);
    if (this.#openTraits[this.#boxed - 1]! & STRESSED) block.stressed += block.length - before;
    if (!holder.isInLink) return;
    block.linked += block.length - before;
    if (holder !== this.#lastLink) block.links++;
    this.#lastLink = holder;
  }

  /** Says whether to go on into the element. */
  #enter(at: number, name: string): boolean {
    const traits = TRAITS.get(name) ?? 0;
    if (traits & WORDLESS && this.#passOver(at, traits)) return false;
    const isInCode = at < this.#codeEnd;
    if (traits & DIVIDING && !isInCode) {
      this.#block = undefined;
      if (this.#without.has(at) || (traits & MAY_BE_MENU && !this.#whole && this.#isMenu(at, name))) {
        this.outline.omitted.push(at);
        return false;
      }
    }
    // The classes of highlighted code, such as `comment`, are about the code.
    if (isInCode && name !== 'img' && name !== 'button') return true;
    if (name === 'pre') this.#codeEnd = this.#tree.endAt(at);
    this.#open.push(at);
    this.#openTraits.push(traits);
    if (name === 'img') {
      const box = this.#currentBox();
      box.pictures++;
      this.outline.pictures.push({ box, at: this.outline.blocks.length });
    }
    return true;
  }

  #passOver(at: number, traits: number): boolean {
    if (traits & FIELD && this.#open.length > 0 && attributeAt(this.#tree, at, 'type') !== 'hidden')
      this.#currentBox().fields++;
    return holdsNoText(this.#tree, at);
  }

  #isMenu(at: number, name: string): boolean {
    if (at < this.#searchedTo) return false;
    const kinds = this.#namer.kindsAt(at, name);
    if (!(kinds & (KIND.navigation | KIND.footer)) || kinds & KIND.contents) return false;
    const { end, parent } = this.#tree.nodeAt(at);
    if (isCredit(name, parent!.name)) return false;
    // One that was never closed holds the rest of the page.
    const mayBeUnclosed = (name === 'nav' && end === parent!.end) || end - at > this.#tree.size / 2;
    const signs = name === 'ul' || mayBeUnclosed ? ['h1', 'main', 'p'] : ['h1', 'main'];
    if (this.#tree.elementsNamed(signs, at, end).length === 0) return true;
    this.#searchedTo = end;
    return false;
  }

  #leave(): void {
    const at = this.#open.pop()!;
    const traits = this.#openTraits.pop()!;
    if (traits & DIVIDING && (this.#tree.endAt(at) > this.#codeEnd || this.#tree.tagAt(at).name === 'pre'))
      this.#block = undefined;
    if (this.#boxed <= this.#open.length) return;
    const box = this.#box!;
    const { parent } = box;
    box.to = this.outline.blocks.length;
    if (this.#around === box) this.#around = parent;
    if (parent) {
      parent.pictures += box.pictures;
      parent.fields += box.fields;
    }
    this.#box = parent;
    this.#boxed--;
  }
}
