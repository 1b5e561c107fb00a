import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { FREE_ATTRIBUTES, type Builder } from './builder.ts';
import type { Attributes } from './node.ts';
import { endOfText, holdsOnlyText } from './raw-text.ts';
import { nameAt, replaceEvery } from './strings.ts';
import { NO_ATTRIBUTES, type TreeWriter } from './writer.ts';

const [BANG, QUOTE, APOSTROPHE, SLASH, EQUALS, CLOSE, QUESTION] = [0x21, 0x22, 0x27, 0x2f, 0x3d, 0x3e, 0x3f];
const CDATA = '<![CDATA[';
const END_OF_COMMENT = /--!?>/g;

const isSpace = (code: number): boolean => code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0c;
const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;

/**
 * Reads the HTML standard's tokens. The libraries that do so step through every character, while this leaps over
 * texts and values with `indexOf`, at several times their speed. The tests hold it to parse5's tokenizer.
 */
class Scanner {
  readonly #source: string;
  readonly #xhtml: boolean;
  readonly #builder: Builder;
  readonly #writer: TreeWriter;
  readonly #hasNul: boolean;
  #at = 0;
  #nextAmpersand = -1;
  #attributes: Attributes = NO_ATTRIBUTES;
  #selfClosing = false;

  constructor(source: string, xhtml: boolean, builder: Builder, writer: TreeWriter) {
    this.#source = source;
    this.#xhtml = xhtml;
    this.#builder = builder;
    this.#writer = writer;
    this.#hasNul = source.includes('\0');
  }

