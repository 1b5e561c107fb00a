// The author is the one whom the page's JSON-LD or meta tags name, or else the one in its byline.
import { findDate } from '../../../util/text/dates.ts';
import { MAX_SNIPPET_LENGTH, type Snippet } from './byline.ts';
import { Mark } from './marks.ts';
import type { Statements } from './statements.ts';

const WRITTEN =
  'written|posted|published|created|authored|submitted|started|story|words|text|article|post|geschrieben|écrit|publié|rédigé|escrito|publicado|scritto|geschreven';
const BY = String.raw`(?:by|von|par|por|door|di|av|af|przez|oleh)(?: ?:|(?= |$))`;
const AUTHOR = String.raw`(?<noun>authors?|author\(s\)|contributors?|autor(?:in|a|e)?|auteur|автор|作者|著者|yazar|بقلم|글|लेखक)(?: ?[:：]|$)`;
const LABEL_WORD = new RegExp(`(?<![a-z])${BY}|${AUTHOR}`, 'i');
/** At the start, or after a date. */
const LABEL = new RegExp(
  String.raw`(?:^|[\d|·•,–—/-] ?|\b[ap]m |\bago |\. (?=(?:${WRITTEN}) ))(?:(?<verb>(?:${WRITTEN}) )?${BY}|${AUTHOR}) ?`,
  'i',
);
/** Stands before those who had another part in the work. */
const OTHER_PART =
  /\b((review|edit|check|verifi|approv|updat|modifi|translat|power|design|sponsor|present|trust|research|test|illustrat)ed|reviewer|photo(graph[sy]?)?s?|images?|contact|sort|filter|reply|last post)( by)? ?:?$/i;
const AFTER_NAME =
  / [|·•–—/»-] ?| ?[|·•»<]| \(.*\)$|,? (?:on|in|at|am|le|el|op|for|from)(?: |$)|,? (?:[Pp]osted|[Pp]ublished|[Uu]pdated|[Ll]ast|[Rr]eviewed|[Ee]dited)\b/;
const NO_NAME = new RegExp(
  [
    '^(the )?(authors?|by|writer|written|posted|unknown|follow|share|subscribe|home|blog|bio|name|profile|and|on|in|at|for|from|says|wrote|updated?|published|contributors?|members?|log ?in|sign ?(in|up))$',
    '^(view|read|see|more|all|about|show|learn|contact|meet|your|visit|get) ',
    String.raw`https?:|www\.|^[/#]|[?!{}=]|\bmin(ute)?s? read|\b(ago|by|comments?)$| (19|20)\d\d$`,
  ].join('|'),
  'i',
);
/** An account or a stand-in, which is the author only if nobody else is named. */
const ACCOUNT = /^(admin|administrator|webmaster|root|user|editor|super user|anonymous|guest)\d*$|\S@\S|^@/i;
const PARTICLE = /^(and|und|et|y|e|en|de|del|della|da|das|dos|di|du|der|den|van|von|la|le|el|al|bin|ter|the|of)$/;
const JOB =
  /\b(writer|editor|reporter|correspondent|columnist|contributor|manager|director|founder|officer|analyst|specialist|engineer|CEO|CTO)\b/i;
const JOINER = /^(,|,? ?(&|and|und|et|y|e|en|with))$/i;
const MAX_AUTHORS = 50;

export function authorOf(
  statements: Statements,
  snippets: () => Snippet[],
  isSiteName: (text: string) => boolean,
): string | undefined {
  const { works, pages, isArticle, isCatalogue } = statements;
  const stated = (texts: string[]): string[] =>
    texts.slice(0, MAX_AUTHORS).flatMap((text) => checked(text.replace(/^(written |posted )?by:? /i, '')) ?? []);
  const meta = (...names: string[]): string[][] => names.map((name) => stated(statements.meta(name)));
  const isCarded = /^written by$/i.test(statements.meta('twitter:label1')[0] ?? '');
  const loose = isCatalogue ? [] : meta('author', 'article:author', ...(isCarded ? ['twitter:data1'] : []));
  function* sources(): Generator<string[]> {
    for (const work of works.slice(0, 5)) yield stated(statements.texts([work], 'author'));
    yield* meta('citation_author', 'citation_authors', 'dc.creator', 'parsely-author', 'sailthru.author');
    // Elsewhere than in an article, these often name whoever built the site.
    if (isArticle) yield* loose;
    yield shownAuthors(snippets());
    yield* loose;
    if (!isCatalogue) yield stated(statements.texts(pages, 'author'));
  }

  let lastResort: string | undefined;
  for (const names of sources()) {
    const list = [...new Set(names)].join(', ');
    if (names.some((name) => !ACCOUNT.test(name) && !isSiteName(name))) return list;
    if (list && (isArticle || !isSiteName(list))) lastResort ??= list;
  }
  return lastResort;
}

function checked(text: string): string | undefined {
  const name = text
    .replace(/^[\s,:;|–—-]+/, '')
    .replace(/(?<![\s,:;|–—-])[\s,:;|–—-]+$/, '')
    .replaceAll(' ,', ',');
  return /\p{L}/u.test(name) && name.length > 1 && !NO_NAME.test(name) ? name : undefined;
}

