import type { Backend } from '../../backend/ports.ts';
import type { Crawl } from '../../engine/crawl/crawls.ts';
import { OWN_CALLBACK } from '../../engine/ledger/rows.ts';
import { readItems, type StoredItem } from '../../engine/parts/parts.ts';
import type { ImageRole } from '../../spider/html/images/role-names.ts';
import type { OptOut, ShownAs } from '../../spider/request/request.ts';
import { groupOnDisk } from '../../util/disk-sort.ts';
import { parseExact } from '../../util/json/exact.ts';

/** What the file itself says of its rights, in XMP, IPTC or EXIF. */
export interface Rights {
  copyright?: string;
  creator?: string;
  credit?: string;
  source?: string;
  usageTerms?: string;
  webStatement?: string;
  licensor?: string;
  licensorUrl?: string;
  dataMining?: string;
}

/** Where an image's bytes lie in a pack. */
export interface PackPlace {
  /** The pack's key. */
  pack: string;
  start: number;
  length: number;
}

/** One download, in a crawl's `images` stream. Several may have the same bytes. */
export interface ImageRecord {
  /** As it was asked for. */
  url: string;
  /** After redirects. */
  finalUrl: string;
  sha256: string;
  /** Judged by the bytes. Other files, such as PDFs, have records too. */
  type: string;
  bytes: number;
  /** The blob with the untouched bytes. A packed image has that blob only once something has unpacked it. */
  key: string;
  packed?: PackPlace;
  thumbnailKey?: string;
  /** When upright. These three are there as far as the format and the decoder at hand allow. */
  width?: number;
  height?: number;
  /** 64 bits, in hexadecimal. */
  phash?: string;
  /** The file ends early. A browser shows what there is of it, and so it is stored and matched. */
  cutOff?: true;
  rights?: Rights;
  /** From the response and the file. Those of a page are in its use. */
  optOuts?: OptOut[];
  /** Of the response, without cookies. */
  headers: Record<string, string | undefined>;
  /** For a seed of the `download` spider, whose item this is: where `key` lies, its caption, and its other columns. */
  file?: string;
  caption?: string;
  data?: unknown;
}

/** A page's use of an image, in a crawl's `uses` stream. It is there even if the download came to nothing. */
export interface UseRecord {
  /** The `id` of the download. */
  picture: string;
  /** The image's URL in this page. */
  url: string;
  page: string;
  /** The stylesheet whose rule shows the image in this page. */
  stylesheet?: string;
  /** The frame from another site that shows the image in this page, and that frame's host. */
  frame?: string;
  embeddedFrom?: string;
  /** The page links to `url`, which may turn out to be an image or a PDF. */
  linked?: true;
  /** For a use that is stored with another row than its page's: that row, as `<shard>/<id>`, and the page's time. */
  pageRow?: string;
  seenAt?: number;
  alt?: string;
  caption?: string;
  /** Absent where no element shows it, as for a stylesheet's, and in what earlier releases stored. */
  role?: ImageRole;
  shownAs?: ShownAs;
  optOuts?: OptOut[];
  /** What the spider gave to `page.download()`. */
  data?: unknown;
}

export interface StoredImage extends ImageRecord {
  /** That of its download, which the images of one PDF share. A data: address has one of its own in its record. */
  id: string;
  fetchedAt: number;
}

export interface StoredUse extends UseRecord {
  /** When the page was fetched. */
  seenAt: number;
}

export interface UsedImage extends StoredImage {
  uses: StoredUse[];
}

/** Reads an entry of the `images` stream. */
export function imageFrom({ id, json, fetchedAt }: StoredItem): StoredImage {
  return { id: id.slice(0, id.lastIndexOf('-')), ...(parseExact(json) as unknown as ImageRecord), fetchedAt };
}

/** Reads an entry of the `uses` stream. */
export function useFrom({ json, fetchedAt }: StoredItem): StoredUse {
  return { seenAt: fetchedAt, ...(parseExact(json) as unknown as UseRecord) };
}

/** Each download with every page that uses it. Memory grows with the uses of one image, not with the crawl. */
async function* imagesWithUses(
  backend: Backend,
  crawl: Crawl,
  onUse: (use: StoredUse) => void,
): AsyncIterable<UsedImage> {
  async function* both(): AsyncIterable<StoredImage | StoredUse> {
    for await (const part of readItems(backend, crawl, 'images')) yield* part.map(imageFrom);
    for await (const part of readItems(backend, crawl, 'uses')) {
      const uses = part.map(useFrom);
      uses.forEach(onUse);
      yield* uses;
    }
  }
  for await (const group of groupOnDisk(both(), (entry) => ('id' in entry ? entry.id : entry.picture))) {
    // A page may have told of a use through two rows, as after a crash, or both show a picture and link to it.
    const uses = new Map<unknown, StoredUse>();
    for (const entry of group) {
      if ('id' in entry) continue;
      const key = entry.data === undefined ? entry.page : entry;
      if (entry.role || !uses.get(key)?.role) uses.set(key, entry);
    }
    for (const entry of group) if ('id' in entry) yield { ...entry, uses: [...uses.values()] };
  }
}

/**
 * The same, with the downloads that gave the same bytes together, in the order of their SHA-256. `onUse` has seen every
 * use before the first of them comes.
 */
export function distinctImages(
  backend: Backend,
  crawl: Crawl,
  onUse: (use: StoredUse) => void = () => {},
): AsyncIterable<[UsedImage, ...UsedImage[]]> {
  return groupOnDisk(imagesWithUses(backend, crawl, onUse), (image) => image.sha256);
}

/** Shared by all crawls, so that the same bytes are stored once. */
export const IMAGES_FOLDER = 'images/';
export const THUMBNAILS_FOLDER = 'thumbnails/';

/** The callbacks that find the images in a stylesheet, and in a frame from another site. */
export const READ_FRAME = `${OWN_CALLBACK}frame`;
export const READ_STYLESHEET = `${OWN_CALLBACK}stylesheet`;
