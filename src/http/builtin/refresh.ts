import { Document } from '../../spider/html/document.ts';
import { mayRedirectByScript, scriptRedirectOf } from '../../spider/html/script-redirect.ts';
import { attributeOf } from '../../spider/html/tree/node.ts';
import type { Request } from '../../spider/request/request.ts';
import type { Response } from '../../spider/response.ts';
import type { Settings } from '../../spider/settings/index.ts';
import { withoutIdleRoute } from '../../spider/settings/render.ts';
import { resolveWithRoute, withoutUserinfo } from '../../spider/url/resolve.ts';

interface Refresh {
  delayMs: number;
  /** Undefined if it is not http or https. */
  url: string | undefined;
}

const SEARCHED_BYTES = 1_000_000;
/** `http-equiv=refresh` from its rarest letter on, which the bytes are searched for. The second form is in UTF-16. */
const MENTION = /^(?:quiv(?:\s*=\s*["']?refresh|[\s=]{32})|q\0u\0i\0v)/i;
const MENTION_BYTES = 64;
const [LOWER_Q, UPPER_Q, LOWER_V, TO_LOWER] = [0x71, 0x51, 0x76, 0x20];
const LONGEST_GATE_MS = 1000;

/** Where a Refresh header, a meta refresh or a plain script leads, if it is to be followed as a redirect. */
export function refreshTarget(request: Request, response: Response, settings: Settings): string | undefined {
  const wantsPage = settings.followRefresh && !request.asset && request.acceptStatuses !== 'all';
  if (!wantsPage || response.status >= 300) return undefined;
  const refresh = inHeader(response) ?? inMarkup(response, settings) ?? inScript(response, settings);
  if (!refresh?.url || refresh.delayMs > settings.maxRefreshDelayMs) return undefined;

  const { url } = withoutIdleRoute({ ...request, url: refresh.url }, settings);
  // A page that reloads itself, or a ring of them, is content. One that sets a cookie and sends us back is a gate.
  const target = withoutUserinfo(url);
  const hasBeenThere = request.redirects?.includes(target);
  const setsCookie = response.setCookies.length > 0;
  if (target === response.url && request.method === undefined) {
    return setsCookie && !hasBeenThere && refresh.delayMs <= LONGEST_GATE_MS ? url : undefined;
  }
  return hasBeenThere && !setsCookie ? undefined : url;
}

function inHeader({ headers, url }: Response): Refresh | undefined {
  const refresh = headers.refresh === undefined ? undefined : parseRefresh(headers.refresh);
  return refresh && { delayMs: refresh.delayMs, url: resolveWithRoute(refresh.href, url) };
}

/** This runs for every page, so it neither decodes nor parses. */
function mayHoldRefresh({ headers, body }: Response): boolean {
  if (!/html|^$/i.test(headers['content-type'] ?? '')) return false;
  const start = body.subarray(0, SEARCHED_BYTES);
  for (const letter of [LOWER_Q, UPPER_Q]) {
    for (let at = start.indexOf(letter); at >= 0; at = start.indexOf(letter, at + 1)) {
      const mayBe = start[at + 3] === 0 || (start[at + 3]! | TO_LOWER) === LOWER_V;
      if (mayBe && MENTION.test(start.toString('latin1', at, at + MENTION_BYTES))) return true;
    }
  }
  return false;
}

function inMarkup(response: Response, settings: Settings): Refresh | undefined {
  if (!mayHoldRefresh(response)) return undefined;
  const document = new Document({ ...response, body: response.body.subarray(0, SEARCHED_BYTES) }, settings);
  if (!document.isHtml) return undefined;
  const withoutScripts = new Set(document.select('noscript meta'));
  for (const meta of document.select('meta[http-equiv=refresh i]')) {
    const refresh = parseRefresh(attributeOf(meta, 'content') ?? '');
    if (!refresh || withoutScripts.has(meta) || document.isInert(meta)) continue;
    const { delayMs, href } = refresh;
    return { delayMs, url: href ? document.resolve(href, document.baseAt(meta)) : response.url };
  }
  return undefined;
}

function inScript(response: Response, settings: Settings): Refresh | undefined {
  return mayRedirectByScript(response) ? scriptRedirectOf(new Document(response, settings)) : undefined;
}

/** The HTML standard's "shared declarative refresh steps". */
function parseRefresh(content: string): { delayMs: number; href: string } | undefined {
  const delay = /^(?=[\d.])(\d*)(?:\.[\d.]*)?(?:$|(?=[\s;,])\s*[;,]?\s*)/.exec(content.trim());
  if (!delay) return undefined;
  const target = content
    .trim()
    .slice(delay[0].length)
    .replace(/^url\s*=\s*/i, '');
  const [quote] = target;
  const href = quote === '"' || quote === "'" ? target.slice(1).split(quote, 1)[0]! : target;
  return { delayMs: Number(delay[1]) * 1000, href };
}
