import type { HtmlBuilder } from './html-builder.ts';
import { NO_ATTRIBUTES, type Attributes } from './node.ts';
import { replaceEvery } from './strings.ts';
import { isSpace, type Utf8Source } from './utf8-source.ts';
import { COMMENT, TEXT, VERBATIM_TEXT, type Tag } from './vocabulary.ts';
import type { TreeWriter } from './writer.ts';

const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const DASH = 0x2d;
const SLASH = 0x2f;
const OPEN = 0x3c;
const EQUALS = 0x3d;
const CLOSE = 0x3e;
const QUESTION = 0x3f;
const CDATA = '<![CDATA[';

const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
const endsName = (code: number): boolean => code <= CLOSE && (code === CLOSE || code === SLASH || isSpace(code));

/** Where the next tag, comment or the like begins, or else the length. A `<` that begins nothing is text. */
export function nextMarkup(source: Utf8Source, from: number): number {
  const { bytes } = source;
  for (let at = source.find(OPEN, from); at + 1 < bytes.length; at = source.find(OPEN, at + 1)) {
    const next = bytes[at + 1]!;
    if (isLetter(next) || (next === SLASH && at + 2 < bytes.length) || next === BANG || next === QUESTION) return at;
  }
  return bytes.length;
}

/** Whether the whole of a tag's name stands here. */
export function hasName(source: Utf8Source, name: string, at: number): boolean {
  return source.has(name, at) && at + name.length < source.bytes.length && endsName(source.bytes[at + name.length]!);
}

/** Where the content of an element ends, if it is taken as text whatever it looks like. */
export function endOfText(source: Utf8Source, name: string, start: number): number {
  const { bytes } = source;
  if (name === 'plaintext') return bytes.length;
  for (let at = source.find(OPEN, start); at + 1 < bytes.length; at = source.find(OPEN, at + 1)) {
    if (bytes[at + 1] === SLASH && hasName(source, name, at + 2)) return at;
    if (bytes[at + 1] === BANG && name === 'script' && source.has('--', at + 2))
      at = pastScriptComment(source, at + 4) - 1;
  }
  return bytes.length;
}

/** Up to its `-->`, or to the script's end tag. After `<script` in the comment, the next `</script>` is only text. */
function pastScriptComment(source: Utf8Source, start: number): number {
  const { bytes } = source;
  let isNested = false;
  for (let at = start; at < bytes.length; at++) {
    if (bytes[at] === CLOSE && bytes[at - 1] === DASH && bytes[at - 2] === DASH) return at;
    if (bytes[at] !== OPEN) continue;
    if (hasName(source, 'script', at + 1)) isNested = true;
    if (!hasName(source, '/script', at + 1)) continue;
    if (!isNested) return at;
    isNested = false;
  }
  return bytes.length;
}

/**
 * Reads the HTML standard's tokens. The libraries that do so make a string of each, while this only notes where they
 * are, at many times their speed. The tests hold it to parse5's tokenizer.
 */
class Scanner {
  readonly #source: Utf8Source;
  readonly #bytes: Uint8Array;
  readonly #xhtml: boolean;
  readonly #builder: HtmlBuilder;
  readonly #writer: TreeWriter;
  #at = 0;
  #attributes: Attributes = NO_ATTRIBUTES;
  #selfClosing = false;

  constructor(source: Utf8Source, xhtml: boolean, builder: HtmlBuilder, writer: TreeWriter) {
    this.#source = source;
    this.#bytes = source.bytes;
    this.#xhtml = xhtml;
    this.#builder = builder;
    this.#writer = writer;
  }

