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
const SEPARATOR = /( [-|–—·•»«›/~]+ | :: |: | ?[|｜] ?| (?=\[[^[\]]+\]$))/;
const SITE_HEADING = /logo|site-?_?(title|name)|brand(ing)?\b|blog-?(title|name)/i;
const HOME = /^((https?:)?\/\/[^/]+\/?|\/)(index\.\w+)?$/;
const AROUND = /modal|popup|dialog|cookie|consent|drawer|newsletter/i;

type Test = (text: string) => boolean;

/** Patterns for all scripts are slow to compile and to run, so plain English does without them. */
const NOT_PLAIN = /[^ -~\u2010-\u2027]/;
const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(NOT_PLAIN.test(text) ? /\p{sc=Han}|[\p{L}\p{N}]+/gu : /[a-z\d]+/g) ?? [];
const lettersOf = (text: string): string => wordsOf(text).join('');

export function headlineOf(document: Document, statements: Statements, isSiteName: Test): Headline | undefined {
  const title = document.title.slice(0, MAX_LENGTH);
  const parts = title.split(SEPARATOR).flatMap((part, at) => (at % 2 === 0 && lettersOf(part)) || []);
  const isLastPart = (text: string): boolean => parts.length > 1 && parts.at(-1) === lettersOf(text);
  const metas = ['citation_title', 'og:title', 'twitter:title', 'dc.title'].flatMap(
    (name) => statements.meta(name)[0] ?? [],
  );
  const titles = [
    ...statements
      .texts(statements.works, 'headline')
      .slice(0, 2)
      .map((text) => withoutSiteName(text, isSiteName) ?? text),
    // Some sites give their own name as every page's `og:title`.
    ...[...metas.filter((text) => !isLastPart(text) || isSiteName(parts[0]!) || text.length > 30), title].map(
      (text) => withoutSiteName(text, isSiteName) ?? withoutLastPart(text),
    ),
  ].filter((text) => text && !isSiteName(text));
  const wanted = [...new Set(titles)].map(wordsOf);
  const main = mainContentOf(document);

  function scoreOf(node: Node, text: string): number {
    const words = wordsOf(text);
    if (words.length === 0 || isSiteName(text)) return 0;
    const part = parts.indexOf(lettersOf(text));
    // The first part of a title is more often the page's own than the last, and a long part than a short one.
    const asPart = part < 0 ? 0 : 0.5 + (part === 0 ? 0.1 : 0) + (0.4 * parts[part]!.length) / parts.join('').length;
    const likeness = Math.max(asPart, ...wanted.map((one) => overlap(words, one)));
    if (node.name !== 'h1') return likeness >= (part < 0 ? 0.8 : 0.7) ? likeness + 0.1 : 0;
    if (likeness < 0.95 && isAround(node)) return 0;
    return 0.2 + likeness + (main.has(node) ? 0.09 : 0);
  }

  let best: (Headline & { score: number }) | undefined;
  const { headings } = statements;
  const first = headings.filter(({ name }) => name === 'h1').slice(0, MAX_HEADINGS);
  for (const node of [...first, ...headings.filter(({ name }) => name !== 'h1').slice(0, MAX_HEADINGS)]) {
    const mayBeSiteName = best !== undefined && isLastPart(best.text) && !isSiteName(parts[0]!);
    if (best && best.score >= 1 && node.name !== 'h1' && !mayBeSiteName) break;
    const text = textOf(node);
    const score = scoreOf(node, text);
    const follows = mayBeSiteName && lettersOf(text) === parts[0] && node.index > best!.node!.index && !isAround(node);
    // Of two that are about as good, the first is the page's own.
    if (follows || score > (best?.score ?? 0) + 0.1) best = { text, node, score };
  }
  if (best) return best;
  const [node] = titles.length > 0 || title ? [] : headings.filter((heading) => main.has(heading));
  const text = node ? textOf(node) : (titles[0] ?? title) || metas[0];
  return text ? { text } : undefined;
}

/** A site's name is known from its meta tags and JSON-LD, its host, and a heading that links to its home page. */
export function siteNameTest({ response }: Document, statements: Statements): Test {
  const own = statements.meta('og:url')[0] ?? '';
  const hosts = [response.url, own].flatMap((url) => URL.parse(url)?.hostname.replace(/^www\./, '') ?? []);
  const logos = statements.headings.slice(0, 2).filter(leadsHome).map(textOf);
  const names = [...statements.siteNames, ...logos, ...hosts, ...hosts.map((host) => host.split('.').at(-2) ?? '')];
  const known = new Set(names.map(lettersOf).filter(Boolean));
  return (text) => known.has(lettersOf(text));
}

/** Undefined if the title does not name the site. */
function withoutSiteName(title: string, isSiteName: Test): string | undefined {
  // The separators are at the odd places.
  const parts = title.split(SEPARATOR);
  const site = parts.findIndex(
    (part, at) => at % 2 === 0 && (isSiteName(part) || isSiteName(parts.slice(at).join(''))),
  );
  return site < 0 ? undefined : (site === 0 ? parts.slice(2) : parts.slice(0, site - 1)).join('');
}

/** A short last part is taken for the site's name. What follows a colon is a subtitle. */
function withoutLastPart(title: string): string {
  const parts = title.split(SEPARATOR);
  if (parts.length < 3 || parts.at(-2) === ': ') return title;
  const [rest, last] = [parts.slice(0, -2).join(''), parts.at(-1)!];
  return last.length < rest.length || wordsOf(last).length <= 3 ? rest : title;
}

/** From 0 to 1, the share of their words that two texts have in common. */
function overlap(some: string[], others: string[]): number {
  const [a, b] = [new Set(some), new Set(others)];
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
}

function leadsHome(heading: Node): boolean {
  const links = [heading.parent!, ...childrenOf(heading)].filter(({ name }) => name === 'a');
  return links.some((link) => HOME.test(attributeOf(link, 'href') ?? '') && textOf(link).includes(textOf(heading)));
}

/** The site's own heading, or that of a menu or a dialog. */
function isAround(heading: Node): boolean {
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