/** The name that a text begins with. In running text, only capitals tell it from the words of "by far the best". */
function nameIn(text: string, mayBeSmall = false): string | undefined {
  // The month may be in a language that is not known here.
  const end = /\d{4}/.test(text) ? (findDate(text)?.start ?? / \d\d?\.? \D+ \d{4}/.exec(text)?.index) : undefined;
  const name = checked(text.slice(0, end).split(AFTER_NAME)[0]!);
  if (!name || (mayBeSmall && name.split(' ').length <= 2)) return name;
  const parts = name.split(', ');
  const other = parts.findIndex(
    (part, at) => !part.split(/ and | & /).every(isCapitalised) || (at > 0 && JOB.test(part)),
  );
  return (other < 0 ? name : parts.slice(0, other).join(', ')) || undefined;
}

function isCapitalised(name: string): boolean {
  const words = name.split(' ');
  return (
    words.length <= 5 &&
    words.every((word, at) => !/^\p{Ll}/u.test(word) || (at < words.length - 1 && PARTICLE.test(word)))
  );
}

function shownAuthors(snippets: Snippet[]): string[] {
  let best: { at: number; name: string; score: number } | undefined;
  const labelled = new Set<Snippet>();
  for (let at = 0; at < snippets.length; at++) {
    if (best && snippets[at]!.place !== 'top' && best.score >= 2) break;
    const { text } = snippets[at]!;
    if (LABEL_WORD.test(text.length > MAX_SNIPPET_LENGTH ? text.slice(-50) : text)) labelled.add(snippets[at]!);
    const found = authorAt(snippets, at, labelled);
    if (found && found.score > (best?.score ?? -1)) best = { ...found, at };
  }
  if (!best) return [];
  const names = [best.name];
  const rest = snippets.slice(best.at, best.at + 3 * MAX_AUTHORS).filter(({ text }, at) => text || at === 0);
  for (let at = 1; at < rest.length; at++) {
    const isJoined = JOINER.test(rest[at]!.text);
    const next = rest[isJoined ? ++at : at];
    const isLikeFirst = next?.marks === rest[0]!.marks && next.node.parent!.name === rest[0]!.node.parent!.name;
    const name =
      isLikeFirst &&
      (isJoined || (next.marks & Mark.name && next.node.parent!.name === 'a')) &&
      nameIn(next.text.slice(0, MAX_SNIPPET_LENGTH));
    if (!name) break;
    names.push(name);
  }
  return names;
}

function authorAt(
  snippets: Snippet[],
  at: number,
  labelled: Set<Snippet>,
): { name: string; score: number } | undefined {
  const { text, value, marks, place, isUnderHeadline } = snippets[at]!;
  const own = value ?? text;
  if (own.length > MAX_SNIPPET_LENGTH || (value && (marks & (Mark.picture | Mark.date) || !(marks & Mark.author))))
    return undefined;
  if (place === 'within' && !(marks & Mark.author)) return undefined;
  const earlier = snippets.slice(Math.max(0, at - 3), at);
  // Most texts have nothing to do with an author, and this passes over them at little cost.
  const mayLead = (one: Snippet): boolean => one.value === own || labelled.has(one);
  if (!(marks & (Mark.author | Mark.profile)) && !mayLead(snippets[at]!) && !earlier.some(mayLead)) return undefined;
  const worded = earlier.map((one) => one.text.slice(-50)).filter((one) => /\p{L}/u.test(one));
  const before = worded.at(-1) ?? '';

  // Di Stefano and Von Miller are names.
  const inner = marks & Mark.name && /^(Di|Von) /.test(own) ? null : LABEL.exec(own);
  const outer = LABEL.exec(before);
  const label = inner ?? (outer && before.endsWith(outer[0]) ? outer : undefined);
  if (label && /modified|edited/i.test(label.input.slice(0, label.index))) return undefined;
  const isMarked = (marks & Mark.author) !== 0;
  const isName = (marks & (Mark.name | Mark.profile)) !== 0;
  const isPortrayed =
    earlier.some((one) => one.marks & Mark.picture && one.value === own) && /^\S+ \S+( \S+)?$/.test(own);
  const isDated = (): boolean =>
    snippets
      .slice(Math.max(0, at - 3), at + 12)
      .some((one) => (one.marks & Mark.date && one.value) || (one.text.length < 40 && findDate(one.text)));
  if (!(isMarked || label || marks & Mark.profile || isPortrayed)) return undefined;
  if (OTHER_PART.test(worded.join(' ')) && !(label?.groups!.verb ?? label?.groups!.noun)) return undefined;
  const isCredible = {
    top: () => isMarked || label || ((marks & Mark.profile || (isPortrayed && isUnderHeadline)) && isDated()),
    within: () => isMarked && (marks & Mark.declared || label || (isName && marks & Mark.details)),
    end: () => isMarked || (label && (label.groups!.verb || label.groups!.noun || marks & Mark.details)),
  }[place]();
  const name =
    isCredible &&
    nameIn(
      inner ? own.slice(inner.index + inner[0].length) : own,
      isName || (isMarked && (!!label || /^\S+$/.test(own))),
    );
  if (!name) return undefined;
  const score = (place === 'top' ? 3 : 0) + (label || (isMarked && isName) ? 2 : isMarked ? 1 : 0);
  return { name, score };
}
