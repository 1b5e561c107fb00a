import { decodeHTML, decodeHTMLAttribute, decodeXML } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import type { Attributes } from './node.ts';
import { NO_ATTRIBUTES, type TreeWriter } from './writer.ts';

export type Syntax = 'html' | 'xhtml' | 'xml';
export type TextMode = 'normal' | 'raw' | 'escapable' | 'foreign';

/** Decides where each tag and text goes in the tree. */
export interface Builder {
  readonly textMode: TextMode;
  startTag(name: string, attributes: Attributes, selfClosing: boolean): void;
  endTag(name: string): void;
  text(text: string): void;
  finish(): void;
}

/** Attributes of one element beyond this many count as elements, so that one endless tag meets a limit too. */
const FREE_ATTRIBUTES = 16;
const CDATA = '<![CDATA[';

/** `replaceAll` a piece at a time. On a page with millions of matches, the built-in one takes gigabytes. */
function replaceEvery(text: string, from: string, to: string): string {
  if (!text.includes(from)) return text;
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    const cut = text.indexOf(from, start + 65_536);
    const end = cut < 0 ? text.length : cut;
    pieces.push(text.slice(start, end).split(from).join(to));
    start = end;
  }
  return pieces.join('');
}

/** Where a script really ends: after `<!--` and `<script`, the next `</script>` is only text. */
function endOfScript(source: string, start: number): number {
  const marks = /<!(?=--)|-->|<\/?script(?=[\t\n\f />])/gi;
  let state: 'plain' | 'comment' | 'nested' = 'plain';
  marks.lastIndex = start;
  for (let mark; (mark = marks.exec(source));) {
    if (mark[0] === '-->') state = 'plain';
    else if (mark[0] === '<!') state = state === 'plain' ? 'comment' : state;
    else if (mark[0][1] !== '/') state = state === 'comment' ? 'nested' : state;
    else if (state === 'nested') state = 'comment';
    else return mark.index;
  }
  return source.length;
}

/** Feeds a builder from htmlparser2's tokenizer, and steps in where that reads HTML otherwise than a browser. */
class Reader implements TokenizerCallbacks {
  readonly #source: string;
  readonly #syntax: Syntax;
  readonly #builder: Builder;
  readonly #writer: TreeWriter;
  readonly #hasNul: boolean;
  readonly #tokenizer: Tokenizer;
  /** Where in the source the tokenizer began, and where it must begin again. */
  #offset = 0;
  #resumeAt: number | undefined = 0;
  #name = '';
  #value = '';
  readonly #attributes: string[] = [];
  #attributeCount = 0;

  constructor(source: string, syntax: Syntax, builder: Builder, writer: TreeWriter) {
    this.#source = source;
    this.#syntax = syntax;
    this.#builder = builder;
    this.#writer = writer;
    this.#hasNul = source.includes('\0');
    const options = { xmlMode: syntax === 'xml', recognizeSelfClosing: syntax !== 'html', decodeEntities: false };
    this.#tokenizer = new Tokenizer(options, this);
  }

  read(): void {
    // In HTML this opens a comment that ends at the first ">". The tokenizer only gives places, so it can be misled.
    const input = this.#syntax === 'html' ? replaceEvery(this.#source, CDATA, '<! CDATA[') : this.#source;
    while (this.#resumeAt !== undefined) {
      this.#offset = this.#resumeAt;
      this.#resumeAt = undefined;
      this.#tokenizer.reset();
      this.#tokenizer.write(input.slice(this.#offset));
      this.#tokenizer.end();
    }
  }

  isInForeignContext(): boolean {
    return this.#builder.textMode === 'foreign';
  }

  onopentagname(start: number, end: number): void {
    this.#name = this.#nameAt(start, end);
    this.#attributeCount = 0;
  }

  onattribname(start: number, end: number): void {
    if (this.#attributeCount >= 2 * FREE_ATTRIBUTES) this.#writer.count();
    this.#attributes[this.#attributeCount++] = this.#nameAt(start, end);
    this.#value = '';
  }

  onattribdata(start: number, end: number): void {
    this.#value += this.#slice(start, end);
  }

  onattribend(): void {
    const decode = this.#syntax === 'xml' ? decodeXML : decodeHTMLAttribute;
    this.#attributes[this.#attributeCount++] = this.#value.includes('&') ? decode(this.#value) : this.#value;
  }

  onopentagend(): void {
    this.#startTag(false);
  }

  onselfclosingtag(): void {
    this.#startTag(true);
  }

  onclosetag(start: number, end: number): void {
    if (this.#resumeAt === undefined) this.#builder.endTag(this.#nameAt(start, end));
  }

  ontext(start: number, end: number): void {
    // A page that stops in the middle of a tag is reported as text with no start.
    if (start < 0) return;
    let text = this.#source.slice(this.#offset + start, this.#offset + end);
    if (this.#writer.current.name === 'script' && this.#syntax === 'html' && text.includes('<!--')) {
      text = this.#takeUntil(this.#offset + start, endOfScript(this.#source, this.#offset + start));
    }
    if (text.includes('&') && this.#builder.textMode !== 'raw') {
      text = this.#syntax === 'xml' ? decodeXML(text) : decodeHTML(text);
    }
    if (this.#hasNul) text = replaceEvery(text, '\0', this.#builder.textMode === 'normal' ? '' : '\uFFFD');
    this.#builder.text(text);
  }

  oncomment(start: number, end: number, endOffset: number): void {
    const from = this.#offset + start - 2;
    if (this.#source.startsWith(CDATA, from) && this.isInForeignContext()) {
      const close = this.#source.indexOf(']]>', from);
      this.#builder.text(this.#takeUntil(from + CDATA.length, close < 0 ? this.#source.length : close, 3));
    } else {
      this.#writer.leaf('comment', '', this.#slice(start, end - endOffset));
    }
  }

  oncdata(start: number, end: number, endOffset: number): void {
    this.#builder.text(this.#slice(start, end - endOffset));
  }

  onprocessinginstruction(start: number, end: number): void {
    const [, name = '', value = ''] = /^(\S*)\s*(.*)$/s.exec(this.#slice(start, end)) ?? [];
    if (name !== 'xml') this.#writer.leaf('instruction', name, value);
  }

  ondeclaration(): void {}
  onend(): void {}
  // Character references are decoded a whole text at a time, which is faster.
  onattribentity(): void {}
  ontextentity(): void {}

  #startTag(selfClosing: boolean): void {
    const attributes = this.#attributeCount > 0 ? this.#attributes.slice(0, this.#attributeCount) : NO_ATTRIBUTES;
    this.#builder.startTag(this.#name, attributes, selfClosing);
  }

  /** The source between two places. The tokenizer begins again after them. */
  #takeUntil(start: number, end: number, skip = 0): string {
    this.#tokenizer.pause();
    this.#resumeAt = end + skip;
    return this.#source.slice(start, end);
  }

  #slice(start: number, end: number): string {
    const text = this.#source.slice(this.#offset + start, this.#offset + end);
    return this.#hasNul ? replaceEvery(text, '\0', '\uFFFD') : text;
  }

  #nameAt(start: number, end: number): string {
    return this.#syntax === 'xml' ? this.#slice(start, end) : this.#slice(start, end).toLowerCase();
  }
}

export function tokenize(source: string, syntax: Syntax, builder: Builder, writer: TreeWriter): void {
  const withLineFeeds = replaceEvery(replaceEvery(source, '\r\n', '\n'), '\r', '\n');
  new Reader(withLineFeeds, syntax, builder, writer).read();
  builder.finish();
}
