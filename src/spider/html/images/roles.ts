// Tells a page's content pictures from its furniture, by what is at and around each one.
import type { Document } from '../document.ts';
import { attributeOf, type Node } from '../tree/node.ts';
import { detached } from '../tree/strings.ts';
import { imgAt, linkAround, sizeOf } from './nearby.ts';
import type { ImageReference } from './references.ts';
import type { ImageRole } from './role-names.ts';

/** The words by which classes, files and folders are named for a role. The first role that is named wins. */
const WORDS: [ImageRole, RegExp][] = [
  ['avatar', /avatar|gravatar|userpic|\b(profile|author|user|byline) (images?|img|photos?|pic|pictures?|thumb)\b/],
  ['logo', /logo(s|type|mark)?\b|\blogo(?![a-z]*(ut|n|ff|ped))|\b(wordmark|navbar brand)\b/],
  ['badge', /\b(badges?|(trust|security) ?seals?|app ?store|google ?play|powered ?by|payment (methods?|options))\b/],
  ['icon', /(?<!\bgallery )\b((fav|fa|glyph|social|emot)?icons?|ico|emojis?|smil(ey|ie)s?|spinner|sprites?)\b/],
  ['decoration', /\b(spacer|divider|separator|placeholder|deco|decor|decoration|decorative|ornament)\b/],
];
/** A photograph may be of these, or be shown while they load, so they count only for drawings. */
const DRAWINGS: [ImageRole, RegExp][] = [
  ['pixel', /^(pixel|blank|clear|transparent|beacon)$/],
  ['icon', /\b(arrows?|chevron|flags?|stars?|rating|bullet|check(mark)?|tick|close|btn|buttons?|loader|loading)\b/],
  ['decoration', /\b(bg|backgrounds?|patterns?|textures?|gradient|shadow|overlay|shapes?|themes?|tpl|skins?)\b/],
];
const BACKDROP = /\b(bg|backgrounds?|patterns?|textures?)\b/;
const PHOTO = /\.(jpe?g|jfif|webp|avif|hei[cf])\b/i;
const JPEG = /\.jpe?g\b/i;
const DRAWING = /\.(png|gif|svg)\b/i;
const VECTOR = /\.svg\b|^\s*data:image\/svg/i;

