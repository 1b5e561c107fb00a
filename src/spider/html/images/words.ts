// Tidies what a page says of a picture, and tells words that describe it from those that only fill the place.
import { unescape } from 'node:querystring';
import { collapseSpace } from '../tree/write-out.ts';

export const MAX_WORDS_LENGTH = 2000;

/** What cameras, editors and themes write when nobody has written anything. */
const FILLER = new Set(
  `a alt am an at bild blank caption click copy cropped default design description dsc dscf dscn e enlarge expand featured
  file final foto full here image imagem imagen images img imgp large larger main no none null of open original photo
  photograph pic picture placeholder pm preview pxl scaled screen screenshot see shot size slide small text the this
  thumb thumbnail title to undefined unnamed untitled version view whatsapp zoom`.split(/\s+/),
);
/** No filler is longer, so a longer text need not be taken apart. */
const MAX_FILLER_LENGTH = 120;
const ENDING = /\.(a?png|avif|bmp|gif|hei[cf]|jfif|jpe?g|jxl|svg|tiff?|webp)$/i;
/** As in `red_fox`, `red-fox-2` and `3f9a1c7e22b0`. */
const SLUG = /^(?=[!-~]+$)(.*_|(.*-){2}|.*-\d+$|(.*\d){5}|https?:)/;
const NUMBERED = /^\p{L}+\.? #?\d{1,2}( of \d{1,2})?$/u;
const CREDIT =
  /^\(?(©|((photo(graph)?|image|picture|illustration|screenshot|foto|bild)s?( credit)?|credit|source) ?:|(photo|image) (by|courtesy|via) )/i;
const AGENCY = /^(\S+ ){0,3}(\S*\/ ?)?(getty images|shutterstock|unsplash|reuters|alamy|istock)\W*$/i;

/** On one line and cut to length, or undefined if there is nothing to it. */
export function tidyWords(text: unknown): string | undefined {
  if (typeof text !== 'string' || text === '') return undefined;
  return collapseSpace(text.slice(0, 10 * MAX_WORDS_LENGTH)).slice(0, MAX_WORDS_LENGTH) || undefined;
}

const lettersOf = (text: string): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, '');

/** Whether tidy words say anything of the picture at this address, as its file's name or `IMG 0042` does not. */
export function isCaption(text: string, url: string): boolean {
  if (ENDING.test(text)) {
    if (!text.includes(' ') || lettersOf(unescape(url.slice(0, MAX_WORDS_LENGTH))).includes(lettersOf(text)))
      return false;
  }
  if (text.length > MAX_FILLER_LENGTH) return true;
  if (SLUG.test(text)) return false;
  if (NUMBERED.test(text)) return true;
  const words = text
    .replace(ENDING, '')
    .toLowerCase()
    .split(/[^\p{L}\p{M}]+/u);
  return words.some((word) => word.length > (/^[a-z]$/.test(word) ? 1 : 0) && !FILLER.has(word));
}

/** `Figure 3` and `Photo: Ada Lovelace` are captions, but do not say what is shown. */
export function isMereLabel(caption: string): boolean {
  return caption.length <= MAX_FILLER_LENGTH && [NUMBERED, CREDIT, AGENCY].some((label) => label.test(caption));
}
