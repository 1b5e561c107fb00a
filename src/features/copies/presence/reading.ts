// What a case's page, once fetched, has to be searched for, and for which finds it can prove anything.
import type { FeatureContext } from '../../../engine/feature.ts';
import { builtInSpider } from '../../../spider/builtin.ts';
import { isHtml } from '../../../spider/content-type.ts';
import type { Page } from '../../../spider/context.ts';
import { challengeIn } from '../../../spider/html/challenge.ts';
import { imagesOf } from '../../../spider/html/images/index.ts';
import { isShell } from '../../../spider/html/needs-javascript.ts';
import { isLoginForm, isParked, isRefusal } from '../../../spider/html/notices.ts';
import { scriptLinksOf } from '../../../spider/html/script-redirect.ts';
import { pageOptOuts } from '../../../spider/links/download.ts';
import { forbidsIndexing, insideOf } from '../../../spider/page.ts';
import type { Request } from '../../../spider/request/request.ts';
import type { Response } from '../../../spider/response.ts';
import type { Settings } from '../../../spider/settings/index.ts';
import { isGate } from '../../../spider/url/gates.ts';
import { imagesToDownload, isOfSeedsAlone, isPdfUrl, linksOf } from '../../images/shown/index.ts';
import { addressesInText, addressKeyOf } from '../snapshots/shows-copy.ts';
import type { CasePage, EarlierUse } from './asking.ts';

export interface CaseReading {
  /** Besides those that `downloadImages` gives. */
  downloads: Request[];
  finds: string[];
}

/** Whether it came with success, but is not what a visitor would see there. */
export function isStandIn({ redirects }: Request, response: Response, settings: Settings): boolean {
  if (response.status !== 200 || !isHtml(response) || response.body.length === 0) return true;
  if (redirects && isGate(response.url)) return true;
  const isNotice = isLoginForm(response) || isRefusal(response, settings) || isParked(response, settings);
  return isNotice || isShell(response) || challengeIn(response) !== undefined;
}

export function readCasePage({ spider, settings }: FeatureContext, page: Page, response: Response): CaseReading {
  const { document, request } = insideOf(page);
  const isOffLimits = forbidsIndexing(page) || (settings.obeyOptOuts && pageOptOuts(document));
  if (isOffLimits || !isHtml(response)) return { downloads: [], finds: [] };

  const isSite = spider === builtInSpider('site');
  const links = linksOf(document);
  const keysOf = (addresses: string[]): Set<string> => new Set(addresses.map(addressKeyOf));
  const [pictures, linked] = [keysOf(imagesOf(insideOf(page).document)), keysOf(links)];
  const named = keysOf(addressesInText(page, withoutComments(page.text)));
  /** The addresses of a copy that the page still has, though not as a picture. */
  const othersOf = ({ addresses }: EarlierUse): string[] =>
    addresses.filter(
      (url) => [linked, named].some((all) => all.has(addressKeyOf(url))) && !pictures.has(addressKeyOf(url)),
    );
  // A spider of the user's may take an address from anywhere, such as a script's data.
  const isUse = (url: string): boolean => !isSite || linked.has(addressKeyOf(url));

  const { shown } = request.data as CasePage;
  const pdfs = isSite && !isOfSeedsAlone(settings) ? links.filter(isPdfUrl) : [];
  const files = page.download([...shown.flatMap(othersOf).filter(isUse), ...pdfs].map((url) => ({ url })));
  const downloads = [
    ...(settings.downloadImages ? [] : page.download(imagesToDownload(page))),
    ...files.map((one): Request => ({ ...one, download: { ...one.download, linked: true } })),
  ];
  if (isStandIn(request, response, settings) || scriptLinksOf(document).length > 0) return { downloads, finds: [] };

  const isRendered = response.rendered?.missed.length === 0;
  const isTelling = (one: EarlierUse): boolean =>
    !one.hidden && (isRendered || !one.wasRendered) && othersOf(one).every(isUse);
  return { downloads, finds: shown.filter(isTelling).map(({ find }) => find) };
}

function withoutComments(html: string): string {
  return html.replaceAll(/<!--[^]*?(?:-->|$)/g, ' ');
}
