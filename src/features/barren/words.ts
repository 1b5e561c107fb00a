import { isToken } from './address.ts';
import { printOf, printWith } from './memory.ts';

const WORDS = /[\p{Ideographic}\p{Script=Thai}\p{Script=Hiragana}\p{Script=Katakana}]{1,2}|[\p{L}\p{M}\p{N}]+/gu;
const [NO_BREAK_SPACE, FIRST_DASH, ELLIPSIS] = [0xa0, 0x2010, 0x2026];

/** Of the words in a text that tell. */
interface WordsPrint {
  print: number;
  count: number;
}

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(WORDS) ?? [];
}

/** The words that tell what the page at one address is about. */
export class TellingWords {
  readonly #inAddress: Set<string>;
  readonly #printsInAddress: Set<number>;
  readonly #isNamed: boolean;

  constructor(target: string, isNamed: boolean) {
    this.#inAddress = new Set(wordsIn(target));
    this.#printsInAddress = new Set(Array.from(this.#inAddress, (word) => printOf(word, 0)));
    this.#isNamed = isNamed;
  }

  /** Counts, clocks and tokens change from one fetch to the next, and so numbers tell nothing, but for a page's own. */
  tells(word: string): boolean {
    return this.#inAddress.has(word) ? this.#isNamed && !isToken(word) : !/\d/.test(word);
  }

  printOf(text: string, seed: number): WordsPrint {
    return this.#printOfAscii(text, seed) ?? this.#printOfAny(text, seed);
  }

  #printOfAny(text: string, seed: number): WordsPrint {
    const telling = wordsIn(text).filter((word) => this.tells(word));
    return { print: telling.reduce((print, word) => printOf(word, print), seed), count: telling.length };
  }

  /** The same without making a string of each word. Undefined if the text may have a word that is not ASCII. */
  #printOfAscii(text: string, seed: number): WordsPrint | undefined {
    let print = seed;
    let count = 0;
    for (let at = 0; at < text.length; at++) {
      const start = at;
      let withWord = print;
      let ofWord = 0;
      let hasDigit = false;
      for (; at < text.length; at++) {
        let code = text.charCodeAt(at);
        if (code >= 0x41 && code <= 0x5a) code += 0x20;
        else if (code >= 0x30 && code <= 0x39) hasDigit = true;
        else if (code > 0x7f && code !== NO_BREAK_SPACE && (code < FIRST_DASH || code > ELLIPSIS)) return undefined;
        else if (code < 0x61 || code > 0x7a) break;
        withWord = printWith(withWord, code);
        ofWord = printWith(ofWord, code);
      }
      if (at === start) continue;
      if (this.#printsInAddress.has(ofWord) ? !this.tells(text.slice(start, at).toLowerCase()) : hasDigit) continue;
      print = withWord;
      count++;
    }
    return { print, count };
  }
}
