import { attempt } from '../../../util/errors.ts';
import { attributeOf, childrenOf, type Node, type Tree, walk } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { collapseSpace, readableTextOf } from '../tree/write-out.ts';
import { gridOf, mapCells } from './table.ts';

/** Which nodes of a tree are written, and with what text. They go by index, so that most are never made. */
export interface MarkdownSource {
  skips(index: number): boolean;
  textAt(index: number): string;
}
type Resolve = (address: string) => string | undefined;

/** Lists, quotations and emphasis inside one another beyond this are given as plain content. */
const MAX_DEPTH = 16;
/** A cell that spans several places is written in each, unless it is longer than this. */
const LONGEST_REPEATED = 100;
const LEFT_OUT = new Set([...UNSEEN, 'head', 'svg', 'button', 'select', 'textarea']);
const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', s: '~~', del: '~~' }));
const CODE = new Set(['code', 'kbd', 'samp', 'tt']);
const WITH_OWN_FORM = new Set([
  ...HEADINGS,
  ...MARKS.keys(),
  ...CODE,
  ...'pre hr br ul ol blockquote table img a'.split(' '),
]);

/** Text from the page must not turn into markup. */
export function escapeMarkdown(text: string): string {
  if (!/[\\`*[\]<~&_]|^ ?[\d#>+=-]/.test(text)) return text;
  return text
    .replaceAll(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/^( ?)(?:(\d+)(?=[.)](?: |$))|(?=[#>]|[-+=]+(?: |$)))/, '$1$2\\');
}

const inlineText = (text: string): string =>
  text.trim() === '' ? text && ' ' : escapeMarkdown(text.replaceAll(/\s{2,}|[^\S ]/g, ' '));

function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function codeBlock(pre: Node, source: MarkdownSource): string {
  const lines: string[] = [];
  walk(pre, {
    enter(node) {
      if (node !== pre && source.skips(node.index)) return false;
      if (node.kind === 'text' || node.name === 'br')
        lines.push(node.kind === 'text' ? source.textAt(node.index) : '\n');
      return true;
    },
    leave(node) {
      // Some highlighters make each line an element.
      if (node.name === 'div' && !lines.at(-1)?.endsWith('\n')) lines.push('\n');
    },
  });
  const code = lines.join('').replace(/^\n+/, '').trimEnd();
  const classes = [pre, ...childrenOf(pre)].map((node) => attributeOf(node, 'class')).join(' ');
  const fence = fenceFor(code, 3);
  return code && `${fence}${/\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? ''}\n${code}\n${fence}`;
}

/** Collects blocks, each of which is finished Markdown. */
class Blocks {
  readonly #blocks: string[] = [];
  #line = '';
  #lastPicture = '';

  inline(text: string): void {
    this.#line += text;
    if (text.length > 1) this.#lastPicture = '';
  }

  /** A picture that loads lazily is followed by its copy in a `noscript`. */
  picture(text: string): void {
    if (text !== this.#lastPicture) this.#line += text;
    this.#lastPicture = text;
  }

  block(text = ''): void {
    if (text === '' && this.#line === '') return;
    let line = this.#line.trim();
    if (line.includes('  ')) line = line.replaceAll(/ {2,}/g, ' ');
    if (line) this.#blocks.push(line.includes('\n') ? line.replaceAll(/ ?\n[ \n]*/g, '  \n') : line);
    if (text) this.#blocks.push(text);
    this.#line = this.#lastPicture = '';
  }

  finish(): string[] {
    this.block();
    return this.#blocks;
  }
}

class Converter {
  readonly #tree: Tree;
  readonly #resolve: Resolve;
  readonly #source: MarkdownSource;
  #depth = 0;
  #nextBlockAt = 0;

  constructor(tree: Tree, resolve: Resolve, source: MarkdownSource) {
    this.#tree = tree;
    this.#resolve = resolve;
    this.#source = source;
  }

  /** The blocks of the nodes from one index up to another. The node at `asked` is written even if it is one to skip. */
  blocksOf(from: number, to: number, asked = -1): string[] {
    const tree = this.#tree;
    const out = new Blocks();
    /** Where each open element ends that stands on lines of its own. */
    const ends: number[] = [];
    this.#depth++;
    for (let at = from; at < to;) {
      const { kind, name } = tree.tagAt(at);
      const isSkipped = at !== asked && this.#source.skips(at);
      if (kind === 'text' && !isSkipped) out.inline(inlineText(this.#source.textAt(at)));
      if (kind !== 'element') at = isSkipped ? tree.endAt(at) : at + 1;
      else if (!isSkipped && this.#convert(at, name, out)) at = tree.endAt(at);
      else {
        if (SEPARATING.has(name)) {
          out.block();
          ends.push(tree.endAt(at));
        }
        at = isSkipped ? tree.endAt(at) : at + 1;
      }
      for (; ends.length > 0 && ends[ends.length - 1]! <= at; ends.pop()) out.block();
    }
    this.#depth--;
    return out.finish();
  }

  /** Nodes come in document order, so one search serves all the elements before the block that it finds. */
  #holdsBlocks(index: number): boolean {
    const tree = this.#tree;
    const isBlock = ({ name }: Pick<Node, 'name'>): boolean => name !== 'br' && SEPARATING.has(name);
    let at = Math.max(this.#nextBlockAt, index + 1);
    while (at < tree.size && !isBlock(tree.tagAt(at))) at++;
    this.#nextBlockAt = at;
    return at < tree.endAt(index);
  }

  #isText(at: number): boolean {
    return this.#tree.tagAt(at).kind === 'text';
  }

  #attribute(at: number, name: string): string | undefined {
    return this.#tree.attribute(this.#tree.attributesAt(at), name);
  }

  #lineOf(at: number): string {
    const end = this.#tree.endAt(at);
    // Most links, headings and cells hold one text and nothing else.
    if (end !== at + 2 || !this.#isText(at + 1)) return collapseSpace(this.blocksOf(at + 1, end).join(' '));
    return this.#source.skips(at + 1) ? '' : inlineText(this.#source.textAt(at + 1)).trim();
  }

  /** Writes an element that has a Markdown form of its own, and says whether it has one. */
  #convert(at: number, name: string, out: Blocks): boolean {
    if (name === 'span' && this.#standsApart(at)) out.inline(' ');
    if (this.#depth >= MAX_DEPTH || !WITH_OWN_FORM.has(name)) return false;
    if (name === 'a') return this.#link(at, out);
    if (name === 'table') return this.#table(this.#tree.nodeAt(at), out);
    if (name === 'br') out.inline('\n');
    else if (name === 'img') out.picture(this.#image(at));
    else if (CODE.has(name)) out.inline(this.#padded(at, codeSpan(readableTextOf(this.#tree.nodeAt(at)))));
    else if (!MARKS.has(name)) out.block(this.#block(at, name));
    else if (this.#holdsBlocks(at)) return false;
    else out.inline(this.#padded(at, this.#emphasis(at, MARKS.get(name)!)));
    return true;
  }

  #block(at: number, name: string): string {
    if (name === 'ul' || name === 'ol') return this.#list(at, name === 'ol');
    if (name === 'pre') return codeBlock(this.#tree.nodeAt(at), this.#source);
    if (name === 'blockquote') return this.#quotation(at);
    if (name === 'hr') return '---';
    const heading = this.#lineOf(at);
    return heading && `${'#'.repeat(Number(name[1]))} ${heading}`;
  }

  /**
   * Labels that a style sheet sets apart may have no space between them: `<span>Case</span><span>Steel</span>`. Prices,
   * drop caps and names such as `<span>e</span><span>Book</span>` are also made of spans, and must stay whole.
   */
  #standsApart(at: number): boolean {
    const tree = this.#tree;
    if (at < 2 || tree.endAt(at) !== at + 2 || tree.endAt(at - 2) !== at || tree.tagAt(at - 2).name !== 'span')
      return false;
    if (!this.#isText(at - 1) || !this.#isText(at + 1) || !/^\p{Lu}\p{L}/u.test(this.#source.textAt(at + 1)))
      return false;
    return /(?:\p{L}{3}\p{Ll}|\p{L}:)$/u.test(this.#source.textAt(at - 1).slice(-8));
  }

  /** Markdown's marks must touch their text, so the spaces just inside an element move outside it. */
  #padded(at: number, markdown: string): string {
    let first = at + 1;
    let last = this.#tree.endAt(at) - 1;
    while (first <= last && !this.#isText(first)) first++;
    if (first > last) return markdown;
    while (!this.#isText(last)) last--;
    const before = /^\s/.test(this.#source.textAt(first)) ? ' ' : '';
    return before + markdown + (/\s/.test(this.#source.textAt(last).slice(-1)) ? ' ' : '');
  }

  #target(at: number, attribute: string): string | undefined {
    const address = this.#attribute(at, attribute)?.trim();
    const url = address && this.#resolve(address);
    if (!url) return undefined;
    const whole = address.includes('#') ? url + (URL.parse(address, url)?.hash ?? '') : url;
    return /[()\\]/.test(whole) ? whole.replaceAll(/[()\\]/g, '\\$&') : whole;
  }

  /** Says whether it leads anywhere. */
  #link(at: number, out: Blocks): boolean {
    const target = this.#target(at, 'href');
    if (!target) return false;
    const line = this.#lineOf(at);
    const text = line.includes('# ') ? line.replaceAll(/(^| )#{1,6} /g, '$1') : line;
    out.inline(this.#padded(at, text && `[${text}](${target})`));
    return true;
  }

  #image(at: number): string {
    const source = this.#target(at, 'data-src') ?? this.#target(at, 'src');
    return source ? `![${escapeMarkdown(collapseSpace(this.#attribute(at, 'alt') ?? ''))}](${source})` : '';
  }

  #emphasis(at: number, mark: string): string {
    const text = this.#lineOf(at);
    return text && mark + text + mark;
  }

  #quotation(at: number): string {
    const content = this.blocksOf(at + 1, this.#tree.endAt(at)).join('\n\n');
    return content && content.replaceAll(/^/gm, '> ').replaceAll(/^> $/gm, '>');
  }

  #list(list: number, isNumbered: boolean): string {
    const tree = this.#tree;
    let number = (isNumbered && Number.parseInt(this.#attribute(list, 'start') ?? '', 10)) || 1;
    const items: string[] = [];
    for (let item = list + 1; item < tree.endAt(list); item = tree.endAt(item)) {
      if (this.#source.skips(item) || (this.#isText(item) && this.#source.textAt(item).trim() === '')) continue;
      const blocks = this.blocksOf(item, tree.endAt(item));
      if (blocks.length > 0) items.push(listItem(isNumbered ? `${number++}. ` : '- ', blocks));
    }
    return items.join('\n');
  }

  /** Says whether it could: a table for layout, or one whose spans ask for a vast grid, is given as plain content. */
  #table(table: Node, out: Blocks): boolean {
    const grid = !isForLayout(table) && attempt(() => gridOf(table));
    if (!grid) return false;
    for (const caption of childrenOf(table)) if (caption.name === 'caption') out.block(this.#lineOf(caption.index));
    const written = new Set<Node | undefined>();
    const texts = mapCells(grid, (cell) => this.#lineOf(cell.index).replaceAll('|', '\\|'));
    const once = (text: string, cell: Node | undefined): string =>
      text.length > LONGEST_REPEATED && written.size === written.add(cell).size ? '' : text;
    const [head, ...rows] = texts
      .map((cells, y) => cells.map((text, x) => once(text, grid[y]![x])))
      .filter((cells) => cells.some(Boolean));
    if (head) out.block([head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
    return true;
  }
}

/** None of these can stand in a cell of Markdown's. */
const LAYOUT_SIGNS = new Set([...HEADINGS, 'table', 'pre', 'blockquote', 'hr']);

function isForLayout(table: Node): boolean {
  const { tree, index, end } = table;
  for (let at = index + 1; at < end; at++) if (LAYOUT_SIGNS.has(tree.tagAt(at).name)) return true;
  return attributeOf(table, 'role') === 'presentation';
}

function listItem(marker: string, blocks: string[]): string {
  if (blocks.length === 1 && !blocks[0]!.includes('\n')) return marker + blocks[0]!;
  const content = blocks.map((block, at) => (at === 0 || /^(-|1\.) /.test(block) ? '' : '\n') + block).join('\n');
  return marker + content.replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
}

function codeSpan(code: string): string {
  const fence = fenceFor(code, 1);
  return code && (fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence);
}

const allThatIsRead = (tree: Tree): MarkdownSource => ({
  skips: (at) => LEFT_OUT.has(tree.tagAt(at).name) || tree.attribute(tree.attributesAt(at), 'hidden') !== undefined,
  textAt: (at) => tree.textAt(at),
});

export function markdownOf(root: Node, resolve: Resolve, source = allThatIsRead(root.tree)): string {
  const { tree, index, end } = root;
  if (root.kind === 'attribute') return inlineText(root.value).trim();
  // An implied `tbody` has the index of the node before its rows.
  const from = tree.nodeAt(index) === root ? index : index + 1;
  return new Converter(tree, resolve, source).blocksOf(from, end, index).join('\n\n');
}