const AROUND_CONTENT = new Set(['nav', 'aside', 'footer']);
/** These tell what an element has or lacks, as `has-sidebar` does, or are utilities such as `[&_.icon]:w-4`. */
const NOT_ITS_KIND = /(?<![a-z])(has|with|no|without)[-_]\S*|(?<!\S)[^\s:[]*[:[]\S*/gi;
const ROLES_AROUND = /^(navigation|complementary|contentinfo|banner|menu|menubar|search)$/;
const CLASSES_AROUND =
  /(?<!\b(content|style|gallery|slider|slides?|carousel|thumb(nail)?s?|tabs?|card) )\b(nav|navbar|navigation|(mega|sub)?menu|sidebar|footer|cookies?|newsletter|ads?|advert(isement)?s?)\b(?! (layout|mode|style))/;

/** Pictures that are at most this many pixels on their longer side are icons, however large their files. */
const MAX_ICON_SIDE = 64;
/** From this size on, a class or a word that says `icon` is about something else. */
const MIN_PICTURE_SIDE = 150;
const MIN_LARGE_SIDE = 400;
/** A name or an alt text with more words than this tells of a subject, as in `fans wave the new club logo`. */
const MAX_NAME_WORDS = 5;
const MAX_WRAPPER_NODES = 25;
const MAX_READ_LENGTH = 300;
const MOST_REMEMBERED = 2000;

const BETWEEN_WORDS =
  /(?:%[\dA-F]{2}|(?<![a-zA-Z])[a-f]+\d|\d(?:[a-fx]+(?![a-zA-Z]))?|[^a-zA-Z])+|(?<=[a-z])(?=[A-Z][a-z])/g;

type Region = 'content' | 'header' | 'around' | 'none';

/** Pages repeat their classes and folders, so the answers are kept for a while. */
function remembered<Value>(compute: (name: string) => Value): (name: string) => Value {
  const known = new Map<string, Value>();
  return (whole) => {
    const name = whole.slice(0, MAX_READ_LENGTH);
    if (known.has(name)) return known.get(name)!;
    if (known.size >= MOST_REMEMBERED) known.clear();
    const value = compute(name);
    known.set(detached(name), value);
    return value;
  };
}

/** `siteLogo_2x` gives `site logo`. A generated id such as `5ad0` holds no word. */
function wordsIn(name: string): string {
  return name.slice(0, MAX_READ_LENGTH).replaceAll(BETWEEN_WORDS, ' ').toLowerCase().trim();
}

const meaningOf = remembered((name) => {
  const words = wordsIn(name.replaceAll(NOT_ITS_KIND, ''));
  return { role: roleNamedIn(words), isAround: CLASSES_AROUND.test(words) };
});
const namesOf = (node: Node): ReturnType<typeof meaningOf>[] => [
  meaningOf(attributeOf(node, 'class') ?? ''),
  meaningOf(attributeOf(node, 'id') ?? ''),
];

const rolesOfFolders = remembered((path) => {
  // Longer folders are named for an article or a product.
  const words = path
    .split('/')
    .map(wordsIn)
    .filter((folder) => folder.split(' ').length <= 2)
    .join(' / ');
  return { ofAny: roleNamedIn(words), ofDrawing: roleNamedIn(words, DRAWINGS) };
});

const isShort = (words: string): boolean =>
  words.split(/ +/).filter((word) => word.length > 2).length <= MAX_NAME_WORDS;

/** Icons and badges are drawn, but a JPEG may well be one of these. */
const mayBePhoto = (role: ImageRole | undefined): boolean => role === 'avatar' || role === 'logo';

function roleNamedIn(words: string, table = WORDS): ImageRole | undefined {
  return words ? table.find(([, pattern]) => pattern.test(words))?.[0] : undefined;
}

/** The role that a file's name or folders give it, if any. */
export function roleByAddress(url: string, isLarge = false): ImageRole | undefined {
  if (!url.startsWith('http')) return undefined;
  // A resizing service has the picture's own address in its query.
  const address = url.slice(0, 10 * MAX_READ_LENGTH).replaceAll(/%2F/gi, '/');
  const path = /^.*\.(png|gif|svg|ico|jpe?g|webp|avif)\b/i.exec(address)?.[0] ?? address.split('?', 1)[0]!;
  if (/\.ico$/i.test(path)) return 'icon';
  const slash = path.lastIndexOf('/');
  const folders = rolesOfFolders(path.slice(path.indexOf('/', 'https://'.length), slash));
  const words = wordsIn(path.slice(slash).replace(/\.\w+$/, ''));
  const name = isShort(words) ? words : '';
  const named = roleNamedIn(name) ?? folders.ofAny;
  if (JPEG.test(path)) return mayBePhoto(named) ? named : undefined;
  return named || isLarge || !DRAWING.test(path) ? named : (roleNamedIn(name, DRAWINGS) ?? folders.ofDrawing);
}

/** A rule of CSS mostly decorates, but page builders show photographs that way too. */
export function roleInStylesheet(url: string): ImageRole {
  const isPhoto = PHOTO.test(url) && !BACKDROP.test(wordsIn(url.slice(url.lastIndexOf('/'))));
  return roleByAddress(url) ?? (isPhoto ? 'content' : 'decoration');
}

const SIDES = { width: /(?:^|[;\s])width\s*:([^;!]*)/i, height: /(?:^|[;\s])height\s*:([^;!]*)/i };

/** In pixels, or NaN if the element does not say. */
function statedSide(element: Node, side: keyof typeof SIDES): number {
  const pixelsIn = (text = ''): number => Number(/^\s*(\d+)(\.\d+)?(px)?\s*$/.exec(text)?.[1]);
  const style = attributeOf(element, 'style');
  const styled = style ? SIDES[side].exec(style)?.[1] : undefined;
  return pixelsIn(styled ?? attributeOf(element, side));
}

/** Whether it is said to be at most two pixels on each side. */
export function isSpeck(element: Node): boolean {
  return statedSide(element, 'width') <= 2 && statedSide(element, 'height') <= 2;
}

/** A lazy loader's element may be a speck until it gets its image, so only a plain `src` counts. */
export function isTrackingPixel(element: Node, url: string, candidates: number): boolean {
  const isPlain = candidates === 1 && /^\s*(?!data:)\S/.test(attributeOf(element, 'src') ?? '');
  return isPlain && isSpeck(element) && !/^[^?]*\.(jpe?g|webp|avif)(\?|$)/i.test(url);
}

/** The longer of the sides that an element states, or 0. A speck is a placeholder, and states nothing. */
function statedSize(element: Node): number {
  const [width, height] = [statedSide(element, 'width'), statedSide(element, 'height') || 0];
  // Where CSS sets the width, the height alone says little.
  const side = Number.isNaN(width) && attributeOf(element, 'width') ? 0 : Math.max(width || 0, height);
  return side > 2 ? side : 0;
}

/** What is known of a picture before its role. */
interface Described {
  url: string;
  candidates?: readonly string[];
  alt?: string;
  hasShownCaption: boolean;
}

/** Finds the roles of one document's images. */
export class RoleFinder {
  readonly #document: Document;
  readonly #regions = new Map<Node, Region>();

  constructor(document: Document) {
    this.#document = document;
  }

  of({ kind, element, role }: ImageReference, image: Described): ImageRole {
    const { url, candidates, alt, hasShownCaption } = image;
    if (kind === 'meta' || !element) return role ?? roleByAddress(url) ?? 'content';
    if (element.name === 'style') return roleInStylesheet(url);
    if (kind === 'img' && isTrackingPixel(element, url, candidates?.length ?? 0)) return 'pixel';

    const size = kind === 'link' ? 0 : statedSize(element);
    const isSmall = size > 0 && size <= MAX_ICON_SIDE;
    const region = this.#regionOf(element);
    if (hasShownCaption && !isSmall && region !== 'around') {
      // A quotation's figure has its speaker's portrait, and a partner's logo may have a name under it.
      return roleByClass(element, true) ?? 'content';
    }
    const isPhoto = PHOTO.test(url);
    const isLarge = size >= MIN_LARGE_SIDE;
    const isPicture = isLarge || (size === 0 ? JPEG.test(url) : isPhoto && size >= MIN_PICTURE_SIDE);
    // A file's name tells of its subject here, as in `logo-design-portfolio.jpg`.
    const isExhibit = region === 'content' && JPEG.test(url) && (isLarge || kind === 'link');
    const altWords = alt && wordsIn(alt);
    // A described `design-patterns.png` is a diagram. Ratings are described too.
    const isIllustration = region === 'content' && !VECTOR.test(url) && /^(?!.*\bstars?\b).* .* /.test(altWords ?? '');
    const named =
      roleByClass((kind === 'link' && imgAt(element)) || element, isPicture) ??
      (isExhibit ? undefined : roleByAddress(url, isLarge || isIllustration)) ??
      (altWords && !isPicture && isShort(altWords) ? roleNamedIn(altWords) : undefined);
    if (named) return named;
    if (region !== 'content' && !(isPhoto && isPicture) && this.#leadsHome(element)) return 'logo';
    if (isSmall) return 'icon';
    // Nobody links to the file of a decoration.
    if (kind === 'link' && isPhoto) return 'content';
    if (region === 'around' || (region === 'header' && !isPhoto && !isLarge)) return 'decoration';
    if (kind === 'background' && /\.(svg|gif)\b/i.test(url)) return 'decoration';
    // A diagram is large, or else is described.
    if (VECTOR.test(url) && kind !== 'link' && size < MIN_PICTURE_SIDE && isShort(altWords ?? '')) return 'icon';
    return 'content';
  }

  #leadsHome(element: Node): boolean {
    const link = linkAround(element);
    const href = link && attributeOf(link, 'href');
    if (!href || /^\s*#/.test(href)) return false;
    return /^https?:\/\/[^/]+\/([a-z]{2}(-[a-z]{2})?\/?)?(index\.\w+)?$/i.test(this.#document.resolve(href) ?? '');
  }

  /** Each element is judged once, however many pictures it holds. */
  #regionOf(element: Node): Region {
    const unknown: Node[] = [];
    let node: Node | undefined = element;
    for (; node && !this.#regions.has(node); node = node.parent) unknown.push(node);
    let region = node ? this.#regions.get(node)! : 'none';
    for (const inner of unknown.reverse()) this.#regions.set(inner, (region = this.#regionWithin(region, inner)));
    return region;
  }

  #regionWithin(outer: Region, node: Node): Region {
    const { name } = node;
    const role = attributeOf(node, 'role') ?? '';
    if (name === 'main' || name === 'article' || role === 'main') return 'content';
    if (name === 'header' || role === 'banner') return outer === 'none' ? 'header' : outer;
    // An article's own aside is part of it.
    if (name === 'aside' && node.parent?.name === 'article') return outer;
    if (AROUND_CONTENT.has(name) || ROLES_AROUND.test(role)) return 'around';
    // The wrapper of a whole page is often named for the sidebar or the menu that it has.
    const isWrapper = name === 'body' || sizeOf(node) > sizeOf(this.#document.root) / 3;
    return !isWrapper && outer !== 'around' && namesOf(node).some(({ isAround }) => isAround) ? 'around' : outer;
  }
}

/** By the classes of the element and of its close wrappers. */
function roleByClass(element: Node, isPicture: boolean): ImageRole | undefined {
  let node: Node | undefined = element;
  for (let level = 0; node && level < 4 && !/^(body|main|article)$/.test(node.name); level++, node = node.parent) {
    if (level > 0 && sizeOf(node) > MAX_WRAPPER_NODES) break;
    const role = namesOf(node).find((name) => name.role)?.role;
    // A gallery calls its thumbnails icons, a product's picture has a badge on it, and lazy loaders have placeholders.
    if (role && (isPicture ? mayBePhoto(role) : role !== 'decoration')) return role;
  }
  return undefined;
}
