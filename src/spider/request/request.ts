// A request as it is stored. build.ts makes one from the options in options.ts, which a spider writes.
import type { ImageRole } from '../html/images/role-names.ts';
import { stringifyExact } from '../../util/json/exact.ts';
import type { RenderOptions } from './rendering.ts';
import type { SecretText, Text } from './secret.ts';

/** A request as it is stored: plain JSON, with every default left out. */
export interface Request {
  /** Absolute, http or https, as the WHATWG parser writes it, with no fragment but a route to be rendered. */
  url: string;
  /** In capitals. The default is GET. */
  method?: string;
  /** Names are in lower case. */
  headers?: Record<string, Text>;
  body?: string | SecretText | { base64: string };
  /** The name of the callback that gets the page. The default is `parse`. */
  callback?: string;
  /** The name of the error callback that hears of a final failure. */
  onError?: string;
  data?: unknown;
  /** Higher goes first. */
  priority?: number;
  dedupe?: false;
  /** Statuses besides 2xx that reach the callback, and so are neither followed nor retried. */
  acceptStatuses?: number[] | 'all';
  /** The cookie jar, and the proxy held for it. */
  session?: string;
  timeoutMs?: number;
  /** In place of the setting. */
  maxAgeMs?: number;
  /** A proxy for this request alone. */
  proxy?: Text;
  /** Left out, the setting `render` decides. */
  render?: boolean | RenderOptions;
  /** The page that led here. */
  referrer?: string;
  /** @internal That page's referrer policy, if it set one. */
  referrerPolicy?: string;
  /** The URLs that redirected here, in order. */
  redirects?: string[];
  /** @internal Something that a page uses, such as an image. It may be on any host, and counts as neither page nor depth. */
  asset?: true;
  /** @internal An asset that is to be stored. */
  download?: Download;
  /** @internal A sitemap, or the robots.txt that names some. It may be on any host, and the pages it leads to have depth 0. */
  sitemap?: true;
  /** @internal A sitemap or a page that a site need not have. If it cannot be had, that is no failure. */
  optional?: true;
  /** @internal A page that a sitemap or a feed lists. */
  listed?: true;
  /** @internal The latest time at which that page may have changed, by its entry. */
  modifiedAt?: number;
  /** @internal A link that no selector of the spider names. */
  atLarge?: true;
  /** @internal The word that shows that such a link does something. It is never sent. */
  acts?: string;
  /** @internal What a visitor reads on such a link, if it has a query. */
  label?: string;
  /** @internal Such a link is marked nofollow wherever its page has it. */
  nofollow?: true;
  /** @internal A page that is asked for again only if its canonical page does not have this content. */
  mayRepeat?: { url: string; content: number };
  /** @internal The entry of a data spider's list whose detail page this is. */
  entry?: ListEntry;
}

/** A detail page as it was linked, and the entry that it was fetched for. Older state has no keys. */
export interface DetailLink {
  url: string;
  key?: string;
}

export interface ListEntry {
  /** Tells this entry from others that lead to the same page. */
  key: string;
  /** The detail pages that came before this one. */
  via?: DetailLink[];
  /** What the request carries is an item, though an incomplete one, even if its page is never read. */
  hasItem?: true;
}

/** A request not to index an image, or not to mine or train on it. */
export type OptOut = 'noai' | 'noimageai' | 'noimageindex' | 'tdm-reservation' | 'data-mining-prohibited';

/** A picture that stands for another page: it is a `link` to one, or in an `entry` whose heading links to one. */
export type ShownAs = 'link' | 'entry';

/** What a page says of a file that it uses. */
export interface Download {
  /** Absent for a seed. */
  page?: string;
  stylesheet?: string;
  /** @internal The frame from another site that shows it, and that frame's host. */
  frame?: string;
  /** @internal */
  embeddedFrom?: string;
  /** @internal It was followed as a link, so only the images in it are wanted. */
  linked?: true;
  /** @internal The page also links it. This request follows that link, should it give HTML. */
  asPage?: Omit<Request, 'url'>;
  /** Anything but an image is a fault. */
  picture?: true;
  alt?: string;
  caption?: string;
  role?: ImageRole;
  /** @internal */
  shownAs?: ShownAs;
  optOuts?: OptOut[];
}

/** Leaves room for the rest of its ledger row within DynamoDB's 400 kB. */
export const MAX_REQUEST_BYTES = 256_000;

export function isOversized(request: Request): boolean {
  const canBeLarge = request.data !== undefined || request.body || request.headers || request.redirects;
  return Boolean(canBeLarge) && Buffer.byteLength(stringifyExact(request)) > MAX_REQUEST_BYTES;
}
