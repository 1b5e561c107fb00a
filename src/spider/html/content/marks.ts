// What an element's tag, classes, microdata and link say of the text in it, as far as a byline is concerned.
import { cached } from '../select/cache.ts';
import { attributeOf, NO_ATTRIBUTES, type Node } from '../tree/node.ts';

export const Mark = {
  author: 1,
  /** A name and nothing else. */
  name: 2,
  /** A link to a member's page. */
  profile: 4,
  date: 8,
  published: 16,
  modified: 32,
  /** By microdata, RDFa or `rel`, and not only by a class. */
  declared: 64,
  /** A line about the post, such as `entry-meta`. */
  details: 128,
  picture: 256,
  /** Its names and dates are those of something else. */
  elsewhere: 512,
  /** The same, unless it stands by the headline. */
  aside: 1024,
} as const;

type Meanings = [marks: number, pattern: RegExp][];

const [WORD_START, WORD_END] = ['(?<![a-z])', '(?![a-z])'];
const words = (...sources: string[]): RegExp => new RegExp(`${WORD_START}(${sources.join('|')})${WORD_END}`);

const CLASSES: Meanings = [
  [
    Mark.author,
    words(
      'authors?|authorname|by-?line|(posted|written)-?by|writer|autor|auteur|creator',
      '(big)?user-?name|poster-name',
    ),
  ],
  [Mark.name, words('name|fn|authorname|(big)?username')],
  [Mark.date, words('date|time|timestamp|datetime|dateline|datum|postdate|fecha')],
  [Mark.published, words('published|publish|pub-?date|posted|created|(post|entry|article|publication)-?date')],
  [Mark.modified, words('updated?|modified|edited|lastmod')],
  [Mark.details, words('meta|metadata|by-?line|(post|entry|article)-(info|details|footer)')],
  [
    Mark.elsewhere,
    words(
      'comments?|commentlist|replies|respond|disqus|reviews|reviewer|testimonials?',
      'related|recommended|recent|popular|trending|latest|(site|page|global)-footer|colophon',
      'top-?bar|current-date|today|menu|navigation|breadcrumbs?|caption|credits?|cookie|modal|newsletter',
    ),
  ],
  [Mark.aside, words('sidebar')],
];

const PROPERTIES: Meanings = [
  [Mark.author | Mark.declared, /\b(author|creator)\b/i],
  [Mark.name, /\bname\b/],
  [Mark.published | Mark.date | Mark.declared, /\b(datePublished|dateCreated|dc\w*:(date|created|issued))\b/i],
  [Mark.modified | Mark.date, /\bdateModified\b/i],
  [Mark.elsewhere, /\b(comment|review|suggestedAnswer|acceptedAnswer|publisher|image|video|jobTitle|citation)\b/],
];

const TAGS = new Map<string, number>([
  ...'head nav figcaption blockquote dialog select textarea label pre code svg'
    .split(' ')
    .map((name): [string, number] => [name, Mark.elsewhere]),
  ['aside', Mark.aside],
  ['button', Mark.aside],
  ['img', Mark.picture],
]);

const AUTHOR_PAGE = /[/?&_](authors?|autor|auteur|contributors?|writers?)[/=][^/]/i;
const PROFILE_PAGE =
  /\/(u|users?|members?|profiles?|people|staff|team)\/(?!sign|log|regist)[^/]|\/@[^/]+\/?$|\b(member|profile|user)(list)?\.php\?/i;

const marksBy = (meanings: Meanings, names: string): number =>
  meanings.reduce((marks, [more, pattern]) => (pattern.test(names) ? marks | more : marks), 0);

/** Most classes are for layout, and this passes over them in one search. */
const ANY_CLASS = new RegExp(
  CLASSES.map(([, { source }]) =>
    source.replace(WORD_START, '').replace(WORD_END, '').replaceAll(/-\??/g, '[-_]*'),
  ).join('|'),
  'i',
);

const marksOfNames = cached((names) => {
  if (!ANY_CLASS.test(names)) return 0;
  const plain = names
    .slice(0, 500)
    // These tell of a post's subject or state, and not of what the element holds.
    .replaceAll(/(?<!\S)((tag|category|status|has|no|with|is)-\S*|[^\s:[]*[:[]\S*)/g, '')
    .replaceAll(/(?<=[a-z])(?=[A-Z])|[-_]+/g, '-');
  return marksBy(CLASSES, plain.toLowerCase());
});

export function marksOf(element: Node): number {
  const { name } = element;
  let marks = TAGS.get(name) ?? 0;
  if (marks) return marks;
  const isEdge = name === 'footer' || name === 'header';
  if (isEdge && !isInArticle(element)) return name === 'footer' ? Mark.elsewhere : Mark.aside;
  if (name === 'time' || name.endsWith('-time')) marks |= Mark.date;
  if (element.attributes === NO_ATTRIBUTES) return marks;
  const [classes, id] = [attributeOf(element, 'class'), attributeOf(element, 'id')];
  const property = attributeOf(element, 'itemprop') ?? attributeOf(element, 'property');
  marks |=
    (classes ? marksOfNames(classes) : 0) |
    (id ? marksOfNames(id) : 0) |
    (property ? marksBy(PROPERTIES, property) : 0);
  if ((classes === 'footer' || id === 'footer') && !isInArticle(element)) return Mark.elsewhere;
  if (name !== 'a') return marks;
  if (/\bauthor\b/.test(attributeOf(element, 'rel') ?? '')) return marks | Mark.author | Mark.name | Mark.declared;
  const href = attributeOf(element, 'href') ?? '';
  if (AUTHOR_PAGE.test(href)) return marks | Mark.author | Mark.name;
  return PROFILE_PAGE.test(href) ? marks | Mark.profile : marks;
}

function isInArticle(element: Node): boolean {
  for (let up = 0, node = element.parent; node && up < 6; node = node.parent, up++) {
    if (node.name === 'article' || node.name === 'main') return true;
  }
  return false;
}
