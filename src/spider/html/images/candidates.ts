import { attributeOf, type Node } from '../tree/node.ts';

/** One size or format of an image, as the page wrote it. */
export interface Candidate {
  address: string;
  /** Its width in pixels, as far as that can be guessed. */
  width: number;
}

/** For an element that states no width. */
export const USUAL_WIDTH = 300;

export const IMAGE_FILE = /\.(a?png|avif|bmp|gif|hei[cf]|jfif|jpe?g|jxl|svg|tiff?|webp)\s*($|[?#])/i;

/** Not `:src` and the like, which hold an expression. */
const ADDRESS =
  /^([\w-]*src|data-(.+-)?(src|original|lazy|lazyload|echo|url|image|img|full|hi-?res|zoom|(orig|large|medium)-file)(-(retina|2x))?)$/;
export const SRCSET = /^[\w-]*(srcset|bgset|original-set)$/;
const FULL_SIZE = /[-_](full|hi-?res|zoom|orig-file|large_image)\b/;
const DOUBLE_SIZE = /-(retina|2x|large|big|desktop)\b/;
const WIDTH_SLOT = /(?<!\{)\{width\}|%7Bwidth%7D/i;
/** For a template that lists no widths. Lazy loaders have it among their defaults. */
const GUESSED_WIDTH = 1080;
const PREVIEW = /low|lqip|thumb|placeholder|small|mobile/;
/** Where an image leads or may be shared, which is not the image. */
const NOT_ITS_ADDRESS = /^data-(pin|link|share|page|target|product)-url$/;

/**
 * A URL in a srcset may hold commas, and ends only at white space. A parser that keeps to the standard drops a
 * candidate with a bad descriptor, as in the bgset of lazy loaders, and here it is still an image.
 */
export function parseSrcset(srcset: string, shownWidth: number): Candidate[] {
  const candidates: Candidate[] = [];
  const url = /[^ \t\n\f\r,][^ \t\n\f\r]*/g;
  const descriptors = /(?:[^,(]+|\([^)]*\)?)*/y;
  for (let found; (found = url.exec(srcset));) {
    let end = found[0].length;
    while (found[0][end - 1] === ',') end--;
    descriptors.lastIndex = url.lastIndex;
    const described = end < found[0].length ? '' : descriptors.exec(srcset)![0];
    url.lastIndex += described.length;
    const [, amount, unit] = /\s([\d.]{1,9})([wx])\b/i.exec(described) ?? [];
    const width = (Number(amount) || 1) * (unit?.toLowerCase() === 'w' ? 1 : shownWidth);
    candidates.push({ address: found[0].slice(0, end), width });
  }
  return candidates;
}

export function shownWidthOf(element: Node): number {
  return Number(attributeOf(element, 'width')?.replace(/px$/, '')) || USUAL_WIDTH;
}

/** All that an `img` or a `source` offers, to a browser or to a lazy loader. */
export function candidatesOf(element: Node, shownWidth: number): Candidate[] {
  const names = new Set<string>();
  const candidates: Candidate[] = [];
  element.tree.eachAttribute(element.attributes, mayOffer, (name, value) => {
    if (!names.has(name)) for (const one of candidatesIn(name, value, element, shownWidth)) candidates.push(one);
    names.add(name);
  });
  return candidates;
}

const mayOffer = (name: string): boolean => name.endsWith('src') || name.endsWith('set') || name.startsWith('data-');

function candidatesIn(name: string, value: string, element: Node, shownWidth: number): Candidate[] {
  // What a loader puts in wins a tie, since the element holds a placeholder until then.
  const edge = name.includes('-') ? 0.5 : 0;
  if (SRCSET.test(name)) return parseSrcset(value, shownWidth).map((one) => ({ ...one, width: one.width + edge }));
  // Lazy loaders use the same names for switches, as in data-lazy="true".
  const isKnown = ADDRESS.test(name) && !NOT_ITS_ADDRESS.test(name) && (name.endsWith('src') || /[./]/.test(value));
  if (!isKnown && !holdsImage(name, value)) return [];
  const address = withWidth(value, element);
  // Any other template is for a script to fill in, as JSON is for one to read.
  if (edge && /\{\w+\}|\{\{|^\s*[[{]\s*["{]/.test(address)) return [];
  // A width that was only guessed may not be served, so any other candidate wins.
  if (address !== value) return [{ address, width: largestListedWidth(element) ?? -1 }];
  // An unknown attribute may hold a fallback or a spinner, so it wins only if its name says that it is larger.
  return [{ address, width: widthByName(name, shownWidth) + (isKnown ? edge : -0.5) }];
}

/** Fills in a lazy loader's template, such as photo_{width}x.jpg. */
export function withWidth(address: string, element: Node): string {
  if (!WIDTH_SLOT.test(address)) return address;
  const pieces = address.split(WIDTH_SLOT);
  return pieces.join(String(largestListedWidth(element) ?? GUESSED_WIDTH));
}

function largestListedWidth(element: Node): number | undefined {
  const widths =
    attributeOf(element, 'data-widths')
      ?.slice(0, 500)
      .match(/\d{2,5}/g) ?? [];
  return widths.reduce((most, width) => Math.max(most, Number(width)), 0) || undefined;
}

/** Loaders and galleries name their attributes freely, so this goes by the value: a path to an image file. */
export function holdsImage(name: string, value: string): boolean {
  if (!name.startsWith('data-') || !IMAGE_FILE.test(value)) return false;
  const path = value.trim().split(/[?#]/, 1)[0]!;
  return path.includes('/') && !/[\s"'<>{}|]/.test(path) && IMAGE_FILE.test(path);
}

function widthByName(name: string, shownWidth: number): number {
  if (FULL_SIZE.test(name)) return Infinity;
  if (PREVIEW.test(name) || name.endsWith('medium-file')) return 0;
  return DOUBLE_SIZE.test(name) ? 2 * shownWidth : shownWidth;
}