  scan(): void {
    const source = this.#source;
    while (this.#at < source.length) {
      const start = this.#nextMarkup();
      if (start > this.#at) this.#text(start, true);
      if (start === source.length) return;
      const next = source.charCodeAt(start + 1);
      if (isLetter(next)) this.#startTag();
      else if (next === SLASH && isLetter(source.charCodeAt(start + 2))) this.#endTag();
      else this.#otherMarkup(start);
    }
  }

  /** A `<` that begins nothing is text. */
  #nextMarkup(): number {
    const source = this.#source;
    let at = source.charCodeAt(this.#at) === 0x3c ? this.#at : this.#find('<', this.#at);
    for (; at + 1 < source.length; at = this.#find('<', at + 1)) {
      const next = source.charCodeAt(at + 1);
      if (isLetter(next) || (next === SLASH && at + 2 < source.length) || next === BANG || next === QUESTION) return at;
    }
    return source.length;
  }

  #startTag(): void {
    this.#at++;
    const name = this.#name(false);
    if (!this.#restOfTag()) return;
    const builder = this.#builder;
    const mayHoldText = holdsOnlyText(name) && builder.textMode !== 'foreign';
    builder.startTag(name, this.#attributes, this.#selfClosing);
    if (!mayHoldText || this.#writer.current.name !== name) return;
    this.#text(endOfText(this.#source, name, this.#at), builder.textMode === 'escapable');
  }

  #endTag(): void {
    this.#at += 2;
    const name = this.#name(false);
    if (this.#restOfTag()) this.#builder.endTag(name);
  }

  #name(endsAtEquals: boolean): string {
    const source = this.#source;
    const start = this.#at;
    let hash = source.charCodeAt(start);
    let at = start + 1;
    for (; at < source.length; at++) {
      const code = source.charCodeAt(at);
      if (code <= CLOSE && (code === CLOSE || code === SLASH || isSpace(code) || (code === EQUALS && endsAtEquals)))
        break;
      hash = (Math.imul(hash, 31) + code) | 0;
    }
    this.#at = at;
    return nameAt(source, start, at, hash);
  }

  /** False if the page ends within the tag, which then does not count. */
  #restOfTag(): boolean {
    const source = this.#source;
    let attributes: string[] | undefined;
    let afterSlash = false;
    while (this.#at < source.length) {
      const code = source.charCodeAt(this.#at);
      if (code === CLOSE) {
        this.#at++;
        this.#attributes = attributes ?? NO_ATTRIBUTES;
        this.#selfClosing = afterSlash;
        return true;
      }
      afterSlash = code === SLASH;
      if (afterSlash || isSpace(code)) this.#at++;
      else if (!attributes) attributes = [this.#name(true), this.#value()];
      else if (attributes.push(this.#name(true), this.#value()) > 2 * FREE_ATTRIBUTES) this.#writer.count();
    }
    return false;
  }

  #value(): string {
    const source = this.#source;
    let start = this.#pastSpace(this.#at);
    if (start === source.length || source.charCodeAt(start) !== EQUALS) return '';
    start = this.#pastSpace(start + 1);
    const first = start < source.length ? source.charCodeAt(start) : CLOSE;
    let end = start;
    if (first === QUOTE || first === APOSTROPHE) {
      end = this.#find(first === QUOTE ? '"' : "'", ++start);
      this.#at = end + 1;
    } else {
      while (end < source.length && source.charCodeAt(end) !== CLOSE && !isSpace(source.charCodeAt(end))) end++;
      this.#at = end;
    }
    const value = this.#slice(start, end);
    return this.#hasAmpersand(start, end) ? decodeHTMLAttribute(value) : value;
  }

  #text(end: number, hasReferences: boolean): void {
    const start = this.#at;
    let text = this.#source.slice(start, end);
    this.#at = end;
    if (hasReferences && this.#hasAmpersand(start, end)) text = decodeHTML(text);
    if (this.#hasNul) text = replaceEvery(text, '\0', this.#builder.textMode === 'normal' ? '' : '\uFFFD');
    if (text) this.#builder.text(text);
  }

  /** A comment, a doctype, a CDATA section, or something mistaken that counts as a comment. */
  #otherMarkup(start: number): void {
    const source = this.#source;
    if (source.startsWith('<!--', start)) return this.#comment(start + 4);
    if (source.startsWith(CDATA, start) && (this.#xhtml || this.#builder.textMode === 'foreign')) {
      this.#at = start + CDATA.length;
      this.#text(this.#find(']]>', this.#at), false);
      this.#at += 3;
      return;
    }
    const end = this.#find('>', start);
    this.#at = end + 1;
    if (/^<(\/>|!doctype)/i.test(source.slice(start, start + 9))) return;
    this.#writer.leaf('comment', '', this.#slice(start + (source.charCodeAt(start + 1) === QUESTION ? 1 : 2), end));
  }

  #comment(start: number): void {
    const source = this.#source;
    const [abrupt] = /^-?>/.exec(source.slice(start, start + 2)) ?? [];
    END_OF_COMMENT.lastIndex = start;
    const end = abrupt ? start : END_OF_COMMENT.exec(source)?.index;
    this.#at = abrupt ? start + abrupt.length : end === undefined ? source.length : END_OF_COMMENT.lastIndex;
    const text = this.#slice(start, end ?? source.length);
    this.#writer.leaf('comment', '', end === undefined ? text.replace(/(--!|--?)$/, '') : text);
  }

  /** The places asked about only ever move on, so one search serves until it is passed. */
  #hasAmpersand(start: number, end: number): boolean {
    if (this.#nextAmpersand < start) this.#nextAmpersand = this.#find('&', start);
    return this.#nextAmpersand < end;
  }

  #find(text: string, from: number): number {
    const at = this.#source.indexOf(text, from);
    return at < 0 ? this.#source.length : at;
  }

  #pastSpace(from: number): number {
    while (from < this.#source.length && isSpace(this.#source.charCodeAt(from))) from++;
    return from;
  }

  #slice(start: number, end: number): string {
    const text = this.#source.slice(start, end);
    return this.#hasNul ? replaceEvery(text, '\0', '\uFFFD') : text;
  }
}

export function scanHtml(source: string, xhtml: boolean, builder: Builder, writer: TreeWriter): void {
  new Scanner(source, xhtml, builder, writer).scan();
}
