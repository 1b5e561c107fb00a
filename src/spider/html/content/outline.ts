// Cuts a page into blocks of text, and notes the elements and pictures around them, in one walk.
import { attributeOf, type Node } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { hashed, Namer } from './names.ts';

/** An element that holds text or a picture. Its blocks are those from `from` up to `to`. */
export class Box {
  readonly node: Node;
  readonly parent: Box | undefined;
  readonly depth: number;
  /** Its place among the boxes, which are in document order. */
  readonly at: number;
  readonly classes: string;
  readonly kinds: number;
  /** The nearest box, this one included, that stands on lines of its own. */
  readonly line: Box;
  readonly isInLink: boolean;
  /** 1 to 6 inside a heading, otherwise 0. */
  readonly heading: number;
  /** Alike for elements that have the same tag and first class, and parents that do. */
  readonly shape: number;
  readonly #own: number;
  readonly from: number;
  to = 0;
  pictures = 0;
  fields = 0;

  constructor(node: Node, parent: Box | undefined, at: number, from: number, namer: Namer) {
    const { name } = node;
    this.node = node;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.at = at;
    this.from = from;
    const isElement = node.kind === 'element';
    this.classes = (isElement && attributeOf(node, 'class')) || '';
    this.kinds = isElement ? namer.kindsOf(node, this.classes) : 0;
    this.line = !parent || DIVIDING.has(name) ? this : parent.line;
    this.isInLink = parent?.isInLink || (name === 'a' && attributeOf(node, 'href') !== undefined);
    this.heading = HEADINGS.has(name) ? Number(name[1]) : (parent?.heading ?? 0);
    this.#own = hashOfStart(this.classes, hashOfStart(name, 0));
    this.shape = hashed(parent ? parent.#own : 0, this.#own);
  }
}

/** Stops at a digit too, since classes such as `post-12` number their elements. */
function hashOfStart(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length && (at < 2 || text.charCodeAt(at) > 57 || text.charCodeAt(at) === 45); at++) {
    hash = hashed(hash, text.charCodeAt(at));
  }
  return hash;
}

/** A run of text that no paragraph, cell or the like divides. Lengths are in letters, with no spaces. */
export class TextBlock {
  /** The innermost box that holds all of it. */
  box: Box;
  /** Its text nodes are those of the outline from `firstText` up to `endText`. */
  readonly firstText: number;
  endText = 0;
  /** The text of the last of them. */
  ending = '';
  length = 0;
  linked = 0;
  links = 0;
  stressed = 0;
  capitals = 0;
  digits = 0;
  commas = 0;
  stops = 0;
  symbols = 0;
  prices = 0;
  lastCode = 0;
  hash = 0;
  /** Its words are those of the outline from `firstWord` up to `endWord`. */
  readonly firstWord: number;
  endWord = 0;

  constructor(box: Box, firstWord: number, firstText = 0) {
    this.firstText = firstText;
    this.box = box;
    this.firstWord = firstWord;
  }
}

export interface PageOutline {
  boxes: Box[];
  blocks: TextBlock[];
  /** Each with the number of blocks that begin before it. */
  pictures: { box: Box; at: number }[];
  /** The hash of each word. */
  words: number[];
  /** The index of each text node that is more than space. */
  texts: number[];
  /** The elements that it leaves out. */
  omitted: Node[];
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
export const holdsNoText = (node: Node): boolean =>
  NO_TEXT.has(node.name) && (node.name !== 'template' || attributeOf(node, 'shadowrootmode') === undefined);
const FIELDS = new Set(['input', 'select', 'textarea']);
const STRESSED = new Set(['b', 'strong', 'i', 'em']);
const DIVIDING = new Set([...SEPARATING, 'body', 'button'].filter((name) => name !== 'br'));

const [LETTER, CAPITAL, DIGIT, SPACE, COMMA, STOP, SYMBOL, CURRENCY, IDEOGRAPH] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const CLASSES = new Uint8Array(0x10000)
  .fill(SYMBOL, 0, 0xc0)
  .fill(SPACE, 0, 33)
  .fill(DIGIT, 48, 58)
  .fill(CAPITAL, 65, 91)
  .fill(LETTER, 97, 123)
  .fill(CAPITAL, 0x410, 0x430)
  .fill(SYMBOL, 0x2000, 0x3040)
  .fill(SPACE, 0x2000, 0x200c)
  .fill(IDEOGRAPH, 0x3040, 0xd7b0)
  .fill(SYMBOL, 0xd800, 0xf900);
for (const [characters, kind] of [
  ['\u00a0\u3000\ufeff', SPACE],
  [',;،؛、，；', COMMA],
  ['.!?。！？؟।۔', STOP],
  ['$€£¥₹₽₩￥', CURRENCY],
] as const) {
  for (const character of characters) CLASSES[character.charCodeAt(0)] = kind;
}

export const isStop = (code: number): boolean => CLASSES[code] === STOP;

/** Adds a text to a block's counts, and the hashes of its words to `words`. An ideograph counts as a short word. */
export function count(text: string, block: TextBlock, words: number[]): void {
  let { length, hash, lastCode } = block;
  let word = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = CLASSES[code]!;
    if (kind <= DIGIT) {
      word = hashed(word, code | 32);
      if (kind === CAPITAL) block.capitals++;
      else if (kind === DIGIT) block.digits++;
    } else {
      if (word !== 0) words.push(word);
      word = 0;
      if (kind === SPACE) continue;
      if (kind === COMMA) block.commas++;
      else if (kind === STOP) block.stops++;
      else if (kind === SYMBOL) block.symbols++;
      else if (kind === CURRENCY) block.prices++;
      else {
        words.push(hashed(lastCode, code));
        length += 2;
      }
    }
    length++;
    hash = hashed(hash, code);
    lastCode = code;
  }
  if (word !== 0) words.push(word);
  block.length = length;
  block.hash = hash;
  block.lastCode = lastCode;
  block.endWord = words.length;
}

