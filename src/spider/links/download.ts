import { groupBy, oncePer } from '../../util/collections.ts';
import { UsageError } from '../../util/errors.ts';
import type { DownloadOptions, FollowTarget, Image } from '../context.ts';
import type { Document } from '../html/document.ts';
import { IMAGE_FILE } from '../html/images/candidates.ts';
import { findImages } from '../html/images/index.ts';
import { IMAGE_ROLES } from '../html/images/role-names.ts';
import { shownAs } from '../html/images/shown-as.ts';
import { tidyWords } from '../html/images/words.ts';
import { Matches, type Selected } from '../html/select/selection.ts';
import { attributeOf, descendantsOf, type Node } from '../html/tree/node.ts';
import { HTML_ELEMENTS } from '../html/tree/tags.ts';
import { pastLimit } from '../html/tree/writer.ts';
import { buildTemplate, requestFrom, type RequestTemplate } from '../request/build.ts';
import { isOversized, type Download, type OptOut, type Request } from '../request/request.ts';
import { optOutsOf } from '../robots/tags.ts';
import type { Settings } from '../settings/index.ts';
import { isPlainlyAFile } from '../url/file-links.ts';
import { eachUsable, isSelector, linksOfTarget, withReferrer } from './follow.ts';
import { ownReferrerPolicy } from './referrer-policy.ts';

/** The callback that stores what was downloaded. */
export const STORE = '@download';
/** The callback of a request that stands for the pictures which a sitemap names for a page. */
export const LISTED_PICTURES = '@listed-pictures';
/** As the protocol allows for one page. */
const MOST_LISTED = 1000;

interface Wanted extends Pick<Download, 'picture' | 'alt' | 'caption' | 'role'> {
  url: string;
  element?: Node;
}

/** What a browser would send along when this page loads something. */
export function assetTemplate(document: Document, { session, proxy }: Request): RequestTemplate {
  return withReferrer(document, { asset: true, ...(session && { session }), ...(proxy && { proxy }) });
}

/** A sitemap does not say whether the page opts out, so with obeyOptOuts only what the page shows is fetched. */
export function listedPictures({ url, acts }: Request, urls: readonly string[], settings: Settings): Request[] {
  if (urls.length === 0 || acts || !settings.downloadImages || settings.obeyOptOuts) return [];
  const data = [...new Set(urls)].slice(0, MOST_LISTED);
  const request = requestFrom(url, { asset: true, callback: LISTED_PICTURES, dedupe: false, priority: -1, data });
  return isOversized(request) ? [] : [request];
}

export function pageOptOuts(document: Document): OptOut[] | undefined {
  const optOuts = optOutsOf(document.response, document.crawler, (...names) => document.metaContents(...names));
  return optOuts.length > 0 ? optOuts : undefined;
}

export function isImageUrl(url: string): boolean {
  return IMAGE_FILE.test(url.split('?', 1)[0]!);
}

export function download(
  document: Document,
  from: Request,
  target: FollowTarget,
  options?: DownloadOptions,
): Request[] {
  const own = buildTemplate(options);
  if (own.callback ?? own.acceptStatuses ?? own.dedupe === false) {
    throw new UsageError(
      'download() takes no callback, acceptStatuses or dedupe. To read a file yourself, follow() it.',
    );
  }
  const template = { ...assetTemplate(document, from), ...own, callback: STORE };
  const optOuts = pageOptOuts(document);
  // These will be skipped, which must not settle the matter for other pages.
  if (optOuts && document.settings.obeyOptOuts) template.dedupe = false;
  const wanted = wantedBy(document, target);
  if (wanted.length > document.settings.maxLinks) throw pastLimit('maxLinks', document.settings);

  const requests = new Map<string, Request>();
  for (const { url, element, ...details } of wanted) {
    const earlier = requests.get(url);
    const referrerPolicy = element && ownReferrerPolicy(element);
    // An image that is both linked and shown may have its words in either place.
    if (earlier) {
      earlier.download = { ...details, ...earlier.download! };
      if (details.role === 'content') earlier.download.role = 'content';
    } else {
      const download: Download = { page: document.response.url, ...details, ...(optOuts && { optOuts }) };
      const standsFor = element && shownAs(document, element);
      if (standsFor) download.shownAs = standsFor;
      requests.set(url, requestFrom(url, { ...template, ...(referrerPolicy && { referrerPolicy }), download }));
    }
  }
  return [...requests.values()];
}

function wantedBy(document: Document, target: unknown): Wanted[] {
  if (Array.isArray(target)) return target.flatMap((one) => wantedBy(document, one));
  if (target instanceof Matches) return wantedIn(document, Matches.of(target));
  // To follow(), a bare word such as "img" is an address.
  const isCss = typeof target === 'string' && (HTML_ELEMENTS.has(target) || isSelector(target));
  if (isCss) return wantedIn(document, document.select(target));
  const image = target as Partial<Image> | undefined;
  const details = { element: document.elements.get(image ?? {}), ...detailsOf(image ?? {}) };
  return linked(document, target).map((one) => ({ ...one, ...details, element: details.element ?? one.element }));
}

function detailsOf({ kind, alt, caption, role }: Partial<Image>): Pick<Wanted, 'picture' | 'alt' | 'caption' | 'role'> {
  [alt, caption] = [tidyWords(alt), tidyWords(caption)];
  const words = { ...(alt && { alt }), ...(caption && { caption }) };
  return { ...(kind && { picture: true }), ...words, ...(role && IMAGE_ROLES.includes(role) && { role }) };
}

function linked(document: Document, target: unknown): Wanted[] {
  const wanted: Wanted[] = [];
  eachUsable(document, linksOfTarget(document, target), (url, element) => {
    wanted.push({ url, element, ...(isImageUrl(url) && { picture: true }) });
  });
  return wanted;
}

const imagesByElement = oncePer((document: Document) =>
  groupBy(findImages(document), (image) => document.elements.get(image)),
);

const imagesAt = (document: Document, element: Node): Image[] => imagesByElement(document).get(element) ?? [];

/** A link stands for its target. Any other element stands for the images, media and links to files at or in it. */
function wantedIn(document: Document, matches: readonly Selected[]): Wanted[] {
  const addressIn = (match: Selected): Wanted[] => linked(document, new Matches([match], document));
  const wantedImagesAt = (element: Node): Wanted[] => wantedBy(document, imagesAt(document, element));
  let searched: Node | undefined;
  return matches.flatMap((match) => {
    if (typeof match === 'string' || match.kind !== 'element' || match.tree !== document.tree || !document.isHtml) {
      return addressIn(match);
    }
    if (/^(a|area|link|i?frame)$/.test(match.name)) {
      return [
        ...addressIn(match),
        ...wantedBy(
          document,
          imagesAt(document, match).filter(({ kind }) => kind === 'link'),
        ),
      ];
    }
    if (searched && match.index >= searched.index && match.end <= searched.end) return [];
    searched = match;
    return [match, ...descendantsOf(match)].flatMap((node) => {
      const isMedia = /^(video|audio|source|embed)$/.test(node.name) && attributeOf(node, 'src');
      const files = isMedia || node.name === 'a' ? addressIn(node) : [];
      return [...wantedImagesAt(node), ...files.filter(({ url }) => isMedia || isPlainlyAFile(url))];
    });
  });
}
