import { attributeOf, childrenOf, descendantsOf, hasAttribute, type Node, stringValue, walk } from '../tree/node.ts';
import { HEADINGS, SEPARATING, UNSEEN } from '../tree/tags.ts';
import { collapseSpace, readableTextOf } from '../tree/write-out.ts';
import { gridOf, mapCells } from './table.ts';

type Resolve = (address: string) => string | undefined;

/** Lists, quotations and emphasis inside one another beyond this are given as plain content. */
const MAX_DEPTH = 16;
const LEFT_OUT = new Set([...UNSEEN, 'head', 'svg', 'button', 'select', 'textarea']);
const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', s: '~~', del: '~~' }));
const CODE = new Set(['code', 'kbd', 'samp', 'tt']);

/** Text from the page must not turn into markup. */
function escape(text: string): string {
  return text
    .replaceAll(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/^( ?)(?:(\d+)(?=[.)](?: |$))|(?=[#>]|[-+=]+(?: |$)))/, '$1$2\\');
}

function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function codeBlock(pre: Node): string {
  const lines = descendantsOf(pre).map((node) => (node.kind === 'text' ? node.value : node.name === 'br' ? '\n' : ''));
  const code = lines.join('').replace(/^\n+/, '').trimEnd();
  const classes = [pre, ...childrenOf(pre)].map((node) => attributeOf(node, 'class')).join(' ');
  const fence = fenceFor(code, 3);
  return code && `${fence}${/\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? ''}\n${code}\n${fence}`;
}

/** Collects blocks, each of which is finished Markdown. */
class Blocks {
  readonly #blocks: string[] = [];
  #line = '';

  inline(text: string): void {
    this.#line += text;
  }

  block(text = ''): void {
    const lines = this.#line.split('\n').map((line) => line.replaceAll(/ {2,}/g, ' ').trim());
    const paragraph = lines.filter(Boolean).join('  \n');
    this.#line = '';
    this.#blocks.push(...[paragraph, text].filter(Boolean));
  }

  finish(): string[] {
    this.block();
    return this.#blocks;
  }
}

class Converter {
  readonly #resolve: Resolve;
  readonly #skips: (node: Node) => boolean;
  #depth = 0;
  #nextBlockAt = 0;

  constructor(resolve: Resolve, skips: (node: Node) => boolean) {
    this.#resolve = resolve;
    this.#skips = skips;
  }

  /** The blocks of what is inside an element, or with `whole`, of the element itself. */
  blocksOf(root: Node, whole = false): string[] {
    const out = new Blocks();
    this.#depth++;
    walk(root, {
      enter: (node) => {
        if (node.kind === 'text' || node.kind === 'attribute') out.inline(escape(node.value.replaceAll(/\s+/g, ' ')));
        if (node.kind !== 'element' || (node === root && !whole)) return true;
        if (node !== root && this.#isLeftOut(node)) return false;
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

  #isLeftOut(node: Node): boolean {
    return LEFT_OUT.has(node.name) || hasAttribute(node, 'hidden') || this.#skips(node);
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
    else if (name === 'pre') out.block(codeBlock(node));
    else if (name === 'hr') out.block('---');
    else if (name === 'br') out.inline('\n');
    else if (name === 'ul' || name === 'ol') out.block(this.#list(node));
    else if (name === 'blockquote') out.block(this.#quotation(node));
    else if (name === 'table' && !isForLayout(node)) this.#table(node, out);
    else if (name === 'img') out.inline(this.#image(node));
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
      const blocks = this.#isLeftOut(item) ? [] : this.blocksOf(item, true);
      if (blocks.length === 0) return [];
      const content = blocks.map((block, at) => (at === 0 || /^(-|1\.) /.test(block) ? '' : '\n') + block).join('\n');
      const marker = list.name === 'ol' ? `${number++}. ` : '- ';
      return marker + content.replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
    });
    return items.join('\n');
  }

  #table(table: Node, out: Blocks): void {
    for (const caption of childrenOf(table)) if (caption.name === 'caption') out.block(this.#lineOf(caption));
    const [head, ...rows] = mapCells(gridOf(table), (cell) => this.#lineOf(cell).replaceAll('|', '\\|'));
    if (head) out.block([head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
  }
}

function isForLayout({ tree, index, end }: Node): boolean {
  for (let at = index + 1; at < end; at++)
    if (tree.tagAt(at).name === 'table' || HEADINGS.has(tree.tagAt(at).name)) return true;
  return false;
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

export function markdownOf(root: Node, resolve: Resolve, skips: (node: Node) => boolean = () => false): string {
  return new Converter(resolve, skips).blocksOf(root, true).join('\n\n');
}
