// Which of a page's images and frames are worth a request.
import type { Image, Page } from '../../spider/context.ts';
import { resolveAll } from '../../spider/html/images/index.ts';
import { isSpeck, isTrackingPixel } from '../../spider/html/images/roles.ts';
import { attributeOf, hasAttribute } from '../../spider/html/tree/node.ts';
import { embeddedPageOf } from '../../spider/links/follow.ts';
import { insideOf } from '../../spider/page.ts';
import type { Settings } from '../../spider/settings/index.ts';
import { isPlainlyAFile } from '../../spider/url/file-links.ts';
import { isOnSite, siteOf } from '../../spider/url/scope.ts';

export function isPdfUrl(url: string): boolean {
  return /^[^?]*\.pdf(\?|$)/i.test(url);
}

export function urlsToDownload(image: Pick<Image, 'url' | 'candidates'>, settings: Settings): readonly string[] {
  return settings.imageCandidates === 'all' ? image.candidates : [image.url];
}

export function imagesToDownload(page: Page): Image[] {
  return page
    .images()
    .filter((image) => !isStatedPixel(page, image))
    .flatMap((image) =>
      urlsToDownload(image, page.settings).map((url) => (url === image.url ? image : { ...image, url })),
    );
}

export function embeddedPdfs(page: Page): string[] {
  const addresses = page.css('embed::attr(src), object::attr(data)').getAll();
  return resolveAll(addresses, (address) => page.resolve(address)).filter(isPdfUrl);
}

/** With this, a crawl is of a list of pages, and nothing that they link or frame is fetched. */
export function isOfSeedsAlone({ maxDepth, sitemaps }: Settings): boolean {
  return maxDepth === 0 && !sitemaps;
}

/** The frames that a crawl of this page's site would not come to as pages. */
export function framesElsewhere(page: Page): string[] {
  if (isOfSeedsAlone(page.settings)) return [];
  const site = siteOf(page.url);
  const urls = insideOf(page).document.withSrcdocs.flatMap((document) => {
    const addresses = document
      .select('frame, iframe, object, embed')
      .filter((frame) => !document.isInert(frame) && !hasAttribute(frame, 'srcdoc') && !isSpeck(frame))
      .flatMap(
        (frame) =>
          (frame.name.endsWith('frame')
            ? (attributeOf(frame, 'data-src') ?? attributeOf(frame, 'src'))
            : embeddedPageOf(frame)) ?? [],
      );
    return resolveAll(addresses, (address) => document.resolve(address));
  });
  return urls.filter((url) => !isOnSite(url, site) && !isPlainlyAFile(url));
}

/** A name such as `blank.gif` gives that role too, but is no reason not to look. */
function isStatedPixel(page: Page, image: Image): boolean {
  return (
    image.role === 'pixel' &&
    image.kind === 'img' &&
    isTrackingPixel(insideOf(page).document.elements.get(image)!, image.url, image.candidates.length)
  );
}
