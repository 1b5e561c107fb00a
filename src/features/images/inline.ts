import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import type { Hooks } from '../../engine/feature.ts';
import { digest } from '../../engine/ledger/rows.ts';
import { isHtml } from '../../spider/content-type.ts';
import type { Document } from '../../spider/html/document.ts';
import { findInlineImages } from '../../spider/html/images/index.ts';
import { pageOptOuts } from '../../spider/links/download.ts';
import { insideOf } from '../../spider/page.ts';
import type { Response } from '../../spider/response.ts';
import { RequestError } from '../../util/errors.ts';
import { isPhotoSized } from './decode.ts';
import type { ImageRecord, UseRecord } from './records.ts';
import { withLines } from './uses.ts';

export type InlineRecord = ImageRecord & { id: string };

/** Stores a response's body. Throws a RequestError if it is at fault, or not wanted. */
export type StoreImage = (response: Response) => Promise<ImageRecord>;

/** The bytes of a data: address, and the address by which they are known in the document at `holder`. */
export function decodeInline(
  address: string,
  holder: string,
): { body: Buffer; sha256: string; url: string } | undefined {
  const start = /^\s*data:[^,]{0,200};\s*base64\s*,/i.exec(address)?.[0];
  if (!start) return undefined;
  const body = Buffer.from(unescape(address.slice(start.length)), 'base64');
  const sha256 = hash('sha256', body, 'hex');
  return { body, sha256, url: `${holder.split('#', 1)[0]}#picture-${sha256.slice(0, 12)}` };
}

/** Stores the images that pages and stylesheets hold as data: addresses. */
export class InlineImages {
  readonly #store: StoreImage;
  /** A logo may be written into every page of a site. */
  readonly #stored = new LRUCache<string, ImageRecord>({ max: 1000 });

  constructor(store: StoreImage) {
    this.#store = store;
  }

  /** Undefined for an icon, a placeholder, and whatever a browser could not show or the settings leave out. */
  async store(address: string, holder: Response): Promise<InlineRecord | undefined> {
    const decoded = decodeInline(address, holder.url);
    if (!decoded) return undefined;
    const { body, sha256, url } = decoded;
    const size = (await import('./store/header.ts')).statedSize(body);
    if (!size || !isPhotoSized(size)) return undefined;

    try {
      const response = { url, status: holder.status, headers: {}, setCookies: [], body };
      const record = this.#stored.get(sha256) ?? (await this.#store(response));
      this.#stored.set(sha256, record);
      return { ...record, id: digest(url), url, finalUrl: url };
    } catch (error) {
      if (error instanceof RequestError) return undefined;
      throw error;
    }
  }
}

/** Stores a page's own, as a side output of the page. */
export function inlineHooks(inline: InlineImages): Hooks {
  const documents = new WeakMap<Buffer, Document>();
  return {
    afterPage(page) {
      if (isHtml(page)) documents.set(page.body, insideOf(page).document);
      return [];
    },
    around: (inner) => ({
      async parse(row, response, signal) {
        const outcome = await inner.parse(row, response, signal);
        const document = documents.get(response.body);
        documents.delete(response.body);
        const found = document ? findInlineImages(document) : [];
        const optOuts = found.length > 0 ? pageOptOuts(document!) : undefined;
        if (found.length === 0 || (optOuts && document!.settings.obeyOptOuts)) return outcome;
        const images = new Map<string, InlineRecord>();
        const uses: UseRecord[] = [];
        for (const { url, alt, caption, role } of found) {
          const image = await inline.store(url, response);
          if (!image || images.has(image.id)) continue;
          images.set(image.id, image);
          uses.push({ picture: image.id, url: image.url, page: response.url, alt, caption, role, optOuts });
        }
        return withLines(outcome, { images: [...images.values()], uses });
      },
    }),
  };
}
