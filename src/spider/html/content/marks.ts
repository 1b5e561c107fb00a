// What an element's tag, classes, microdata and link say of the text in it, as far as a byline is concerned.
import { attributeOf, NO_ATTRIBUTES, type Node } from '../tree/node.ts';
import { hashed, hashOf } from './names.ts';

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

/** The words of classes and ids. One of these may also be written as two, as `post-date` and `byLine` are. */
const CLASSES: [marks: number, words: string][] = [
  [Mark.author, 'author authors authorname byline postedby writtenby writer autor auteur creator'],
  [Mark.author, 'username bigusername postername'],
  [Mark.name, 'name fn authorname username bigusername'],
  [Mark.date, 'date time timestamp datetime dateline datum postdate fecha timeago relativetime'],
  [Mark.published, 'published publish pubdate posted created postdate entrydate articledate publicationdate'],
  [Mark.modified, 'update updated modified edited lastmod'],
  [Mark.details, 'meta metadata byline postinfo postdetails postfooter entryinfo entrydetails entryfooter'],
  [Mark.details, 'articleinfo articledetails articlefooter'],
  [Mark.elsewhere, 'comment comments commentlist replies respond disqus reviews reviewer testimonial testimonials'],
  [Mark.elsewhere, 'related recommended recent popular trending latest sitefooter pagefooter globalfooter colophon'],
  [Mark.elsewhere, 'topbar currentdate today menu navigation breadcrumb breadcrumbs caption credit credits'],
  [Mark.elsewhere, 'cookie modal newsletter prev previous nextpost nextarticle postnav'],
  [Mark.aside, 'sidebar'],
];
/** A class that begins with one of these tells of a post's subject or state, and not of what the element holds. */
const QUALIFIERS = new Set('tag category status has no with is'.split(' ').map(hashOf));
const MARKS_OF_WORD = new Map<number, number>();
for (const [marks, words] of CLASSES)
  for (const hash of words.split(' ').map(hashOf)) MARKS_OF_WORD.set(hash, (MARKS_OF_WORD.get(hash) ?? 0) | marks);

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

/** It makes no string of a word, since most classes are for layout. */
function marksOfNames(names: string): number {
  let marks = 0;
  let ofName = 0;
  // The hashes of this word, and of the last one joined to it.
  let word = 0;
  let pair = 0;
  let wordsRead = 0;
  let isVoid = false;
  for (let at = 0, previous = 0; at <= names.length; at++) {
    const code = at < names.length ? names.charCodeAt(at) : 32;
    const isLower = code >= 97 && code <= 122;
    const isUpper = code >= 65 && code <= 90;
    if (word !== 0 && !isLower && (!isUpper || previous >= 97)) {
      if (wordsRead === 0 && code === 45 && QUALIFIERS.has(word)) isVoid = true;
      if (!isVoid) ofName |= (MARKS_OF_WORD.get(word) ?? 0) | (wordsRead === 0 ? 0 : (MARKS_OF_WORD.get(pair) ?? 0));
      pair = word;
      word = 0;
      wordsRead++;
    }
    if (isLower || isUpper) {
      word = hashed(word, code | 32);
      pair = hashed(pair, code | 32);
    } else if (code === 58 || code === 91) isVoid = true;
    else if (code <= 32) {
      if (!isVoid) marks |= ofName;
      ofName = wordsRead = 0;
      isVoid = false;
    }
    previous = code;
  }
  return marks;
}

export function marksOf(element: Node): number {
  const { name } = element;
  let marks = TAGS.get(name) ?? 0;
  if (marks) return marks;
  const isEdge = name === 'footer' || name === 'header';
  if (isEdge && !isInArticle(element)) return name === 'footer' ? Mark.elsewhere : Mark.aside;
  if (name === 'time' || name.endsWith('-time')) marks |= Mark.date;
  if (element.attributes === NO_ATTRIBUTES) return marks;
  const classes = attributeOf(element, 'class');
  const id = attributeOf(element, 'id');
  const property = attributeOf(element, 'itemprop') ?? attributeOf(element, 'property');
  marks |=
    (classes ? marksOfNames(classes) : 0) |
    (id ? marksOfNames(id) : 0) |
    (property ? marksBy(PROPERTIES, property) : 0);
  if ((classes === 'footer' || id === 'footer') && !isInArticle(element)) return Mark.elsewhere;
  if (name !== 'a') return marks;
  const rel = attributeOf(element, 'rel');
  if (rel === 'prev' || rel === 'next') return Mark.elsewhere;
  if (rel && /\bauthor\b/.test(rel)) return marks | Mark.author | Mark.name | Mark.declared;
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
