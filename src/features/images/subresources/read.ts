// Finds what a stylesheet or a frame shows, whichever page it is part of.
import type { Page } from '../../../spider/context.ts';
import { addressesAndUsesInCss } from '../../../spider/html/images/css.ts';
import { choose, findInlineImages, inlineAmong, resolveAll } from '../../../spider/html/images/index.ts';
import { pastLimit } from '../../../spider/html/tree/writer.ts';
import { pageOptOuts } from '../../../spider/links/download.ts';
import { insideOf } from '../../../spider/page.ts';
import { resolveUrl } from '../../../spider/url/resolve.ts';
import { RequestError } from '../../../util/errors.ts';
import { imagesToDownload, urlsToDownload } from '../wanted.ts';
import type { Contents, StyleRule, ShownImage } from './contents.ts';
import { stylesOf } from './requests.ts';

const MAX_SELECTOR_CHARACTERS = 10_000_000;

/** Stores a data: address, if it holds an image that is wanted. */
export type StoreInline = (address: string) => Promise<ShownImage[]>;

export async function readStylesheet(sheet: Page, storeInline: StoreInline): Promise<Contents> {
  const { url, settings } = sheet;
  if (insideOf(sheet).document.isHtml) return {};
  const { declarations, imports } = addressesAndUsesInCss(sheet.text);
  if (declarations.length + imports.length > settings.maxLinks) throw pastLimit('maxLinks', settings);
  if (declarations.reduce((sum, { selector = '' }) => sum + selector.length, 0) > MAX_SELECTOR_CHARACTERS) {
    throw new RequestError('too-large', 'The selectors of its rules for pictures are too long to be kept.');
  }
  const resolve = (address: string): string | undefined => resolveUrl(address, url);

  const rules: StyleRule[] = [];
  for (const declaration of declarations) {
    const images: ShownImage[] = [];
    for (const candidates of declaration.images) {
      const image = choose(candidates, resolve);
      const inline = image ? undefined : inlineAmong(candidates);
      if (image) images.push(...urlsToDownload(image, settings).map((one) => ({ url: one })));
      if (inline) images.push(...(await storeInline(inline)));
    }
    if (images.length + declaration.uses.length > 0) rules.push({ ...declaration, images });
  }
  return { url, rules, imports: resolveAll(imports, resolve) };
}

export async function readFrame(frame: Page, storeInline: StoreInline): Promise<Contents> {
  const { document } = insideOf(frame);
  if (!document.isHtml) return {};
  const images: ShownImage[] = imagesToDownload(frame).map(({ url, alt, caption, role }) => ({
    url,
    alt,
    caption,
    role,
  }));
  for (const { url, alt, caption, role } of findInlineImages(document)) {
    for (const stored of await storeInline(url)) images.push({ ...stored, alt, caption, role });
  }
  return { url: frame.url, images, styles: stylesOf(document), optOuts: pageOptOuts(document) };
}
