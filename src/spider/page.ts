import type { CheerioAPI } from 'cheerio/slim';
import type {
  ExtractedContent,
  DownloadOptions,
  FollowTarget,
  FormValues,
  Image,
  Link,
  LinkRules,
  Page,
  SpiderContext,
  SubmitOptions,
} from './context.ts';
import { mainContentOf } from './html/content/main.ts';
import { metadataOf } from './html/content/index.ts';
import { Document } from './html/document.ts';
import { jsonLdOf, openGraphOf, parseJson } from './html/extract/structured.ts';
import { submit } from './html/forms/submit.ts';
import { findImages } from './html/images/index.ts';
import { contentImagesOf } from './html/images/of-content.ts';
import { Matches } from './html/select/selection.ts';
import type { Selection, XPathOptions } from './html/select/types.ts';
import { toCheerio } from './html/tree/cheerio.ts';
import { followAtLarge } from './links/at-large.ts';
import { download } from './links/download.ts';
import { extractLinks } from './links/extract.ts';
import { follow, withReferrer } from './links/follow.ts';
import { buildTemplate, checkUrl, requestFrom } from './request/build.ts';
import type { AnyCallbacks, RequestOptions } from './request/options.ts';
import type { Request } from './request/request.ts';
import type { Response } from './response.ts';
import { robotsSay } from './robots/tags.ts';

export interface PageSource {
  response: Response;
  request: Request;
  depth: number;
  context: Omit<SpiderContext, 'request'>;
  /** Sees each request that the page makes, and may refuse it. */
  checked?: (request: Request) => Request;
}

class FetchedPage implements Page<AnyCallbacks> {
  readonly url;
  readonly redirects;
  readonly status;
  readonly headers;
  readonly body;
  readonly rendered;
  readonly data;
  readonly args;
  readonly log;
  readonly store;
  readonly settings;
  readonly #document: Document;
  readonly #request: Request;
  readonly #depth: number;
  readonly #checked: (request: Request) => Request;
  #isDepthRead = false;
  #cheerio: CheerioAPI | undefined;

  constructor({ response, request, depth, context, checked = (made) => made }: PageSource) {
    this.url = response.url;
    this.redirects = request.redirects ?? [];
    this.status = response.status;
    this.headers = response.headers;
    this.body = response.body;
    this.rendered = response.rendered;
    // Sibling requests share their data, and a retry must see it as it was.
    this.data = typeof request.data === 'object' ? structuredClone(request.data) : request.data;
    this.#depth = depth;
    this.args = context.args;
    this.log = context.log;
    this.store = context.store;
    this.settings = context.settings;
    this.#request = request;
    this.#checked = checked;
    this.#document = new Document(response, context.settings, request.headers);
  }

  static insideOf(page: FetchedPage): { document: Document; request: Request } {
    return { document: page.#document, request: page.#request };
  }

  static hasToldDepth(page: object): boolean {
    return (page as FetchedPage).#isDepthRead;
  }

  get depth(): number {
    this.#isDepthRead = true;
    return this.#depth;
  }

  get text(): string {
    return this.#document.text;
  }

  get encoding(): string {
    return this.#document.encoding;
  }

  get title(): string {
    return this.#document.title;
  }

  get $(): CheerioAPI {
    return (this.#cheerio ??= toCheerio(this.#document.tree));
  }

  css(selector: string): Selection {
    return new Matches(this.#document.select(selector), this.#document);
  }

  xpath(expression: string, options?: XPathOptions): Selection {
    return new Matches([this.#document.root], this.#document).xpath(expression, options);
  }

  re(pattern: RegExp | string): Selection {
    return new Matches([this.text], this.#document).re(pattern);
  }

  json<Value = unknown>(): Value {
    return parseJson(this.text, 'The page') as Value;
  }

  jsonLd(type?: string): Record<string, unknown>[] {
    return jsonLdOf(this.#document.root, type);
  }

  openGraph(): Record<string, string> {
    return openGraphOf(this.#document.root);
  }

  content(): ExtractedContent {
    return { ...metadataOf(this.#document), markdown: this.markdown(), images: contentImagesOf(this.#document) };
  }

  markdown(): string {
    return mainContentOf(this.#document).markdown();
  }

  resolve(address: string | undefined): string | undefined {
    return typeof address === 'string' ? this.#document.resolve(address) : undefined;
  }

  links(rules?: LinkRules): Link[] {
    return extractLinks(this.#document, rules);
  }

  readonly request = (url: string, options?: RequestOptions<AnyCallbacks>): Request => {
    const document = this.#document;
    const template = withReferrer(document, buildTemplate(options));
    return this.#checked(requestFrom(checkUrl(url, document.base, document.urlEncoding), template));
  };

  follow(target: FollowTarget, options?: RequestOptions<AnyCallbacks>): Request[] {
    const requests = follow(this.#document, target, buildTemplate(options));
    // They differ only in their addresses.
    if (requests[0]) this.#checked(requests[0]);
    return requests;
  }

  followAtLarge(target: FollowTarget, options: RequestOptions<AnyCallbacks>): Request[] {
    return followAtLarge(this.#document, target, buildTemplate(options));
  }

  images(): Image[] {
    return [...findImages(this.#document)];
  }

  download(target: FollowTarget, options?: DownloadOptions): Request[] {
    return download(this.#document, this.#request, target, options);
  }

  submit(form: string | Selection, values?: FormValues, options?: SubmitOptions<AnyCallbacks>): Request {
    return this.#checked(submit(this.#document, form, values, options));
  }
}

export function createPage(options: PageSource): Page<AnyCallbacks> {
  return new FetchedPage(options);
}

/** What lies behind a page, for Dragline's own features. */
export function insideOf(page: Pick<Page, 'url'>): { document: Document; request: Request } {
  return FetchedPage.insideOf(page as FetchedPage);
}

/** Whether what came of this page may depend on its depth. */
export function hasToldDepth(page: object): boolean {
  return FetchedPage.hasToldDepth(page);
}

/** For a page whose callback read the depth from a copy, in another thread. */
export function noteToldDepth(page: Pick<Page, 'depth'>): number {
  return page.depth;
}

/** Whether the page says `noindex` and the setting `obeyRobotsTags` is on. */
export function forbidsIndexing(page: Pick<Page, 'url'>): boolean {
  return robotsSay(insideOf(page).document, 'noindex');
}
