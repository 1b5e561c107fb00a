import type { ImageRole } from '../../../spider/html/images/role-names.ts';
import type { OptOut } from '../../../spider/request/request.ts';
import { addUse, roleOfFile, type PageCounts } from '../file-roles.ts';
import type { ImageRecord, UsedImage } from '../records.ts';
import { bestCaptionOf, type RankedCaption } from './captions.ts';

/** One line of a manifest: the same bytes, however many URLs served them. */
export interface ManifestEntry extends Pick<
  ImageRecord,
  'sha256' | 'type' | 'bytes' | 'width' | 'height' | 'phash' | 'cutOff' | 'rights'
> {
  /** Where the bytes are. */
  file: string;
  thumbnail?: string;
  role: ImageRole;
  /** The best of its captions and alt texts. */
  caption?: string;
  /** Of the file, of every response and of every page. */
  optOuts: OptOut[];
  downloads: { url: string; finalUrl: string; fetchedAt: string; headers: object; caption?: string; data?: unknown }[];
  pages: { page: string; url: string; seenAt: string }[];
}

/** An entry, and how its caption compares with those of other files. */
export interface RankedEntry {
  entry: ManifestEntry;
  caption?: RankedCaption;
}

export type Copies = [UsedImage, ...UsedImage[]];

const timeOf = (ms: number): string => new Date(ms).toISOString();

/** Its `file` and `thumbnail` are still the keys of blobs. */
export function entryFor(copies: Copies, pageCounts: PageCounts): RankedEntry {
  const [{ sha256, key, thumbnailKey, type, bytes, width, height, phash, cutOff, rights }] = copies;
  const uses = copies.flatMap((copy) => copy.uses);
  const all = [...copies, ...uses];
  const best = bestCaptionOf(copies);
  const entry: ManifestEntry = {
    sha256,
    file: key,
    thumbnail: thumbnailKey,
    type,
    bytes,
    width,
    height,
    phash,
    cutOff,
    role: roleOfFile(copies[0], uses.reduce(addUse, {}), pageCounts),
    caption: best?.text,
    rights,
    optOuts: [...new Set(all.flatMap((one) => one.optOuts ?? []))],
    downloads: copies.map(({ url, finalUrl, fetchedAt, headers, caption, data }) => ({
      url,
      finalUrl,
      fetchedAt: timeOf(fetchedAt),
      headers,
      caption,
      data,
    })),
    pages: uses.map(({ picture: _id, pageRow: _pageRow, shownAs: _shownAs, page, seenAt, ...use }) => ({
      page,
      ...use,
      seenAt: timeOf(seenAt),
    })),
  };
  return { entry, caption: best };
}
