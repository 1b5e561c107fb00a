// Knows by their words the pages that come with success in place of a site's own.
import type { Response } from '../response.ts';
import type { Settings } from '../settings/index.ts';
import { mainContentOf } from './content/main.ts';
import { Document } from './document.ts';
import { readSparsePage } from './sparse-page.ts';
import { collapseSpace, markupOf, readableTextOf } from './tree/write-out.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const PARKED = anyOf(
  /\b(?:domain(?: name)?|[\w-]+\.[a-z]{2,})(?: [\w.-]+)? (?:is|may be|might be) (?:now |available )?(?:for (?:sale|purchase)|parked)/,
  /\bdomain(?: name)? (?:for sale|parking)\b|\bparked (?:domain|free)\b|\b(?:buy|purchase|get|bid on) this domain\b/,
  /\bthis domain(?: name)?(?: [\w.-]+)? (?:has|is) (?:just |been |recently )*(?:expired|registered|available)/,
  /\b(?:this|the) (?:web ?site|site|blog|shop|store|account) (?:has been|was|is) (?:suspended|deleted|closed|no longer available)/,
  /\bdomain (?:\S+ )?(?:steht zum verkauf|kaufen)|\b(?:domaine|dominio|domínio|domein(?:naam)?) (?:\S+ ){0,2}(?:à vendre|en vente|en venta|in vendita|à venda|te koop)/,
);

const PLATFORM = anyOf(
  /\b(?:create|build|start|make|launch|host) (?:a|an|your) (?:[\w-]+,? ){0,3}(?:web ?site|site|blog|store|shop|portfolio)\b/,
  /\b(?:web ?site|site|store|shop) builder\b|\b(?:web|website|blog) hosting\b|\b(?:blogging|e-?commerce|publishing) platform\b/,
  /\blog ?in or sign ?up\b|\bsign ?up or log ?in\b/,
);

/** The whole of a title or a heading, or of one of its parts. */
const REFUSAL_HEADLINE = new RegExp(
  String.raw`(?:^|[|:–—·-] )(?:error:? )?(?:(?:40[13]|429|451|503)\W{0,3})?(?:${
    anyOf(
      /(?:access|permission|request) (?:is |was )?(?:denied|forbidden|blocked|rejected|restricted|refused)/,
      /forbidden|blocked|unauthori[sz]ed|not authori[sz]ed|too many requests|rate limit(?:ed| exceeded)/,
      /(?:service|site) (?:temporarily )?unavailable|(?:site )?(?:under|down for) maintenance|maintenance mode/,
      /zugriff verweigert|accès (?:refusé|interdit)|acceso denegado|accesso negato|acesso negado|toegang geweigerd|доступ запрещ[её]н/,
    ).source
  })(?:[.!]?$|[.!:]| [|–—·-] )`,
  'i',
);

const REFUSAL_SENTENCE = anyOf(
  /\b(?:you|your (?:ip(?: address)?|request|access|browser|connection))(?: [\d.:a-f]+)? (?:have|has|are|is|was|were) (?:been )?(?:temporarily )?(?:blocked|banned|denied|rejected|rate.limited)/,
  /\byou (?:do not|don\S{1,7}t) have (?:permission|access) to\b|\byou are not (?:allowed|authori[sz]ed|permitted) to (?:access|view|see)/,
  /\baccess (?:to this \w+ |from your \w+ )?(?:is|has been|was) (?:denied|blocked|restricted)|\brequested url was rejected/,
  /\b(?:not available|unavailable) (?:in|from) your (?:country|region|location)/,
  /\b(?:bots|robots|crawlers|automated (?:access|requests|traffic)) (?:is|are) not (?:allowed|permitted|welcome)/,
  /\btoo many requests from\b|\bunusual traffic from\b|\bverify (?:that )?you are (?:a )?human|\bchecking your browser\b/,
  /\b(?:down|unavailable|closed) for (?:scheduled )?maintenance/,
);

const LOGIN_HEADLINE = /\b(?:log ?[io]n|sign ?in|password|members only|anmeld|connexion)/i;
const PASSWORD_FIELD = /<input\b[^<>]{0,500}\btype=["']?password/i;
const PHOTO = /<img\b(?![^<>]{0,500}(?:logo|icon|\.svg))/gi;
const LONGEST_NOTICE = 600;
/** A larger page with no text has its content in scripts or `noscript`, and may hide a form for password managers. */
const BARE_BYTES = 10_000;

/** Whether it says that its domain is for sale, or that the site is no more. */
export function isParked(response: Response, settings: Settings): boolean {
  const text = readSparsePage(response)?.text ?? '';
  return [fromUtf8(text), ...headlinesOf(response, settings)].some((words) => PARKED.test(words));
}

/** Whether it is there to win customers for a service that hosts sites. */
export function advertisesPlatform(response: Response, settings: Settings): boolean {
  return headlinesOf(response, settings).some((words) => PLATFORM.test(words));
}

/** Whether it asks for a password, and shows little else. */
export function isLoginForm(response: Response): boolean {
  const page = readSparsePage(response);
  if (!page || !PASSWORD_FIELD.test(page.source)) return false;
  // Any page may have a box for logging in beside its own content.
  const isTitled = ['<title', '<h1'].some((tag) => LOGIN_HEADLINE.test(textAfter(response.body, tag)));
  const isBare = page.text.length <= LONGEST_NOTICE / 4 && page.source.length <= BARE_BYTES;
  return isTitled || (isBare && photosIn(page.source) === 0);
}

/** Whether it turns the visitor away. This is asked of every page, so only one with such a headline is parsed. */
export function isRefusal(response: Response, settings: Settings): boolean {
  const { body, headers } = response;
  const page = readSparsePage(response);
  if (!page && body.length <= LONGEST_NOTICE) {
    const text = headers['content-type']?.startsWith('text/plain') ? body.toString().trim() : '';
    return REFUSAL_HEADLINE.test(text) || REFUSAL_SENTENCE.test(text);
  }
  const text = page ? fromUtf8(page.text).trim() : '';
  if (page && REFUSAL_SENTENCE.test(text)) return photosIn(page.source) <= 1;
  const headlines = [text.slice(0, 40), textAfter(body, '<title'), textAfter(body, '<h1')];
  if (!headlines.some((words) => REFUSAL_HEADLINE.test(words))) return false;
  // A story or a photograph may have such a title too.
  if (page) return photosIn(page.source) === 0 && text.length <= LONGEST_NOTICE / 2;
  const document = new Document(response, settings);
  const content = mainContentOf(document);
  const pictures = document.select('img').filter((picture) => content.has(picture));
  const words = content.markdown().replaceAll(/\]\(\S*\)/g, '');
  return words.length <= LONGEST_NOTICE && photosIn(pictures.map(markupOf).join('')) === 0;
}

/** What a page says that it is. */
function headlinesOf(response: Response, settings: Settings): string[] {
  const document = new Document(response, settings);
  if (!document.isHtml) return [];
  const headings = document.select('h1').slice(0, 2).map(readableTextOf);
  return [document.title, ...headings, ...document.metaContents('description')].map((words) =>
    collapseSpace(words.slice(0, LONGEST_NOTICE)),
  );
}

/** The text that follows the first such tag. */
function textAfter(body: Buffer, tag: string): string {
  const at = body.indexOf(tag);
  return at < 0 ? '' : (/>\s*([^<\s][^<]*)/.exec(body.toString('utf8', at, at + 300))?.[1]?.trim() ?? '');
}

const photosIn = (source: string): number => source.match(PHOTO)?.length ?? 0;
const fromUtf8 = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
