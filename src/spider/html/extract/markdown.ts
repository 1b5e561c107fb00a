import { attempt } from '../../../util/errors.ts';
import { attributeOf, childrenOf, hasAttribute, type Node, stringValue, walk } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { collapseSpace, readableTextOf } from '../tree/write-out.ts';
import { gridOf, mapCells } from './table.ts';

type Skips = (node: Node) => boolean;
type Resolve = (address: string) => string | undefined;

/** Lists, quotations and emphasis inside one another beyond this are given as plain content. */
const MAX_DEPTH = 16;
/** A cell that spans several places is written in each, unless it is longer than this. */
const LONGEST_REPEATED = 100;
const LEFT_OUT = new Set([...UNSEEN, 'head', 'svg', 'button', 'select', 'textarea']);
const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', s: '~~', del: '~~' }));
const CODE = new Set(['code', 'kbd', 'samp', 'tt']);

/** Text from the page must not turn into markup. */
function escape(text: string): string {
  if (!/[\\`*[\]<~&_]|^ ?[\d#>+=-]/.test(text)) return text;
  return text
    .replaceAll(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/^( ?)(?:(\d+)(?=[.)](?: |$))|(?=[#>]|[-+=]+(?: |$)))/, '$1$2\\');
}

function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function codeBlock(pre: Node, skips: Skips): string {
  const lines: string[] = [];
  walk(pre, {
    enter(node) {
      if (node !== pre && skips(node)) return false;
      if (node.kind === 'text' || node.name === 'br') lines.push(node.kind === 'text' ? node.value : '\n');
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
    const line = this.#line.trim().replaceAll(/ {2,}/g, ' ');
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
  readonly #resolve: Resolve;
  readonly #skips: Skips;
  #depth = 0;
  #nextBlockAt = 0;

  constructor(resolve: Resolve, skips: Skips) {
    this.#resolve = resolve;
    this.#skips = skips;
  }

  /** The blocks of what is inside an element, or with `whole`, of the element itself. */
  blocksOf(root: Node, whole = false): string[] {
    const out = new Blocks();
    this.#depth++;
    walk(root, {
      enter: (node) => {
        if (node !== root && this.#skips(node)) {
          if (SEPARATING.has(node.name)) out.block();
          return false;
        }
        if (node.kind === 'text' || node.kind === 'attribute')
          out.inline(escape(node.value.replaceAll(/\s{2,}|[^\S ]/g, ' ')));
        if (node.kind !== 'element' || (node === root && !whole)) return true;
        if (standsApart(node)) out.inline(' ');
        if (this.#depth < MAX_DEPTH && this.#convert(node, out)) return false;
        if (SEPARATING.has(node.name)) out.block();
        return true;
      },
      leave(node) {
        if (SEPARATING.has(node.name)) out.block();
      },
    });
    this.#depth--;
    return out.finish();
  }

  /** Nodes come in document order, so one search serves all the elements before the block that it finds. */
  #holdsBlocks({ tree, index, end }: Node): boolean {
    const isBlock = ({ name }: Pick<Node, 'name'>): boolean => name !== 'br' && SEPARATING.has(name);
    let at = Math.max(this.#nextBlockAt, index + 1);
    while (at < tree.size && !isBlock(tree.tagAt(at))) at++;
    this.#nextBlockAt = at;
    return at < end;
  }

  #lineOf(node: Node): string {
    return collapseSpace(this.blocksOf(node).join(' '));
  }

  /** Writes an element that has a Markdown form of its own, and says whether it has one. */
  #convert(node: Node, out: Blocks): boolean {
    const { name } = node;
    if (HEADINGS.has(name)) out.block(this.#lineOf(node).replace(/^(?=.)/, `${'#'.repeat(Number(name[1]))} `));
    else if (name === 'pre') out.block(codeBlock(node, this.#skips));
    else if (name === 'hr') out.block('---');
    else if (name === 'br') out.inline('\n');
    else if (name === 'ul' || name === 'ol') out.block(this.#list(node));
    else if (name === 'blockquote') out.block(this.#quotation(node));
    else if (name === 'table') return !isForLayout(node) && this.#table(node, out);
    else if (name === 'img') out.picture(this.#image(node));
    else if (CODE.has(name)) out.inline(padded(node, codeSpan(readableTextOf(node))));
    else if (name === 'a' && this.#target(node, 'href')) out.inline(padded(node, this.#link(node)));
    else if (MARKS.has(name) && !this.#holdsBlocks(node)) out.inline(padded(node, this.#emphasis(node)));
    else return false;
    return true;
  }

  #target(node: Node, attribute: string): string | undefined {
    const address = attributeOf(node, attribute)?.trim();
    const url = address && this.#resolve(address);
    const fragment = url && URL.parse(address, url)?.hash;
    return url && (url + (fragment ?? '')).replaceAll(/[()\\]/g, '\\$&');
  }

  #link(node: Node): string {
    const text = this.#lineOf(node).replaceAll(/(^| )#{1,6} /g, '$1');
    return text && `[${text}](${this.#target(node, 'href')})`;
  }

  #image(node: Node): string {
    const source = this.#target(node, 'data-src') ?? this.#target(node, 'src');
    return source ? `![${escape(collapseSpace(attributeOf(node, 'alt') ?? ''))}](${source})` : '';
  }

  #emphasis(node: Node): string {
    const text = this.#lineOf(node);
    return text && MARKS.get(node.name)! + text + MARKS.get(node.name)!;
  }

  #quotation(node: Node): string {
    const content = this.blocksOf(node).join('\n\n');
    return content && content.replaceAll(/^/gm, '> ').replaceAll(/^> $/gm, '>');
  }

  #list(list: Node): string {
    let number = Number.parseInt(attributeOf(list, 'start') ?? '', 10) || 1;
    const items = childrenOf(list).flatMap((item) => {
      const blocks = this.#skips(item) ? [] : this.blocksOf(item, true);
      if (blocks.length === 0) return [];
      const content = blocks.map((block, at) => (at === 0 || /^(-|1\.) /.test(block) ? '' : '\n') + block).join('\n');
      const marker = list.name === 'ol' ? `${number++}. ` : '- ';
      return marker + content.replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
    });
    return items.join('\n');
  }

  /** Says whether it could: a table whose spans ask for a vast grid is given as plain content. */
  #table(table: Node, out: Blocks): boolean {
    const grid = attempt(() => gridOf(table));
    if (!grid) return false;
    for (const caption of childrenOf(table)) if (caption.name === 'caption') out.block(this.#lineOf(caption));
    const written = new Set<Node | undefined>();
    const texts = mapCells(grid, (cell) => this.#lineOf(cell).replaceAll('|', '\\|'));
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

/** Labels that a style sheet sets apart may have no space between them: `<span>Case</span><span>Steel</span>`. */
function standsApart({ name, tree, index, end, parent }: Node): boolean {
  if (name !== 'span' || end !== index + 2 || index - 2 <= parent!.index) return false;
  const isAfterSpan = tree.tagAt(index - 2).name === 'span' && tree.endAt(index - 2) === index;
  if (!isAfterSpan || tree.tagAt(index - 1).kind !== 'text' || tree.tagAt(index + 1).kind !== 'text') return false;
  return /^\p{Lu}/u.test(tree.textAt(index + 1)) && /[\p{Ll}:]/u.test(tree.textAt(index - 1).slice(-1));
}

function codeSpan(code: string): string {
  const fence = fenceFor(code, 1);
  return code && (fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence);
}

/** Markdown's marks must touch their text, so the spaces just inside an element move outside it. */
function padded(node: Node, markdown: string): string {
  const text = stringValue(node);
  return (/^\s/.test(text) ? ' ' : '') + markdown + (/\s/.test(text.slice(-1)) ? ' ' : '');
}

const isUnread = (node: Node): boolean => LEFT_OUT.has(node.name) || hasAttribute(node, 'hidden');

export function markdownOf(root: Node, resolve: Resolve, skips = isUnread): string {
  return new Converter(resolve, skips).blocksOf(root, true).join('\n\n');
}
