import type { ImageRole } from './html/images/role-names.ts';
import type { CheerioAPI } from 'cheerio/slim';
import type { ContentMetadata } from './html/content/index.ts';
import type { Selection, XPathOptions } from './html/select/types.ts';
import type { Logger } from './logger.ts';
import type { DeliveryOptions, Destination, FormValue, NoCallbacks, RequestOptions } from './request/options.ts';
import type { Rendered } from './request/rendering.ts';
import type { Request } from './request/request.ts';
import type { Settings } from './settings/index.ts';
import type { Store } from './store.ts';

/** What every part of a spider is given. */
export interface SpiderContext<Callbacks = NoCallbacks> {
  readonly args: Readonly<Record<string, string | undefined>>;
  readonly log: Logger;
  readonly store: Store;
  readonly settings: Settings;
  /** Makes one request, or throws if the URL is not a web address. On a page, the URL may be relative. */
  readonly request: (url: string, options?: RequestOptions<Callbacks>) => Request;
}

export interface Link {
  readonly url: string;
  readonly text: string;
  readonly nofollow: boolean;
}

export interface Image {
  /** The largest of the candidates. */
  readonly url: string;
  /** Every size and format that the element offers. */
  readonly candidates: readonly string[];
  /** `meta` is for an image that the page only announces, as with Open Graph or JSON-LD. */
  readonly kind: 'img' | 'background' | 'poster' | 'link' | 'meta';
  /** `content`, or the kind of furniture that it is, as far as this page tells. */
  readonly role: ImageRole;
  readonly alt?: string;
  readonly caption?: string;
}

/** What a page is about, without its menus, sidebars and readers' comments. */
export interface ExtractedContent extends ContentMetadata {
  readonly markdown: string;
  readonly images: Image[];
}

export type DownloadOptions = Omit<DeliveryOptions, 'acceptStatuses' | 'dedupe' | 'render'> & {
  /** Recorded with this page's use of the file. */
  data?: unknown;
};

/** A regular expression is sought in the text. A string must simply occur in it. */
export type Patterns = RegExp | string | readonly (RegExp | string)[];

export interface LinkRules {
  /** Keep only the links whose URL matches one of these. */
  allow?: Patterns;
  /** Drop the links whose URL matches one of these. It wins over `allow`. */
  deny?: Patterns;
  /** Each domain covers its subdomains. */
  allowDomains?: readonly string[];
  denyDomains?: readonly string[];
  /** Keep only the links whose text matches one of these. */
  text?: Patterns;
  /** A CSS selector or a selection: the parts of the page to look in. */
  within?: string | Selection;
  /** Keep the links that are plainly to images, archives and other files. */
  files?: boolean;
}

type OneTarget = string | URL | Selection | { readonly url: string } | undefined;

/** A CSS selector, an address, a selection, a link, or a list of them. */
export type FollowTarget = OneTarget | readonly OneTarget[];

/** What a form's file field is given. */
export interface Upload {
  filename: string;
  /** Text is sent as UTF-8. */
  content: string | Uint8Array;
  /** The default is `application/octet-stream`. */
  type?: string;
}

type Entered = FormValue | Upload;

/** `true` and `false` tick and clear a box, a list picks several, and `null` leaves a field out. */
export type FormValues = Readonly<Record<string, Entered | readonly Entered[] | null | undefined>>;

export type SubmitOptions<Callbacks = NoCallbacks> = DeliveryOptions &
  Destination<Callbacks> & {
    /** A CSS selector for the button to click, or `false` for none. The default is the form's first. */
    click?: string | false;
  };

/** A fetched page. Nothing is decoded or parsed until it is asked for. */
export interface Page<Callbacks = NoCallbacks, Data = unknown> extends SpiderContext<Callbacks> {
  /** Where the page came from, after any redirects. */
  readonly url: string;
  /** The URLs that redirected here, in order. */
  readonly redirects: readonly string[];
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
  readonly text: string;
  readonly encoding: string;
  /** The `data` of the request. */
  readonly data: Data;
  /** Links followed from a seed, which has depth 0. */
  readonly depth: number;
  /** As a browser's `document.title`, and so empty if there is none. */
  readonly title: string;
  /** Cheerio, on a copy of the page that is yours to change. */
  readonly $: CheerioAPI;
  /** Set if a browser ran the page, whose `body` and `text` are then the DOM that it made. */
  readonly rendered: Rendered | undefined;

  css(selector: string): Selection;
  xpath(expression: string, options?: XPathOptions): Selection;
  /** Searches the page's source. */
  re(pattern: RegExp | string): Selection;
  json<Value = unknown>(): Value;
  /** The objects in the page's JSON-LD, or only those of one `@type`. */
  jsonLd(type?: string): Record<string, unknown>[];
  /** The first value of each Open Graph property, without the `og:` in its name. */
  openGraph(): Record<string, string>;
  /** The page's headline, author, date, language, main text and pictures, found with no selector. */
  content(): ExtractedContent;
  /** The page's main content as Markdown. */
  markdown(): string;

  /** The absolute form of an address in this page, if it is a web address. */
  resolve(address: string | undefined): string | undefined;
  links(rules?: LinkRules): Link[];
  /** One request for each distinct web address in the target. */
  follow(target: FollowTarget, options?: RequestOptions<Callbacks>): Request[];
  /** @internal The same for links that no selector of the spider names. */
  followAtLarge(target: FollowTarget, options: RequestOptions<Callbacks>): Request[];
  /** The page's images, wherever a browser or a lazy loader would look, but for those in linked stylesheets. */
  images(): Image[];
  /** One request for each image or other file in the target, which stores it. It may be on any host. */
  download(target: FollowTarget, options?: DownloadOptions): Request[];
  /** The request that a browser would send for this form, once the values were filled in. */
  submit(form: string | Selection, values?: FormValues, options?: SubmitOptions<Callbacks>): Request;
}
