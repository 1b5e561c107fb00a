import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { replaceEvery, withLineFeeds } from './strings.ts';

const NAME_SLOTS = 2048;
const LONGEST_KEPT_NAME = 40;
const recentNames = Array.from({ length: NAME_SLOTS }, () => '');

/** Up to this many bytes, a loop is quicker than a call into Node. */
const NEAR = 64;

export const isSpace = (code: number): boolean =>
  code <= 0x20 && (code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d || code === 0x0c);

/**
 * A page as UTF-8 that is never decoded as a whole. All of HTML's syntax is ASCII, so it can be found in the bytes,
 * and most of the text between is never asked for.
 */
export class Utf8Source {
  readonly bytes: Buffer;
  readonly hasNul: boolean;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.hasNul = bytes.includes(0);
  }

  /** Where the byte next stands, or else the length. */
  find(byte: number, from: number): number {
    const { bytes } = this;
    const near = Math.min(from + NEAR, bytes.length);
    for (let at = from; at < near; at++) if (bytes[at] === byte) return at;
    const at = bytes.indexOf(byte, near);
    return at < 0 ? bytes.length : at;
  }

  /** The same for ASCII text, whose case counts. */
  findText(text: string, from: number): number {
    const at = this.bytes.indexOf(text, from, 'latin1');
    return at < 0 ? this.bytes.length : at;
  }

  pastSpace(from: number): number {
    while (from < this.bytes.length && isSpace(this.bytes[from]!)) from++;
    return from;
  }

  /** Whether this text, given in lower case, stands here in either case. Only ASCII can match. */
  has(text: string, start: number): boolean {
    const { bytes } = this;
    if (start + text.length > bytes.length) return false;
    for (let at = 0; at < text.length; at++) {
      const byte = bytes[start + at]!;
      if ((byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte) !== text.charCodeAt(at) || byte > 0x7f) return false;
    }
    return true;
  }

  /** Whether any of these ASCII characters stands in the range. */
  hasAny(characters: string, start: number, end: number): boolean {
    const { bytes } = this;
    for (let at = start; at < end; at++) {
      for (let which = 0; which < characters.length; which++)
        if (bytes[at] === characters.charCodeAt(which)) return true;
    }
    return false;
  }

  verbatim(start: number, end: number): string {
    return withLineFeeds(this.bytes.toString(undefined, start, end));
  }

  withReferences(start: number, end: number): string {
    const text = this.verbatim(start, end);
    return text.includes('&') ? decodeHTML(text) : text;
  }

  /** Anywhere but in text, a NUL is replaced. */
  markup(start: number, end: number): string {
    const text = this.verbatim(start, end);
    return this.hasNul ? replaceEvery(text, '\0', '\uFFFD') : text;
  }

  /** A tag's or an attribute's name in lower case. Pages repeat a few dozen, so each is made once. */
  name(start: number, end: number): string {
    const { bytes } = this;
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    const slot = hash & (NAME_SLOTS - 1);
    const recent = recentNames[slot]!;
    if (recent.length === end - start && this.has(recent, start)) return recent;
    const name = this.markup(start, end).toLowerCase();
    return name.length > LONGEST_KEPT_NAME ? name : (recentNames[slot] = name);
  }

  attributeValue(start: number, end: number): string {
    const value = this.markup(start, end);
    return value.includes('&') ? decodeHTMLAttribute(value) : value;
  }
}
