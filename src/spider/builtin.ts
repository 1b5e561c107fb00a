import { isHtml } from './content-type.ts';
import type { Spider } from './definition.ts';
import { metadataOf } from './html/content/index.ts';
import { imagesOf } from './html/images/index.ts';
import { scriptLinksOf } from './html/script-redirect.ts';
import { withColumns } from './items/item.ts';
import { actsByAddress } from './links/actions.ts';
import { listedPictures } from './links/download.ts';
import { embeddedPagesOf } from './links/follow.ts';
import { insideOf } from './page.ts';
import type { AnyCallbacks } from './request/options.ts';
import { isPlainObject } from './shape.ts';
import { sitemapCallbacks } from './sitemaps/requests.ts';
import { requestSitemapsOf } from './sitemaps/seed.ts';
import { defineSpider } from './spider.ts';
import { changedPageOf } from './url/revisions.ts';

const LINKS = 'a, area, frame, iframe, link[rel=next i], link[rel=prev i], link[rel~=alternate i][hreflang]';

/**
 * Every HTML page of each seed's site. A seed's other columns travel as data, and end up in that site's items.
 * Its links to files become checks or downloads, in features/images/links.
 */
const site = defineSpider<AnyCallbacks>({
  name: 'site',
  stayOnSite: true,
  *parse(page) {
    const { url, status, data } = page;
    yield* requestSitemapsOf(page);
    if (status === 204 || status === 205 || !isHtml(page)) return;
    const { document } = insideOf(page);
    const content = page.settings.content && { ...metadataOf(document), markdown: page.markdown() };
    const fields = { url, status, title: page.title, images: imagesOf(document), ...content };
    yield isPlainObject(data) ? withColumns(fields, data) : fields;
    yield* page.followAtLarge([LINKS, ...embeddedPagesOf(document), ...scriptLinksOf(document)], { data });
  },
  callbacks: sitemapCallbacks({
    visit: ({ url, images = [] }, page) =>
      page
        .follow({ url: changedPageOf(url) }, { data: page.data })
        .map((one) => ({ ...one, acts: actsByAddress(one.url) }))
        .flatMap((one) => [one, ...listedPictures(one, images, page.settings)]),
  }),
});

/** Stores its seeds, and its items are their records. The downloads feature takes the place of its `parse`. */
const download = defineSpider({ name: 'download', parse() {} });

export function builtInSpider(name: string): Spider | undefined {
  return [site, download].find((spider) => spider.name === name);
}
