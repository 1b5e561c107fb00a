// Cuts a page into blocks of text, and notes the elements and pictures around them, in one walk.
import { attributeOf, stringValue, walk, type Node } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { hashed, kindsOf } from './names.ts';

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

  constructor(node: Node, parent: Box | undefined, at: number, from: number) {
    const { name } = node;
    this.node = node;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.at = at;
    this.from = from;
    const isElement = node.kind === 'element';
    this.classes = (isElement && attributeOf(node, 'class')) || '';
    this.kinds = isElement ? kindsOf(node, this.classes) : 0;
    this.line = !parent || separates(name) ? this : parent.line;
    this.isInLink = parent?.isInLink || (name === 'a' && attributeOf(node, 'href') !== undefined);
    this.heading = HEADINGS.has(name) ? Number(name[1]) : (parent?.heading ?? 0);
    this.#own = hashOfStart(this.classes, hashOfStart(name, 0));
    this.shape = hashed(parent ? parent.#own : 0, this.#own);
  }
}

/** Stops at a digit too, since classes such as `post-12` number their elements. */
function hashOfStart(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length && (at < 2 || text.charCodeAt(at) > 57 || text[at] === '-'); at++) {
    hash = hashed(hash, text.charCodeAt(at));
  }
  return hash;
}

/** A run of text that no paragraph, cell or the like divides. Lengths are in letters, with no spaces. */
export class Block {
  /** The innermost box that holds all of it. */
  box: Box;
  readonly texts: Node[] = [];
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

  constructor(box: Box, firstWord: number) {
    this.box = box;
    this.firstWord = firstWord;
  }
}

export interface Outline {
  boxes: Box[];
  blocks: Block[];
  /** Each with the number of blocks that begin before it. */
  pictures: { box: Box; at: number }[];
  /** The hash of each word. */
  words: number[];
  /** The text of the JSON-LD blocks. */
  declarations: string[];
  /** The `meta` and `link` elements. */
  metas: Node[];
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
const separates = (name: string): boolean =>
  name !== 'br' && (SEPARATING.has(name) || name === 'body' || name === 'button');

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
export function count(text: string, block: Block, words: number[]): void {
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

/** Leaves out the elements in `without`, and all that they hold. */
export function outlineOf(root: Node, without?: ReadonlySet<number>): Outline {
  const outline: Outline = { boxes: [], blocks: [], pictures: [], words: [], declarations: [], metas: [] };
  const { boxes, blocks, words } = outline;
  /** The open elements. Only the first `boxed` have a box yet, since many never come to hold anything. */
  const open: Node[] = [];
  let boxed = 0;
  let box: Box | undefined;
  let block: Block | undefined;
  /** The outermost box that the walk has come back to since the block began. */
  let around: Box | undefined;
  let lastLink: Box | undefined;
  let inCode = 0;

  function currentBox(): Box {
    const from = blocks.length - (block ? 1 : 0);
    for (; boxed < open.length; boxed++) boxes.push((box = new Box(open[boxed]!, box, boxes.length, from)));
    return box!;
  }

  function addText(node: Node): void {
    const { value } = node;
    if (!/\S/.test(value)) return;
    const holder = currentBox();
    if (!block) blocks.push((block = new Block((around = holder), words.length)));
    block.box = around!;
    block.texts.push(node);
    const before = block.length;
    count(value, block, words);
    if (STRESSED.has(holder.node.name)) block.stressed += block.length - before;
    if (!holder.isInLink) return;
    block.linked += block.length - before;
    if (holder !== lastLink) block.links++;
    lastLink = holder;
  }

  walk(root, {
    enter(node) {
      if (node.kind === 'text') addText(node);
      if (node.kind !== 'element' && node.kind !== 'document') return false;
      const { name } = node;
      if (holdsNoText(node)) {
        if (FIELDS.has(name) && attributeOf(node, 'type') !== 'hidden' && open.length > 0) currentBox().fields++;
        if (name === 'script' && attributeOf(node, 'type')?.includes('ld+json'))
          outline.declarations.push(stringValue(node));
        return false;
      }
      if (name === 'meta' || name === 'link') outline.metas.push(node);
      if (separates(name) && inCode === 0) block = undefined;
      if (without?.has(node.index)) return false;
      // The classes of highlighted code, such as `comment`, are about the code.
      if (inCode > 0 && name !== 'img' && name !== 'button') return true;
      if (name === 'pre') inCode++;
      open.push(node);
      if (name === 'img') {
        currentBox().pictures++;
        outline.pictures.push({ box: box!, at: blocks.length });
      }
      return true;
    },
    leave(node) {
      if (open.at(-1)!.index !== node.index) return;
      if (node.name === 'pre') inCode--;
      if (separates(node.name) && inCode === 0) block = undefined;
      if (boxed === open.length) {
        const { parent, pictures, fields } = box!;
        box!.to = blocks.length;
        if (around === box) around = parent;
        if (parent) parent.pictures += pictures;
        if (parent) parent.fields += fields;
        box = parent;
        boxed--;
      }
      open.pop();
    },
  });
  return outline;
}
