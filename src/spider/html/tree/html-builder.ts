import { NO_ATTRIBUTES, type Attributes } from './node.ts';
import { OpenElements } from './open-elements.ts';
import * as tags from './tags.ts';
import { htmlTag, type Tag } from './vocabulary.ts';
import type { TreeWriter } from './writer.ts';

export type TextMode = 'normal' | 'raw' | 'escapable' | 'foreign';

const HTML = htmlTag('html');
const HEAD = htmlTag('head');
const BODY = htmlTag('body');
const BUTTON = htmlTag('button');
const COLUMNS = htmlTag('colgroup');
const FORM = htmlTag('form');
const PARAGRAPH = htmlTag('p');
const ROW = htmlTag('tr');
const SELECT = htmlTag('select');
const CELLS = ['td', 'th', 'caption'].map(htmlTag);
const SECTIONS = ['tbody', 'thead', 'tfoot'].map(htmlTag);
const TABLES = ['table', 'template'].map(htmlTag);
const DEFINITIONS = ['dd', 'dt'].map(htmlTag);
const LISTS = ['ul', 'ol'].map(htmlTag);
const HEADINGS = [...tags.HEADINGS].map(htmlTag);

/**
 * Opens and closes elements where a browser would. Unlike a browser it never moves or copies a node, and like
 * Scrapy it adds no `tbody`. The setting `exactHtml` is for the first, and table-bodies.ts makes up for the second.
 */
export class HtmlBuilder {
  readonly #writer: TreeWriter;
  readonly #open: OpenElements;
  readonly #xhtml: boolean;
  /** The indexes of these elements, or 0 while there is none. */
  #html = 0;
  #head = 0;
  #body = 0;
  #form = 0;

  constructor(writer: TreeWriter, xhtml: boolean) {
    this.#writer = writer;
    this.#open = new OpenElements(writer);
    this.#xhtml = xhtml;
  }

  get current(): Tag {
    return this.#open.current;
  }