/** Leaves out the elements in `omitted`, and all that they hold. */
export function outlineOf(root: Node, omitted: Node[]): PageOutline {
  const { tree } = root;
  const outline: PageOutline = { boxes: [], blocks: [], pictures: [], texts: [], words: [], omitted };
  const { boxes, blocks, texts, words } = outline;
  const without = new Set(omitted.map(({ index }) => index));
  const namer = new Namer();
  /** The open elements. Only the first `boxed` have a box yet, since many never come to hold anything. */
  const open: number[] = [];
  let boxed = 0;
  let box: Box | undefined;
  let block: TextBlock | undefined;
  /** The outermost box that the walk has come back to since the block began. */
  let around: Box | undefined;
  let lastLink: Box | undefined;
  let codeEnd = 0;

  function currentBox(): Box {
    const from = blocks.length - (block ? 1 : 0);
    for (; boxed < open.length; boxed++) {
      boxes.push((box = new Box(tree.nodeAt(open[boxed]!), box, boxes.length, from, namer)));
    }
    return box!;
  }

  function addText(at: number): void {
    const text = tree.textAt(at);
    if (text.trim() === '') return;
    const holder = currentBox();
    if (!block) blocks.push((block = new TextBlock((around = holder), words.length, texts.length)));
    block.box = around!;
    block.endText = texts.push(at);
    block.ending = text;
    const before = block.length;
    count(text, block, words);
    if (STRESSED.has(holder.node.name)) block.stressed += block.length - before;
    if (!holder.isInLink) return;
    block.linked += block.length - before;
    if (holder !== lastLink) block.links++;
    lastLink = holder;
  }

  /** Says whether to go on into the element. */
  function enter(at: number, name: string): boolean {
    if (NO_TEXT.has(name) && holdsNoText(tree.nodeAt(at))) {
      const isField = FIELDS.has(name) && attributeOf(tree.nodeAt(at), 'type') !== 'hidden';
      if (isField && open.length > 0) currentBox().fields++;
      return false;
    }
    if (block && at >= codeEnd && DIVIDING.has(name)) block = undefined;
    if (without.has(at)) return false;
    // The classes of highlighted code, such as `comment`, are about the code.
    if (at < codeEnd && name !== 'img' && name !== 'button') return true;
    if (name === 'pre') codeEnd = tree.endAt(at);
    open.push(at);
    if (name === 'img') {
      currentBox().pictures++;
      outline.pictures.push({ box: box!, at: blocks.length });
    }
    return true;
  }

  function leave(at: number): void {
    const { name } = tree.tagAt(at);
    if (block && (name === 'pre' || (tree.endAt(at) > codeEnd && DIVIDING.has(name)))) block = undefined;
    if (boxed <= open.length) return;
    const { parent, pictures, fields } = box!;
    box!.to = blocks.length;
    if (around === box) around = parent;
    if (parent) parent.pictures += pictures;
    if (parent) parent.fields += fields;
    box = parent;
    boxed--;
  }

  for (let at = root.index; at < root.end;) {
    const { kind, name } = tree.tagAt(at);
    if (kind === 'text') addText(at);
    at = (kind === 'element' || kind === 'document') && enter(at, name) ? at + 1 : tree.endAt(at);
    while (open.length > 0 && tree.endAt(open[open.length - 1]!) <= at) leave(open.pop()!);
  }
  return outline;
}
