import type { Backend } from '../../../../backend/ports.ts';
import type { Crawl } from '../../../../engine/crawl/crawls.ts';
import type { StoredItem } from '../../../../engine/parts/parts.ts';
import {
  addUse,
  countPage,
  imageFrom,
  isLargeEnough,
  roleOfFile,
  useFrom,
  type ImageFilters,
  type PageCounts,
  type UseSummary,
} from '../../../../features/images/index.ts';
import { streamSections } from '../results/items.ts';
import type { Sections } from '../results/paging.ts';

/** What has been read of a crawl's uses so far. It is JSON. */
export interface UsesRead {
  byPicture: Record<string, UseSummary>;
  pages: PageCounts;
  parts: Record<string, true>;
}

export const noUsesRead = (): UsesRead => ({ byPicture: {}, pages: { byHost: {} }, parts: {} });

/** Marks the sections that give no entries, and only let an answer stop while the uses are being read. */
const OF_USES = 'uses-';

/** Those of the images that pass the filters. A role or a caption is known only once every use has been read. */
export function filtered(
  backend: Backend,
  crawl: Crawl,
  images: Sections<StoredItem>,
  filters: ImageFilters,
  { byPicture, pages, parts }: UsesRead,
): Sections<StoredItem> {
  const { role, captioned, minWidth, minHeight } = filters;
  if (!role && !captioned && !minWidth && !minHeight) return images;
  function matches(item: StoredItem): boolean {
    const image = imageFrom(item);
    const summary = byPicture[image.id] ?? {};
    if (!isLargeEnough(image, filters) || (captioned && !image.caption && !summary.isDescribed)) return false;
    return (!role || role.includes(roleOfFile(image, summary, pages))) && images.matches(item);
  }
  if (!role && !captioned) return { ...images, matches };

  const uses = streamSections(backend, crawl, 'uses');
  async function readUses(part: string): Promise<[]> {
    const read = await uses.read(part);
    // Two answers may be under way at once, and nothing must be counted twice.
    if (parts[part]) return [];
    parts[part] = true;
    for (const use of read.map(useFrom)) {
      countPage(pages, use);
      addUse((byPicture[use.picture] ??= {}), use);
    }
    return [];
  }
  return {
    ...images,
    matches,
    async *sections(from, backwards) {
      const isAtStart = from === undefined || from.startsWith(OF_USES);
      for await (const part of uses.sections(undefined, false)) {
        if (parts[part]) continue;
        // A cursor among the uses could not say where in the images to go on.
        if (isAtStart && OF_USES + part !== from) yield OF_USES + part;
        else await readUses(part);
      }
      yield* images.sections(isAtStart ? undefined : from, backwards);
    },
    read: (section) => (section.startsWith(OF_USES) ? readUses(section.slice(OF_USES.length)) : images.read(section)),
  };
}
