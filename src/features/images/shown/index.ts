// Says which images a page shows or links to, with no fetch.
import type { RowKey } from '../../../backend/ports.ts';
import { rowKeyOf } from '../../../engine/ledger/rows.ts';
import { isHtml } from '../../../spider/content-type.ts';
import type { Page } from '../../../spider/context.ts';
import type { Document } from '../../../spider/html/document.ts';
import { findInlineImages, imagesOf } from '../../../spider/html/images/index.ts';
import { attributeOf } from '../../../spider/html/tree/node.ts';
import { insideOf } from '../../../spider/page.ts';
import type { Request } from '../../../spider/request/request.ts';
import { decodeInline } from '../inline.ts';
import { KnownContents, unpack, type ContentsSource } from '../subresources/contents.ts';
import { requestSubresources } from '../subresources/index.ts';
import { templateFrom, type FollowUp } from '../subresources/requests.ts';
import { SubresourceSurvey } from '../subresources/survey.ts';
import { embeddedPdfs } from '../wanted.ts';

export { FOLLOW_UP } from '../subresources/requests.ts';
export { imagesToDownload, isOfSeedsAlone, isPdfUrl } from '../wanted.ts';

/** As their uses would have them. Its stylesheets and frames are taken as this crawl read them. */
export async function addressesShownBy(page: Page, source: ContentsSource): Promise<string[]> {
  if (!isHtml(page)) return [];
  const { document } = insideOf(page);
  const survey = new SubresourceSurvey(new KnownContents(source), source.settings);
  for (const followUp of requestSubresources(page)) {
    await survey.add(unpack((followUp.data as FollowUp).packed), templateFrom(followUp, page.url));
  }
  return [
    ...imagesOf(document),
    ...embeddedPdfs(page),
    ...findInlineImages(document).flatMap(({ url }) => decodeInline(url, page.url)?.url ?? []),
    ...survey.images().map(({ url }) => url),
    ...linksOf(document),
  ];
}

export function linksOf(document: Document): string[] {
  return document.select('a[href], area[href]').flatMap((link) => document.resolve(attributeOf(link, 'href')!) ?? []);
}

/**
 * All that a page's follow-up stands for in a crawl: the rows of its stylesheets, its frames and their images, which
 * may have failed or be missing, and the ids of the images that are written into those.
 */
export async function rowsBehind(
  followUp: Request,
  source: ContentsSource,
): Promise<{ rows: RowKey[]; inline: string[] }> {
  const template = templateFrom(followUp, followUp.url);
  const survey = new SubresourceSurvey(new KnownContents(source), source.settings);
  const images = (await survey.add(unpack((followUp.data as FollowUp).packed), template)).images();
  const downloads = images.flatMap(({ id, url }) => (id ? [] : { ...template, url }));
  return {
    rows: [...survey.wanted, ...downloads].map((request) => rowKeyOf(request, source.settings)),
    inline: images.flatMap(({ id }) => id ?? []),
  };
}