  get textMode(): TextMode {
    if (this.#open.inForeign) return 'foreign';
    if (this.current.isEscapableText) return 'escapable';
    return this.current.isRawText ? 'raw' : 'normal';
  }

  /** Whether text would now go into the open element unchanged, whatever it says. */
  get keepsTextAsItIs(): boolean {
    return (this.#body > 0 || !this.#atTopLevel) && this.current.name !== 'textarea';
  }

  startTag(tag: Tag, attributes: Attributes, selfClosing: boolean): void {
    const open = this.#open;
    const { name } = tag;
    if (tag.leavesForeign) while (open.inForeign) open.pop();
    if (open.inForeign || name === 'svg' || name === 'math') {
      this.#prepareForContent();
      open.push(tag, attributes, !tag.isIntegrationPoint);
      if (selfClosing) open.pop();
      return;
    }
    if (!tag.isOrdinary) {
      if (tag === HTML) return this.#startHtml(attributes);
      if (tag === HEAD) return this.#startHead(attributes);
      if (tag === BODY || (name === 'frameset' && !this.#body)) return this.#startBody(tag, attributes);
      if (name === 'image') return this.startTag(htmlTag('img'), attributes, selfClosing);
      const isIgnored = (tag === FORM && this.#form) || (name === 'frame' && !open.depthOf(htmlTag('frameset')));
      if (isIgnored) return this.#writer.discard(attributes);
    }

    if (!this.#body && tags.HEAD_CONTENT.has(name)) this.#startHead(NO_ATTRIBUTES);
    else this.#prepareForContent();
    if (!tag.isOrdinary) this.#closeWhatEndsAt(tag);
    if (tag.isBlock) this.#closeParagraph();
    if (tag.isHeading && open.current.isHeading) open.pop();
    const index = open.push(tag, attributes);
    if (tag.isVoid || (selfClosing && this.#xhtml)) open.pop();
    else if (tag === FORM) this.#form = index;
    if (this.#form && tag.isControl) this.#writer.formOwners.set(index, this.#form);
  }

  endTag(tag: Tag): void {
    const open = this.#open;
    const { name } = tag;
    if (tag === HTML || tag === BODY) return;
    if (tag === FORM) return this.#endForm();
    if (tag === open.current) return open.pop();
    if (name === 'br') return this.startTag(tag, NO_ATTRIBUTES, false);

    const depth = tag.isHeading ? open.depthOfAny(HEADINGS) : open.depthOf(tag);
    if (name === 'template' || tag === HEAD) open.closeFrom(depth);
    else if (name === 'table' || tag.isTablePart) open.closeFrom(depth, open.depthOfAny(TABLES));
    else if (tag === PARAGRAPH) this.#closeParagraph();
    else if (name === 'li') open.closeFrom(depth, Math.max(open.scopeDepth, open.depthOfAny(LISTS)));
    else if (name === 'svg' || name === 'math') open.closeFrom(depth, open.scopeDepth);
    else if (tags.FORMATTING.has(name)) open.closeGently(tag);
    else open.closeFrom(depth, tag.isSpecial ? open.scopeDepth : open.specialDepth);
  }

  text(text: string): void {
    if (!this.#body && this.#atTopLevel) {
      if (/[^ \t\n\f]/.test(text)) this.#startBody(BODY, NO_ATTRIBUTES);
      else if (!this.#head) return;
    }
    const startsTextarea = this.current.name === 'textarea' && this.#writer.isEmpty;
    this.#writer.text(startsTextarea ? text.replace(/^\n/, '') : text);
  }

  finish(): void {
    if (!this.#body) this.#startBody(BODY, NO_ATTRIBUTES);
  }

  get #atTopLevel(): boolean {
    return this.#open.depth < 2 || this.current === HEAD;
  }

  #prepareForContent(): void {
    if (this.#body ? this.#open.depth < 2 : this.#atTopLevel) this.#startBody(BODY, NO_ATTRIBUTES);
  }

  /** A second `html` or `body` tag gives its attributes to the first, if that had none. */
  #startHtml(attributes: Attributes): void {
    if (this.#html) this.#writer.adopt(this.#html, attributes);
    else this.#html = this.#open.push(HTML, attributes);
  }

  #startHead(attributes: Attributes): void {
    if (this.#head) return this.#writer.discard(attributes);
    this.#startHtml(NO_ATTRIBUTES);
    this.#head = this.#open.push(HEAD, attributes);
  }

  #startBody(tag: Tag, attributes: Attributes): void {
    if (this.#body) return this.#writer.adopt(this.#body, attributes);
    this.#startHead(NO_ATTRIBUTES);
    this.#open.closeFrom(2);
    this.#body = this.#open.push(tag, attributes);
  }

  #endForm(): void {
    const open = this.#open;
    this.#form = 0;
    if (open.depthOf(FORM) < open.scopeDepth) return;
    while (tags.SELF_ENDING.has(open.current.name)) open.pop();
    open.closeGently(FORM);
  }

  #closeParagraph(): void {
    const open = this.#open;
    const depth = open.depthOf(PARAGRAPH);
    if (depth > 0) open.closeFrom(depth, Math.max(open.scopeDepth, open.depthOf(BUTTON)));
  }

  #closeWhatEndsAt(tag: Tag): void {
    const open = this.#open;
    const { name } = tag;
    if (name === 'a' || name === 'nobr') open.closeGently(tag);
    else if (name === 'li') open.closeFrom(open.depthOf(tag), open.listBarrierDepth);
    else if (name === 'dd' || name === 'dt') open.closeFrom(open.depthOfAny(DEFINITIONS), open.listBarrierDepth);
    else if (tag === BUTTON || name === 'table') open.closeFrom(open.depthOf(tag), open.scopeDepth);
    else if (tag.isControl) open.closeFrom(open.depthOf(SELECT), open.scopeDepth);
    else if (tag.isTablePart) this.#prepareForTablePart(name);
    else if (name === 'option' || name === 'optgroup') this.#popIf('option', name);
    else if (name === 'rt' || name === 'rp') this.#popIf('rb', 'rt', 'rp');
  }

  #popIf(...names: string[]): void {
    for (const name of names) if (this.current.name === name) this.#open.pop();
  }

  #prepareForTablePart(name: string): void {
    const open = this.#open;
    const isCell = name === 'td' || name === 'th';
    const table = open.depthOfAny(TABLES);
    const row = isCell ? open.depthOf(ROW) : 0;
    // Rows with no table are kept, since servers send such fragments for scripts to insert.
    if (table === 0) return open.closeFrom(isCell ? open.depthOfAny(CELLS) : open.depthOf(ROW), row);
    const group = isCell || name === 'tr' ? open.depthOfAny(SECTIONS) : name === 'col' ? open.depthOf(COLUMNS) : 0;
    open.closeFrom(Math.max(table, group, row) + 1);
    if (isCell && row < table) open.push(ROW, NO_ATTRIBUTES);
  }
}
