// Finds the images that a page shows, links to or announces, with their alt texts, captions and roles.
import { oncePer } from '../../../util/collections.ts';
import type { Image } from '../../context.ts';
import { hasRel } from '../../links/referrer-policy.ts';
import { withoutUserinfo } from '../../url/resolve.ts';
import { actsByAddress } from '../../links/actions.ts';
import type { Document } from '../document.ts';
import { attributeEntries, attributeOf, stringValue, type Node } from '../tree/node.ts';
import type { Candidate } from './candidates.ts';
import { CaptionFinder } from './captions.ts';
import { addressesInCss, type CssAddresses } from './css.ts';
import {
  bareImageReference,
  elementsWithImages,
  jsonLdReferences,
  referencesIn,
  type ImageReference,
} from './references.ts';
import type { ImageRole } from './role-names.ts';
import { RoleFinder } from './roles.ts';
import { StyleMatcher } from './style-matcher.ts';
import { isCaption, tidyWords } from './words.ts';

type Resolve = (address: string) => string | undefined;

/** An image that is written into its page. Its `url` is a data: address, which may be megabytes long. */
export type InlineImage = Omit<Image, 'candidates'>;

/** A data: address that is shorter than this holds a spacer or an icon. */
const MIN_INLINE_LENGTH = 500;

/** A reference with its addresses resolved. One with no `candidates` is written into its page. */
interface Located {
  reference: ImageReference;
  /** The page, or one of its `srcdoc` frames. */
  holder: Document;
  url: string;
  candidates?: readonly string[];
}

const located = oncePer(locate);
const described = oncePer(describe);

/** One for each element that shows an image, then those that the page only announces, then those of `srcdoc` frames. */
export function findImages(document: Document): readonly Image[] {
  return described(document).images;
}

/** The `url` of each, with no words and no roles worked out. */
export function findImageUrls(document: Document): string[] {
  return located(document).flatMap(({ url, candidates }) => (candidates ? url : []));
}

export function findInlineImages(document: Document): readonly InlineImage[] {
  return located(document).every(({ candidates }) => candidates) ? [] : described(document).inline;
}

/** The absolute URLs of a page's images in all their sizes, each once. It works out no words and no roles. */
export function imagesOf(document: Document): string[] {
  const urls = new Set<string>();
  for (const { candidates = [] } of located(document)) for (const url of candidates) urls.add(url);
  return [...urls];
}

function locate(document: Document): Located[] {
  const found: Located[] = [];
  for (const holder of document.withSrcdocs) {
    const resolve: Resolve = (address) => holder.resolve(address);
    for (const reference of referencesOf(holder)) {
      const addresses = choose(reference.candidates, resolve);
      // Beside another address, a data: address is a placeholder.
      const url = addresses?.url ?? inlineAmong(reference.candidates);
      if (!url || (reference.kind === 'link' && actsByAddress(url, reference.element))) continue;
      found.push({ reference, holder, url, candidates: addresses?.candidates });
    }
  }
  return found;
}

function describe(document: Document): { images: Image[]; inline: InlineImage[] } {
  const found: ReturnType<typeof describe> = { images: [], inline: [] };
  const captions = new CaptionFinder();
  const finders = new Map(document.withSrcdocs.map((holder) => [holder, new RoleFinder(holder)]));
  const shownRoles = new Map<string, ImageRole>();
  for (const { reference, holder, url, candidates } of located(document)) {
    const { kind, element } = reference;
    const isShown = element !== undefined && kind !== 'meta';
    const alt = tidyWords(reference.alt ?? (kind === 'meta' ? announcedAlt(element) : undefined));
    const shown = isShown ? captions.shown(element, url) : undefined;
    const given = isShown ? (shown ?? captions.hidden(element, url)) : tidyWords(reference.caption);
    const caption = given && (isShown || isCaption(given, url)) ? given : undefined;
    // A page may announce its logo as its picture, and how it shows the file says more.
    const asShown = isShown ? undefined : shownRoles.get(url);
    const role =
      asShown ?? finders.get(holder)!.of(reference, { url, candidates, alt, hasShownCaption: Boolean(shown) });
    for (const one of (isShown && candidates) || []) if (shownRoles.get(one) !== 'content') shownRoles.set(one, role);

    const details = { kind, role, ...(alt && { alt }), ...(caption && { caption }) };
    if (candidates) found.images.push({ url, candidates, ...details });
    else found.inline.push({ url, ...details });
    if (candidates && element) document.elements.set(found.images.at(-1)!, element);
  }
  return found;
}

