// The routes that list a crawl's images and screenshots.
import { Hono } from 'hono';
import { z } from 'zod';
import { readStatistics } from '../../../../engine/crawl/counters.ts';
import { lanesOf, settingsOf, type Crawl } from '../../../../engine/crawl/crawls.ts';
import type { Row } from '../../../../engine/ledger/rows.ts';
import type { StoredItem } from '../../../../engine/parts/parts.ts';
import { imageFrom, useFrom, type ImageRecord, type UseRecord } from '../../../../features/images/index.ts';
import { renderNotesOf, type RenderedFiles } from '../../../../features/render/index.ts';
import { IMAGE_ROLES } from '../../../../spider/html/images/role-names.ts';
import { queryOf } from '../../calls.ts';
import { crawlNamed, type ConsoleContext } from '../../context.ts';
import { reviewer } from '../../roles.ts';
import { fileAddress, previewAddress } from '../results/blobs.ts';
import { streamSections } from '../results/items.ts';
import { PAGE_QUERY, readPage, sectionsAmong, type Paged, type Sections } from '../results/paging.ts';
import { textSearch } from '../results/search.ts';
import { imageSearches } from './search.ts';

/** Addresses that need no token. The first two are JPEGs, and absent for what is not decoded. */
export interface Shown {
  thumbnail?: string | undefined;
  preview?: string | undefined;
  download: string;
}

type Facts = Pick<ImageRecord, 'url' | 'type' | 'bytes' | 'sha256' | 'width' | 'height' | 'rights' | 'optOuts'>;
export type ImageEntry = Facts & Shown & { id: string; fetchedAt: string };
export type UseEntry = Pick<UseRecord, 'page' | 'alt' | 'caption' | 'role'> & { id: string; seenAt: string };
export type ScreenshotEntry = Shown & { id: string; url: string; har?: string | undefined };

const side = z.coerce.number().int().min(0).optional();
const IMAGES_QUERY = PAGE_QUERY.safeExtend({
  distinct: z.stringbool().default(false),
  role: z
    .string()
    .transform((roles) => roles.split(','))
    .pipe(z.array(z.enum(IMAGE_ROLES)))
    .optional(),
  minWidth: side,
  minHeight: side,
  captioned: z.stringbool().optional(),
});

const THUMBNAIL_SIDE = 400;
const PREVIEW_SIDE = 1600;

export function shown(
  context: ConsoleContext,
  key: string,
  { thumbnailKey = key, frame }: { thumbnailKey?: string; frame?: number } = {},
): Shown {
  return {
    thumbnail: previewAddress(context, thumbnailKey, THUMBNAIL_SIDE, frame),
    preview: previewAddress(context, key, PREVIEW_SIDE, frame),
    download: fileAddress(context, key),
  };
}

export function imageRoutes(context: ConsoleContext): Hono {
  const { backend } = context.engine;
  const searching = imageSearches(context);

  /** Only the ledger says which page a screenshot is of, so each of its shards is a section. */
  function screenshotShelf(crawl: Crawl, search: string): Sections<RenderedFiles & { id: string }> {
    const shards = settingsOf(crawl).render ? lanesOf(crawl).map((shard) => String(shard).padStart(6, '0')) : [];
    const matches = textSearch(search);
    return {
      sections: (from, backwards) => sectionsAmong(shards, from, backwards),
      async read(shard) {
        const found = [];
        for await (const rows of backend.ledger.scan<Row>(crawl.id, Number(shard), 'done')) {
          for (const row of rows) {
            const notes = renderNotesOf(row);
            if (notes?.screenshot) found.push({ id: row.id, url: row.request.url, ...notes });
          }
        }
        return found;
      },
      matches: ({ url }) => matches(url),
    };
  }

  return new Hono()
    .get('/crawls/:crawl/pictures', reviewer, async (c) => {
      const query = queryOf(c, IMAGES_QUERY);
      const { role, minWidth, minHeight, captioned } = query;
      const filters = { role, minWidth, minHeight, captioned };
      const crawl = await crawlNamed(context, c.req.param('crawl'));
      const [page, repeats] = await searching(
        crawl,
        query.search,
        filters,
        !(query.after ?? query.before),
        async (images) => {
          const sections = images.sectionsOf(crawl, query.search, filters);
          const matches = (item: StoredItem): boolean =>
            sections.matches(item) && (!query.distinct || images.admits(imageFrom(item)));
          return [
            await readPage(context, { ...sections, matches }, query),
            query.distinct ? images.repeats : 0,
          ] as const;
        },
      );
      const entries = page.entries.map(imageFrom).map((image) => {
        const { id, url, type, bytes, sha256, width, height, rights, optOuts, key, thumbnailKey } = image;
        const facts = { id, url, type, bytes, sha256, width, height, rights, optOuts };
        return {
          ...facts,
          fetchedAt: new Date(image.fetchedAt).toISOString(),
          ...shown(context, key, { thumbnailKey }),
        };
      });
      const isFiltered = Object.values(filters).some(Boolean);
      const total = isFiltered ? undefined : (await readStatistics(backend.records, crawl)).images - repeats;
      return c.json({ ...page, entries, total } satisfies Paged<ImageEntry>);
    })
    .get('/crawls/:crawl/pictures/:id/pages', reviewer, async (c) => {
      const query = queryOf(c, PAGE_QUERY);
      const crawl = await crawlNamed(context, c.req.param('crawl'));
      const ids = c.req.param('id').split(',');
      const starts = ids.map((one) => `{"picture":${JSON.stringify(one)},`);
      const matches = textSearch(query.search);
      const isWanted = (json: string): boolean =>
        starts.some((start) => json.startsWith(start)) && matches((JSON.parse(json) as UseRecord).page);
      const page = await readPage(context, streamSections(backend, crawl, 'uses', isWanted), query);
      const entries = page.entries.map((item) => {
        const { page: url, alt, caption, role, seenAt } = useFrom(item);
        return { id: item.id, page: url, alt, caption, role, seenAt: new Date(seenAt).toISOString() };
      });
      return c.json({ ...page, entries } satisfies Paged<UseEntry>);
    })
    .get('/crawls/:crawl/screenshots', reviewer, async (c) => {
      const query = queryOf(c, PAGE_QUERY);
      const crawl = await crawlNamed(context, c.req.param('crawl'));
      const page = await readPage(context, screenshotShelf(crawl, query.search), query);
      const entries = page.entries.map(({ id, url, screenshot, har }) => {
        return { id, url, ...shown(context, screenshot!), har: har && fileAddress(context, har) };
      });
      return c.json({ ...page, entries } satisfies Paged<ScreenshotEntry>);
    });
}
