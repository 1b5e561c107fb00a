// Gives a stored file its role, from what its pages say of it, its real size, and how much of a site shows it.
import type { ImageRole } from '../../spider/html/images/role-names.ts';
import { roleByAddress, roleInStylesheet } from '../../spider/html/images/roles.ts';
import { isCaption } from '../../spider/html/images/words.ts';
import { isPhotoSized } from './decode.ts';
import type { ImageRecord, UseRecord } from './records.ts';

/** On fewer pages than this, one picture may well be the subject of most. */
const FEWEST_PAGES = 8;
/** In pixels. Most advertisements and thumbnails are smaller than this. */
const PHOTO = { long: 400, short: 250 };
/** Few icons or logos are as long as this. */
const LARGE_SIDE = 600;
const PHOTO_TYPE = /^image\/(jpeg|webp|avif|hei[cf])/;
/** A drawing as a PNG takes far fewer. */
const PHOTO_BYTES_A_PIXEL = 0.75;

type FileFacts = Pick<ImageRecord, 'type' | 'width' | 'height'> & Partial<Pick<ImageRecord, 'bytes'>>;
type ByHost = Record<string, number>;

/** What the uses of one file come to. It is JSON, and does not grow with their number. */
export interface UseSummary {
  /** How many pages of each host have it as content. */
  contentOn?: ByHost;
  /** Its role in the other pages, and how many those are. */
  furniture?: ImageRole;
  furnitureOn?: ByHost;
  /** As content it stands for another page, as in a listing, or it is a page's own. */
  standsIn?: true;
  isOwn?: true;
  /** A page has it as content with a caption. */
  isFigure?: true;
  /** A page has a caption or an alt text that says something. */
  isDescribed?: true;
}

/** How many pages of each host have pictures. It is JSON. */
export interface PageCounts {
  byHost: ByHost;
  lastPage?: string;
}

/** With its slashes, so that no host is named like a property that every object has. */
const hostOf = (page: string): string => /\/\/[^/]*/.exec(page)?.[0] ?? '';

/** A page's own uses lie together in their stream. */
export function countPage(counts: PageCounts, { page, pageRow }: UseRecord): void {
  if (pageRow || page === counts.lastPage) return;
  counts.lastPage = page;
  const host = hostOf(page);
  counts.byHost[host] = (counts.byHost[host] ?? 0) + 1;
}

export function roleOfUse({ role, url, stylesheet }: Pick<UseRecord, 'role' | 'url' | 'stylesheet'>): ImageRole {
  return role ?? (stylesheet ? roleInStylesheet(url) : (roleByAddress(url) ?? 'content'));
}

export function addUse(summary: UseSummary, use: UseRecord): UseSummary {
  const role = roleOfUse(use);
  const [hasCaption, hasAlt] = [use.caption, use.alt].map((words) => words && isCaption(words, use.url));
  if (hasCaption || hasAlt) summary.isDescribed = true;
  const [hosts, host] = [(summary[role === 'content' ? 'contentOn' : 'furnitureOn'] ??= {}), hostOf(use.page)];
  hosts[host] = (hosts[host] ?? 0) + 1;
  if (role !== 'content') {
    // The same for any order of the pages, and `decoration` says least.
    const roles = [role, summary.furniture ?? role].sort();
    summary.furniture = roles.find((one) => one !== 'decoration') ?? role;
    return summary;
  }
  summary[use.shownAs ? 'standsIn' : 'isOwn'] = true;
  if (hasCaption && use.caption !== use.alt) summary.isFigure = true;
  return summary;
}

export function roleOfFile(
  file: FileFacts,
  { contentOn, furniture, furnitureOn = {}, standsIn, isOwn, isFigure }: UseSummary,
  { byHost }: PageCounts,
): ImageRole {
  const { type, width, height } = file;
  if (!type.startsWith('image/')) return 'content';
  const size = width && height ? { width, height } : undefined;
  if (size && Math.max(size.width, size.height) <= 2) return 'pixel';
  if (!contentOn && furniture) return isMistaken(file, furniture, furnitureOn, byHost) ? 'content' : furniture;
  if (isFigure) return 'content';
  if (/icon/.test(type) || (size && !isPhotoSized(size))) return furniture ?? 'icon';
  // The latest post's picture may be in a listing on every page, but it is that post's own.
  if (!contentOn || (standsIn && isOwn)) return 'content';
  return isEverywhere(contentOn, byHost) ? (furniture ?? 'decoration') : 'content';
}

function isEverywhere(shownOn: ByHost, all: ByHost): boolean {
  return Object.entries(shownOn).every(
    ([host, pages]) => pages >= FEWEST_PAGES && pages > 0.75 * (all[host] ?? Infinity),
  );
}

/** A name or a place in the page may mislead, and a picture that is taken for furniture is left out of exports. */
function isMistaken(file: FileFacts, role: ImageRole, shownOn: ByHost, all: ByHost): boolean {
  const { type, bytes = 0, width = 0, height = 0 } = file;
  const [long, short] = [Math.max(width, height), Math.min(width, height)];
  if (long < PHOTO.long || short < PHOTO.short || isEverywhere(shownOn, all)) return false;
  const isPhoto = PHOTO_TYPE.test(type) || (type === 'image/png' && bytes >= PHOTO_BYTES_A_PIXEL * width * height);
  if (role === 'decoration') return isPhoto;
  if (long < LARGE_SIDE) return false;
  // The other kinds are mostly square or long, and a site's own are on most of its pages.
  const isShapedLikePhoto = long > 1.1 * short && long < 1.85 * short;
  if (role === 'icon' || role === 'pixel') return isPhoto || (isShapedLikePhoto && type !== 'image/svg+xml');
  return isPhoto && isShapedLikePhoto && Object.entries(shownOn).some(([host, pages]) => pages <= (all[host] ?? 0) / 2);
}