  scan(): void {
    const bytes = this.#bytes;
    while (this.#at < bytes.length) {
      const start = nextMarkup(this.#source, this.#at);
      if (start > this.#at) this.#text(start, TEXT);
      if (start === bytes.length) return;
      const next = bytes[start + 1]!;
      if (isLetter(next)) this.#startTag(start + 1);
      else if (next === SLASH && isLetter(bytes[start + 2]!)) this.#endTag(start + 2);
      else this.#otherMarkup(start);
    }
  }

  #startTag(start: number): void {
    const tag = this.#writer.vocabulary.element(this.#name(start));
    if (!this.#restOfTag()) return;
    const builder = this.#builder;
    const mayHoldText = (tag.isRawText || tag.isEscapableText) && builder.textMode !== 'foreign';
    builder.startTag(tag, this.#attributes, this.#selfClosing);
    if (!mayHoldText || builder.current !== tag) return;
    this.#text(endOfText(this.#source, tag.name, this.#at), tag.isRawText ? VERBATIM_TEXT : TEXT);
  }

  #endTag(start: number): void {
    const tag = this.#writer.vocabulary.find(this.#name(start));
    if (!this.#restOfTag()) return;
    this.#writer.discard(this.#attributes);
    if (tag) this.#builder.endTag(tag);
  }

  #name(start: number): string {
    const bytes = this.#bytes;
    let end = start + 1;
    while (end < bytes.length && !endsName(bytes[end]!)) end++;
    this.#at = end;
    return this.#source.name(start, end);
  }

  /** False if the page ends within the tag, which then does not count. */
  #restOfTag(): boolean {
    const bytes = this.#bytes;
    this.#attributes = NO_ATTRIBUTES;
    this.#selfClosing = false;
    while (this.#at < bytes.length) {
      const code = bytes[this.#at++]!;
      if (code === CLOSE) return true;
      this.#selfClosing = code === SLASH;
      if (code !== SLASH && !isSpace(code)) this.#attribute(this.#at - 1);
    }
    return false;
  }

  #attribute(nameStart: number): void {
    const bytes = this.#bytes;
    let nameEnd = nameStart + 1;
    while (nameEnd < bytes.length && !endsName(bytes[nameEnd]!) && bytes[nameEnd] !== EQUALS) nameEnd++;
    let start = this.#source.pastSpace(nameEnd);
    let end = start;
    if (start < bytes.length && bytes[start] === EQUALS) {
      end = start = this.#source.pastSpace(start + 1);
      const first = start < bytes.length ? bytes[start]! : CLOSE;
      const isQuoted = first === QUOTE || first === APOSTROPHE;
      if (isQuoted) end = this.#source.find(first, ++start);
      else while (end < bytes.length && bytes[end] !== CLOSE && !isSpace(bytes[end]!)) end++;
      this.#at = isQuoted ? end + 1 : end;
    } else {
      this.#at = start;
    }
    this.#attributes = this.#writer.attribute(this.#attributes, nameStart, nameEnd, start, end);
  }

  #text(end: number, tag: Tag): void {
    const start = this.#at;
    this.#at = end;
    if (start === end) return;
    const source = this.#source;
    if (!source.hasNul && this.#builder.keepsTextAsItIs) return this.#writer.unread(tag, start, end);
    const read = tag === TEXT ? source.withReferences(start, end) : source.verbatim(start, end);
    const text = replaceEvery(read, '\0', this.#builder.textMode === 'normal' ? '' : '\uFFFD');
    if (text) this.#builder.text(text);
  }

  /** A comment, a doctype, a CDATA section, or something mistaken that counts as a comment. */
  #otherMarkup(start: number): void {
    const source = this.#source;
    if (source.has('<!--', start)) return this.#comment(start + 4);
    const allowsCdata = this.#xhtml || this.#builder.textMode === 'foreign';
    if (allowsCdata && source.verbatim(start, start + CDATA.length) === CDATA) {
      this.#at = start + CDATA.length;
      this.#text(source.findText(']]>', this.#at), VERBATIM_TEXT);
      this.#at += 3;
      return;
    }
    const end = source.find(CLOSE, start);
    this.#at = end + 1;
    if (source.has('</>', start) || source.has('<!doctype', start)) return;
    this.#writer.unread(COMMENT, start + (this.#bytes[start + 1] === QUESTION ? 1 : 2), end);
  }

  #comment(start: number): void {
    const source = this.#source;
    const bytes = this.#bytes;
    // The dashes that open a comment can close it too, as in `<!-->`.
    for (let at = source.find(CLOSE, start); at < bytes.length; at = source.find(CLOSE, at + 1)) {
      const dashes = bytes[at - 1] === BANG && at - 3 >= start ? at - 3 : at - 2;
      if (bytes[dashes] !== DASH || bytes[dashes + 1] !== DASH) continue;
      this.#at = at + 1;
      return this.#writer.unread(COMMENT, start, Math.max(start, dashes));
    }
    this.#at = bytes.length;
    this.#writer.leaf(COMMENT, source.markup(start, bytes.length).replace(/(--!|--?)$/, ''));
  }
}

export function scanHtml(source: Utf8Source, xhtml: boolean, builder: HtmlBuilder, writer: TreeWriter): void {
  new Scanner(source, xhtml, builder, writer).scan();
}
