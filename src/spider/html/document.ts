// Reads the markup of a response. tree/ parses it and select/ searches it, while extract/, forms/ and images/ serve the
// methods of a page.
import { decodeAs, encodingOf, withoutBom } from '../../util/encoding/index.ts';
import { isHtml, syntaxToParse } from '../content-type.ts';
import type { Text } from '../request/secret.ts';
import type { Response } from '../response.ts';
import { crawlerName } from '../robots/crawler-name.ts';
import type { Settings } from '../settings/index.ts';
import { resolveUrl, resolveWithRoute } from '../url/resolve.ts';
import { selectCss } from './select/css.ts';
import { rootOf, type Source } from './select/selection.ts';
import { attributeOf, elementsNamed, hasAttribute, stringValue, type Node, type Tree } from './tree/node.ts';
import { parseTree } from './tree/parse.ts';
import { detached } from './tree/strings.ts';

/** What a browser reads from the page as a whole. */
interface Landmarks {
  title?: Node;
  base?: Node;
  metas: Node[];
  /** The frames whose markup is in a `srcdoc` attribute. */
  srcdocs: Node[];
  /** Whether each node is inside a template, and so not part of the page until a script puts it there. */
  inert?: Uint8Array;
}

function findLandmarks({ document, size }: Tree): Landmarks {
  const found: Landmarks = { metas: [], srcdocs: [] };
  let foreignUntil = 0;
  let inertUntil = 0;
  for (const node of elementsNamed(document, 'template', 'svg', 'math', 'title', 'base', 'meta', 'iframe')) {
    const { name, index, end } = node;
    if (index < inertUntil) continue;
    if (name === 'template' && !hasAttribute(node, 'shadowrootmode')) {
      (found.inert ??= new Uint8Array(size)).fill(1, index + 1, (inertUntil = end));
    } else if (index < foreignUntil) continue;
    else if (name === 'svg' || name === 'math') foreignUntil = end;
    else if (name === 'title') found.title ??= node;
    else if (name === 'base' && hasAttribute(node, 'href')) found.base ??= node;
    else if (name === 'meta') found.metas.push(node);
    else if (name === 'iframe' && hasAttribute(node, 'srcdoc')) found.srcdocs.push(node);
  }
  return found;
}

/** Each level is parsed anew, and may be nearly as long as the page. */
const MAX_SRCDOC_NESTING = 3;

/** A response as text and as a tree, each made when first needed. */
export class Document implements Source {
  readonly response: Response;
  readonly settings: Settings;
  /** The element behind each link and image that the page gave out. */
  readonly elements = new Map<object, Node>();
  readonly #requestHeaders: Record<string, Text> | undefined;
  #encoding: string | undefined;
  #text: string | undefined;
  #tree: Tree | undefined;
  #root: Node | undefined;
  #landmarks: Landmarks | undefined;
  #base: string | undefined;
  #isHtml: boolean | undefined;
  #srcdocs: Map<Node, Document> | undefined;
  #nesting = 0;

  constructor(response: Response, settings: Settings, requestHeaders?: Record<string, Text>) {
    this.response = response;
    this.settings = settings;
    this.#requestHeaders = requestHeaders;
  }

  /** The name by which the page's rules for robots know whoever asked for it. */
  get crawler(): string {
    return crawlerName(this.settings, this.#requestHeaders);
  }

  get encoding(): string {
    return (this.#encoding ??= encodingOf(this.response.body, this.response.headers['content-type']));
  }

  get text(): string {
    return (this.#text ??= decodeAs(this.response.body, this.encoding));
  }

  /** A feed that is served as HTML does not count, so that following its entries builds no tree. */
  get isHtml(): boolean {
    return (this.#isHtml ??= isHtml(this.response) && syntaxToParse(this.response) !== 'xml');
  }

  get tree(): Tree {
    if (this.#tree) return this.#tree;
    const source = this.encoding === 'utf-8' ? withoutBom(this.response.body) : this.text;
    return (this.#tree = parseTree(source, syntaxToParse(this.response), this.settings));
  }

  get root(): Node {
    return (this.#root ??= rootOf(this.tree));
  }

  get title(): string {
    const { title } = this.#found;
    return detached((title ? stringValue(title) : '').replaceAll(/[ \t\n\f\r]+/g, ' ').replace(/^ | $/g, ''));
  }

  /** What relative addresses are resolved against. */
  get base(): string {
    if (this.#base === undefined) {
      const { url } = this.response;
      const element = this.isHtml ? this.#found.base : undefined;
      const href = element && attributeOf(element, 'href')!;
      const base = href && URL.parse(this.resolve(href, url) ?? href, url);
      this.#base = base && base.protocol !== 'data:' && base.protocol !== 'javascript:' ? base.href : url;
    }
    return this.#base;
  }

  /** This document, and those that it shows in `srcdoc` frames. */
  get withSrcdocs(): readonly Document[] {
    return [this, ...[...this.srcdocs.values()].flatMap((inner) => inner.withSrcdocs)];
  }

  /** The document of each of its own frames that has a `srcdoc`. */
  get srcdocs(): ReadonlyMap<Node, Document> {
    const frames = this.isHtml && this.#nesting < MAX_SRCDOC_NESTING ? this.#found.srcdocs : [];
    return (this.#srcdocs ??= new Map(frames.map((frame) => [frame, this.#srcdocOf(frame)])));
  }

  /** The base for what a browser does as soon as it meets an element, before it has seen the rest of the page. */
  baseAt(element: Node): string {
    return (this.#found.base?.index ?? 0) < element.index ? this.base : this.response.url;
  }

  /** The encoding in which queries are sent. */
  get urlEncoding(): string | undefined {
    return this.isHtml ? this.encoding : undefined;
  }

  resolve(address: string, base = this.base): string | undefined {
    const { render } = this.settings;
    // Under `auto`, a page that needed no browser has no routes, whatever its fragments look like.
    const hasRoutes = render === 'auto' ? this.response.rendered : render;
    return (hasRoutes ? resolveWithRoute : resolveUrl)(address, base, this.urlEncoding);
  }

  select(selector: string): Node[] {
    return selectCss(this.root, selector);
  }

  /** The content of each meta element that has one of these names, given in lower case. */
  metaContents(...names: string[]): string[] {
    if (!this.isHtml) return [];
    return this.#found.metas
      .filter((meta) => names.includes(attributeOf(meta, 'name')?.trim().toLowerCase() ?? ''))
      .map((meta) => attributeOf(meta, 'content') ?? '');
  }

  isInert(node: Node): boolean {
    return this.#found.inert?.[node.index] === 1 && node.tree === this.tree;
  }

  parseFragment(html: string): Tree {
    return parseTree(html, 'html', this.settings);
  }

  #srcdocOf(frame: Node): Document {
    const headers = { 'content-type': 'text/html; charset=utf-8' };
    const body = Buffer.from(attributeOf(frame, 'srcdoc')!);
    const inner = new Document({ ...this.response, headers, body }, this.settings, this.#requestHeaders);
    inner.#nesting = this.#nesting + 1;
    if (!inner.#found.base) inner.#base = this.base;
    return inner;
  }

  get #found(): Landmarks {
    return (this.#landmarks ??= findLandmarks(this.tree));
  }
}
