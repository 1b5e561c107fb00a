// A block of text, and what is counted in it.
import type { Box } from './box.ts';
import { hashed } from './names.ts';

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

/** Text that reads as sentences, and not as labels or links. */
export const proseOf = ({ length, linked, stops }: TextBlock): number =>
  Math.max(0, length - linked - (stops > 0 ? 15 : 40));

export const proseIn = (blocks: TextBlock[], kept: Uint8Array): number =>
  blocks.reduce((sum, block, at) => sum + proseOf(block) * kept[at]!, 0);

/** In letters. */
export const ONE_SENTENCE = 60;

/** The hash of each word of a text that is in no box. */
export function wordsOf(text: string): number[] {
  const words: number[] = [];
  count(text, new TextBlock(undefined as never, 0), words);
  return words;
}