export function inlineAmong(candidates: Candidate[]): string | undefined {
  return candidates.findLast(({ address }) => address.length >= MIN_INLINE_LENGTH && /^\s*data:/i.test(address))
    ?.address;
}

function referencesOf(document: Document): ImageReference[] {
  const shown: ImageReference[] = [];
  const announced: ImageReference[] = [];
  const add = (reference: ImageReference): void => void (reference.kind === 'meta' ? announced : shown).push(reference);
  let hasJsonLd = false;
  let matcher: StyleMatcher | undefined;
  for (const node of elementsWithImages(document.tree)) {
    if (document.isInert(node)) continue;
    referencesIn(node, add);
    if (node.name === 'picture') bareImageReference(node, add);
    else if (node.name === 'script') hasJsonLd ||= /ld\+json/i.test(attributeOf(node, 'type') ?? '');
    else if (node.name === 'style') {
      // What it defines counts as used, since a linked stylesheet may use it.
      for (const { selector, images } of cssIn(node).declarations) {
        if (!images.some(hasUsableAddress) || !(matcher ??= new StyleMatcher(document.tree)).matches(selector))
          continue;
        for (const candidates of images) add({ kind: 'background', candidates, element: node });
      }
    }
  }
  if (hasJsonLd) jsonLdReferences(document.root, add);
  return shown.concat(announced);
}

/** Themes write many small icons into their CSS, which are not worth matching a selector for. */
function hasUsableAddress(candidates: Candidate[]): boolean {
  return candidates.some(({ address }) => address.length >= MIN_INLINE_LENGTH || !address.startsWith('data:'));
}

function cssIn(style: Node): CssAddresses {
  return addressesInCss(stringValue(style));
}

/** Of candidates that seem equally large the last wins, which in a `picture` is the one in the oldest format. */
export function choose(written: Candidate[], resolve: Resolve): Pick<Image, 'url' | 'candidates'> | undefined {
  const urls = new Set<string>();
  let best: Candidate | undefined;
  for (const { address, width } of written) {
    // An empty address or a bare fragment would stand for the page itself.
    const resolved = /^\s*(#|$)/.test(address) ? undefined : resolve(address);
    if (!resolved) continue;
    const url = withoutUserinfo(resolved);
    urls.add(url);
    if (!best || width >= best.width) best = { address: url, width };
  }
  return best && { url: best.address, candidates: [...urls] };
}

/** Open Graph puts an image's details straight after it. */
function announcedAlt(meta: Node | undefined): string | undefined {
  const following = meta?.tree.elementsNamed(['meta'], meta.end, Math.min(meta.end + 12, meta.tree.size)) ?? [];
  for (const next of following) {
    const property = attributeOf(next, 'property') ?? attributeOf(next, 'name') ?? '';
    if (!/^(og|twitter):image:/.test(property)) break;
    if (property.endsWith(':alt')) return attributeOf(next, 'content');
  }
  return undefined;
}

/** The absolute URLs of the stylesheets that a page links to or imports. */
export function findStylesheets(document: Document): readonly string[] {
  const addresses = document.select('link[href], style').flatMap((element) => {
    if (document.isInert(element)) return [];
    if (element.name === 'style') return cssIn(element).imports;
    if (isForPrint(element)) return [];
    return hasRel(element, 'stylesheet') || attributeOf(element, 'as') === 'style' ? attributeOf(element, 'href')! : [];
  });
  return resolveAll(addresses, (address) => document.resolve(address));
}

/** Pages also mark a stylesheet so to load it late, and then have a script switch it on. */
function isForPrint(link: Node): boolean {
  const isSwitched = attributeEntries(link).some(([name]) => name === 'onload' || name.startsWith('data-'));
  return attributeOf(link, 'media')?.trim().toLowerCase() === 'print' && !isSwitched;
}

export function resolveAll(addresses: string[], resolve: Resolve): readonly string[] {
  const written = addresses.map((address) => ({ address, width: 0 }));
  return choose(written, resolve)?.candidates ?? [];
}
