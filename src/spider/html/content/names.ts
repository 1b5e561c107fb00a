// What an element's tag, role, class and id say that it is. Only words that many unrelated sites use are here.
import { NO_ATTRIBUTES, type Tree } from '../tree/node.ts';

/** For each kind of part: its tags, in angle brackets, and its words. There is room for 32 kinds. */
const WORDS = {
  main: '<main> main maincontent primary',
  article: '<article> article post entry story blog hentry',
  body: 'content body text prose richtext rich rte wysiwyg markdown editor description copy',
  navigation:
    '<nav> nav navbar navigation navheader navfooter menu menubar submenu megamenu breadcrumb breadcrumbs pagination pager skip',
  header: '<header> header masthead banner topbar logo',
  footer: '<footer> footer contentinfo copyright colophon',
  aside: '<aside> aside sidebar complementary rail',
  widget: 'widget widgets',
  popup: '<dialog> dialog alertdialog modal popup drawer dropdown tooltip popover offcanvas flyout toast',
  legal: 'cookie cookies consent gdpr privacy legal disclaimer disclosure',
  sharing: 'share sharing sharedaddy social socials follow likes reactions vote',
  related:
    'related relatedposts recommended recommendations similar popular trending recent latest upsell prev previous next',
  advert: 'ad ads advert advertisement adsbygoogle sponsor sponsored promo promotion',
  appeal: 'newsletter subscribe subscription signup cta login signin register donate contact',
  comment: 'comment comments commentlist respond disqus',
  review: 'review reviews rating ratings testimonial testimonials',
  byline: '<time> author byline bio avatar date meta metadata timestamp published posted profile signature',
  topics: 'tags tag terms categories category taxonomy badge',
  contents: 'toc toctree',
  form: '<form> <label> <fieldset> form search filter filters facet facets sort cart',
  button: '<button> button btn toolbar actions controls',
  hidden: 'hidden hide invisible sr visuallyhidden reader offscreen mobile',
  caption: '<figure> <figcaption> caption credit figure gallery',
  card: 'card cards teaser tile excerpt item grid carousel slider slide',
  product: 'product products price',
  panel: '<details> faq faqs accordion tab tabs tabpanel collapse question answer',
  lead: 'hero intro lead summary subtitle standfirst',
  thread: 'forum forums thread topic discussion message reply',
  quotation: '<blockquote> quote blockquote',
  table: '<table>',
  list: '<li> <dl>',
  unshown: '',
};

/** Each kind's bit in a set of kinds. */
export const KIND = Object.fromEntries(Object.keys(WORDS).map((kind, at) => [kind, 1 << at])) as Record<
  keyof typeof WORDS,
  number
>;

/** Adds a letter to the hash of a word. The result stays a small integer, which V8 need not allocate. */
export const hashed = (hash: number, code: number): number => (Math.imul(hash, 131) + code) & 0x3fffffff;

const KINDS_OF_TAG = new Map<string, number>();
const KINDS_OF_WORD = new Map<number, number>();
/** After one of these, a name tells what the element has or lacks, or what it is filed under: `has-sidebar`. */
const QUALIFIER = 0;
export const hashOf = (word: string): number => Buffer.from(word).reduce(hashed, 0);
for (const word of ['has', 'no', 'with', 'without']) KINDS_OF_WORD.set(hashOf(word), QUALIFIER);
Object.values(WORDS).forEach((words, at) => {
  for (const word of words.split(' ').filter(Boolean)) {
    if (word.startsWith('<')) KINDS_OF_TAG.set(word.slice(1, -1), 1 << at);
    else KINDS_OF_WORD.set(hashOf(word), 1 << at);
  }
});

/** Reads the words of `post-body`, `post_body` and `postBody` without making a string of any. */
export function kindsNamedIn(names: string): number {
  let kinds = 0;
  let ofName = 0;
  let hash = 0;
  let previous = 0;
  let isVoid = false;
  for (let at = 0; at <= names.length; at++) {
    const code = at < names.length ? names.charCodeAt(at) : 32;
    const isLower = code >= 97 && code <= 122;
    const isUpper = code >= 65 && code <= 90;
    if (hash !== 0 && !isLower && (!isUpper || previous >= 97)) {
      const kind = KINDS_OF_WORD.get(hash);
      // A post is given a class for each of its tags and categories, which may be any word.
      if (kind === QUALIFIER || (kind === KIND.topics && ofName === 0 && code === 45 && isFiling(names, at)))
        isVoid = true;
      else if (kind && !isVoid) ofName |= kind;
      hash = 0;
    }
    if (isLower || isUpper) hash = hashed(hash, code | 32);
    else if (code === 58 || code === 91) {
      // A utility class, such as `md:hidden` or `top-[var(--header)]`.
      ofName = 0;
      isVoid = true;
    } else if (code <= 32) {
      kinds |= ofName;
      ofName = 0;
      isVoid = false;
    }
    previous = code;
  }
  return kinds;
}

const isFiling = (names: string, end: number): boolean =>
  names.endsWith(' tag', end) || names.endsWith(' category', end);

/** Parts of a page that are there for the site's sake. */
export const FURNITURE =
  KIND.navigation |
  KIND.footer |
  KIND.aside |
  KIND.popup |
  KIND.legal |
  KIND.sharing |
  KIND.related |
  KIND.advert |
  KIND.appeal |
  KIND.comment |
  KIND.byline |
  KIND.topics |
  KIND.contents |
  KIND.form |
  KIND.button |
  KIND.hidden |
  KIND.unshown;

const UNSHOWN_STYLE = /display: ?none|visibility: ?hidden/i;
/** The id of a heading or a section is often made from its title, whose words say nothing of its kind. */
const TITLED = /^(?:h\d|section|dt)$/;

const NAMING = new Set(['class', 'id', 'style', 'hidden', 'aria-hidden', 'role', 'itemprop']);
const isNaming = (attribute: string): boolean => NAMING.has(attribute);

/** Tells the kinds of one page's elements, many of which have the same classes. */
export class Namer {
  /** Those of the last element that was asked about. */
  classes = '';
  readonly #tree: Tree;
  readonly #ofNames = new Map<string, number>();
  #tag = '';
  #kinds = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  kindsAt(index: number, tag: string): number {
    const ofTag = KINDS_OF_TAG.get(tag) ?? 0;
    const attributes = this.#tree.attributesAt(index);
    this.classes = '';
    if (attributes === NO_ATTRIBUTES) return ofTag;
    this.#tag = tag;
    this.#kinds = ofTag;
    this.#tree.eachAttribute(attributes, isNaming, this.#read);
    return tag === 'body' || tag === 'html' ? ofTag : this.#kinds;
  }

  readonly #read = (attribute: string, value: string): void => {
    if (attribute === 'class') {
      let kinds = this.#ofNames.get(value);
      if (kinds === undefined) this.#ofNames.set(value, (kinds = kindsNamedIn(value)));
      this.classes ||= value;
      this.#kinds |= kinds;
    } else this.#kinds |= kindsOfAttribute(this.#tag, attribute, value);
  };
}

function kindsOfAttribute(tag: string, attribute: string, value: string): number {
  if (attribute === 'hidden') return KIND.unshown;
  if (attribute === 'style') return UNSHOWN_STYLE.test(value) ? KIND.unshown : 0;
  if (attribute === 'aria-hidden') return value === 'true' ? KIND.hidden : 0;
  const kinds = kindsNamedIn(value);
  return kinds !== 0 && attribute === 'id' && TITLED.test(tag) ? kinds & (KIND.comment | KIND.main) : kinds;
}
