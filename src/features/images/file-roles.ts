// Gives a stored file its role, from what its pages say of it, its real size, and how much of a site shows it.
import type { ImageRole } from '../../spider/html/images/role-names.ts';
import { roleByAddress, roleInStylesheet } from '../../spider/html/images/roles.ts';
import { isCaption } from '../../spider/html/images/words.ts';
import { isPhotoSized } from './decode.ts';
import type { ImageRecord, UseRecord } from './records.ts';

/** On fewer pages than this, one picture may well be the subject of most. */
const FEWEST_PAGES = 8;

/** What the uses of one file come to. It is JSON, and does not grow with their number. */
export interface UseSummary {
  /** How many pages of each host have it as content. */
  contentOn?: Record<string, number>;
  /** Its role in the other pages. */
  furniture?: ImageRole;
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
  byHost: Record<string, number>;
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
  if (role !== 'content') {
    // The same for any order of the pages, and `decoration` says least.
    const roles = [role, summary.furniture ?? role].sort();
    summary.furniture = roles.find((one) => one !== 'decoration') ?? role;
    return summary;
  }
  const [hosts, host] = [(summary.contentOn ??= {}), hostOf(use.page)];
  hosts[host] = (hosts[host] ?? 0) + 1;
  summary[use.shownAs ? 'standsIn' : 'isOwn'] = true;
  if (hasCaption && use.caption !== use.alt) summary.isFigure = true;
  return summary;
}

export function roleOfFile(
  { type, width, height }: Pick<ImageRecord, 'type' | 'width' | 'height'>,
  { contentOn, furniture, standsIn, isOwn, isFigure }: UseSummary,
  { byHost }: PageCounts,
): ImageRole {
  if (!type.startsWith('image/')) return 'content';
  const size = width && height ? { width, height } : undefined;
  if (size && Math.max(size.width, size.height) <= 2) return 'pixel';
  if (!contentOn && furniture) return furniture;
  if (isFigure) return 'content';
  if (/icon/.test(type) || (size && !isPhotoSized(size))) return furniture ?? 'icon';
  // The latest post's picture may be in a listing on every page, but it is that post's own.
  if (!contentOn || (standsIn && isOwn)) return 'content';
  const isEverywhere = ([host, pages]: [string, number]): boolean =>
    pages >= FEWEST_PAGES && pages > 0.75 * (byHost[host] ?? Infinity);
  return Object.entries(contentOn).every(isEverywhere) ? (furniture ?? 'decoration') : 'content';
}
