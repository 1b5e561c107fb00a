// The headline is the heading that agrees best with the page's titles. Without one, it is a title less the site's name.
import type { Document } from '../document.ts';
import { attributeOf, childrenOf, hasAttribute, walk, type Node } from '../tree/node.ts';
import { SEPARATING, UNSEEN } from '../tree/tags.ts';
import { collapseSpace } from '../tree/write-out.ts';
import { mainContentOf } from './main.ts';
import { MAX_LENGTH, type Statements } from './statements.ts';

export interface Headline {
  text: string;
  /** The heading that shows it. */
  node?: Node;
}

const MAX_HEADINGS = 40;
const MAX_HEADING_NODES = 300;
const SEPARATOR = /( [-|–—·•»«›/~]+ | :: | ?[|｜] ?| (?=\[[^[\]]+\]$))/;
const SITE_HEADING = /logo|site-?_?(title|name)|brand(ing)?\b|blog-?(title|name)/i;
const HOME = /^((https?:)?\/\/[^/]+\/?|\/)(index\.\w+)?$/;
const AROUND = /modal|popup|dialog|cookie|consent|drawer|newsletter/i;

export const lettersOf = (text: string): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, '');
const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];

export function headlineOf(
  document: Document,
  statements: Statements,
  isSiteName: (text: string) => boolean,
): Headline | undefined {
  const stated = [
    ...statements.texts(statements.works, 'headline').slice(0, 2),
    ...['citation_title', 'og:title', 'twitter:title', 'dc.title'].flatMap((name) => statements.meta(name).slice(0, 1)),
    document.title.slice(0, MAX_LENGTH),
  ].filter(Boolean);
  const titles = stated.filter((title) => !isSiteName(title)).map((title) => withoutSiteName(title, isSiteName));
  const wanted = [...new Set(titles)].map(wordsOf);
  const parts = document.title
    .slice(0, MAX_LENGTH)
    .split(/ [-|–—·•»«›/~]+ |:+ |[|｜]/)
    .map(lettersOf);
  const main = mainContentOf(document);

  function scoreOf(node: Node, text: string): number {
    const words = wordsOf(text);
    if (words.length === 0 || isSiteName(text)) return 0;
    const part = parts.indexOf(lettersOf(text));
    // The first part of a title is more often the page's own than the last, and a long part than a short one.
    const asPart = part < 0 ? 0 : 0.5 + (part === 0 ? 0.1 : 0) + (0.4 * parts[part]!.length) / parts.join('').length;
    const likeness = Math.max(asPart, ...wanted.map((title) => overlap(words, title)));
    if (node.name !== 'h1') return likeness >= 0.7 && (likeness >= 0.8 || part >= 0) ? likeness + 0.1 : 0;
    if (likeness < 0.95 && isAround(node)) return 0;
    return 0.2 + likeness + (main.has(node) ? 0.09 : 0);
  }

  let best: (Headline & { score: number }) | undefined;
  const { headings } = statements;
  const first = headings.filter(({ name }) => name === 'h1').slice(0, MAX_HEADINGS);
  for (const node of [...first, ...headings.filter(({ name }) => name !== 'h1').slice(0, MAX_HEADINGS)]) {
    if (best && best.score >= 1 && node.name !== 'h1') break;
    const text = textOf(node);
    const score = scoreOf(node, text);
    // Of two that are about as good, the first is the page's own.
    if (score > (best?.score ?? 0) + 0.1) best = { text, node, score };
  }
  const text = titles[0] ?? stated[0];
  return best ?? (text ? { text } : undefined);
}

export function siteNameTest({ response }: Document, statements: Statements): (text: string) => boolean {
  const own = statements.meta('og:url')[0] ?? '';
  const hosts = [response.url, own].flatMap((url) => URL.parse(url)?.hostname.replace(/^www\./, '') ?? []);
  const names = [...statements.siteNames, ...hosts, ...hosts.map((host) => host.split('.').at(-2) ?? '')];
  const known = new Set(names.map(lettersOf).filter(Boolean));
  return (text) => known.has(lettersOf(text));
}

function withoutSiteName(title: string, isSiteName: (text: string) => boolean): string {
  // The separators are at the odd places.
  const parts = title.split(SEPARATOR);
  if (parts.length < 3) return title;
  const site = parts.findIndex(
    (_, at) => at % 2 === 0 && (isSiteName(parts[at]!) || isSiteName(parts.slice(at).join(''))),
  );
  if (site >= 0) return (site === 0 ? parts.slice(2) : parts.slice(0, site - 1)).join('');
  const rest = parts.slice(0, -2).join('');
  const last = parts.at(-1)!;
  return last.length < rest.length || wordsOf(last).length <= 3 ? rest : title;
}

/** From 0 to 1, the share of their words that two texts have in common. */
function overlap(some: string[], others: string[]): number {
  const [a, b] = [new Set(some), new Set(others)];
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
}

/** The site's own heading, or that of a menu or a dialog. */
function isAround(heading: Node): boolean {
  const links = [heading.parent!, ...childrenOf(heading)].filter(({ name }) => name === 'a');
  if (links.some((link) => HOME.test(attributeOf(link, 'href') ?? ''))) return true;
  let node: Node | undefined = heading;
  for (let up = 0; node && node.name !== 'body' && up < 8; node = node.parent, up++) {
    const names = `${attributeOf(node, 'class')} ${attributeOf(node, 'id')}`;
    if (['nav', 'dialog', 'footer', 'noscript'].includes(node.name)) return true;
    if ((up < 2 && SITE_HEADING.test(names)) || (up < 4 && AROUND.test(names))) return true;
  }
  return false;
}

/** Without the mark that links to the heading itself. */
function textOf(heading: Node): string {
  if (heading.end - heading.index > MAX_HEADING_NODES) return '';
  let text = '';
  const separate = (node: Node): void => void (text += SEPARATING.has(node.name) ? ' ' : '');
  walk(heading, {
    enter(node) {
      if (node.kind === 'text') text += node.value;
      separate(node);
      if (node === heading || node.kind !== 'element') return true;
      const isHidden = hasAttribute(node, 'hidden') || /headerlink|editsection/.test(attributeOf(node, 'class') ?? '');
      return !isHidden && !UNSEEN.has(node.name) && node.name !== 'svg' && node.name !== 'button';
    },
    leave: separate,
  });
  text = collapseSpace(text.replaceAll(/[\u200b\u00ad\ufeff\p{Co}]/gu, ''));
  return text.length > MAX_LENGTH ? '' : text.replace(/^[#¶§] | ?[¶🔗]$| [#§]$/u, '');
}
