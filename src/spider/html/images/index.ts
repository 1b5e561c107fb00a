// Finds the images that a page shows, links to or announces, with their alt texts and captions.
import type { Image, Page } from '../../context.ts';
import { hasRel } from '../../links/referrer-policy.ts';
import { withoutUserinfo } from '../../url/resolve.ts';
import { actsByAddress } from '../../links/actions.ts';
import type { Document } from '../document.ts';
import { attributeEntries, attributeOf, descendantsOf, stringValue, type Node } from '../tree/node.ts';
import type { Candidate } from './candidates.ts';
import { addressesInCss, mayHaveAddress, type CssAddresses } from './css.ts';
import { bareImageReference, jsonLdReferences, referencesIn, type ImageReference } from './references.ts';
import { StyleMatcher } from './style-matcher.ts';
import { captionFinder, tidyWords } from './words.ts';

/** The element behind each image that has one. */
export const imageElements = new WeakMap<object, Node>();

type Resolve = (address: string) => string | undefined;

/** An image that is written into its page. Its `url` is a data: address, which may be megabytes long. */
export type InlineImage = Omit<Image, 'candidates'>;

/** A data: address that is shorter than this holds a spacer or an icon. */
const MIN_INLINE_LENGTH = 500;

const inlineImages = new WeakMap<Document, InlineImage[]>();

/** One for each element that shows an image, then those that the page only announces, then those of `srcdoc` frames. */
export function findImages(document: Document): Image[] {
  const images: Image[] = [];
  const inline: InlineImage[] = [];
  for (const own of document.withSrcdocs) {
    const captionOf = captionFinder();
    for (const { kind, candidates, element, ...words } of referencesOf(own)) {
      const addresses = choose(candidates, (address) => own.resolve(address));
      // Beside another address, a data: address is a placeholder.
      const url = addresses?.url ?? inlineAmong(candidates);
      if (!url || (kind === 'link' && actsByAddress(url, element))) continue;
      const alt = tidyWords(words.alt ?? (kind === 'meta' ? announcedAlt(element) : undefined));
      const caption = element && kind !== 'meta' ? captionOf(element) : tidyWords(words.caption);
      const details = { kind, ...(alt && { alt }), ...(caption && { caption }) };
      if (addresses) images.push({ ...addresses, ...details });
      else inline.push({ url, ...details });
      if (addresses && element) imageElements.set(images.at(-1)!, element);
    }
  }
  inlineImages.set(document, inline);
  return images;
}

export function findInlineImages(document: Document): InlineImage[] {
  if (!inlineImages.has(document)) findImages(document);
  return inlineImages.get(document)!;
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
  for (const node of descendantsOf(document.tree.document)) {
    if (node.kind !== 'element' || document.isInert(node)) continue;
    referencesIn(node, add);
    if (node.name === 'picture') bareImageReference(node, add);
    else if (node.name === 'script') hasJsonLd ||= /ld\+json/i.test(attributeOf(node, 'type') ?? '');
    else if (node.name === 'style') {
      // What it defines counts as used, since a linked stylesheet may use it.
      for (const { selector, images } of cssIn(node).declarations) {
        if (images.length === 0 || !(matcher ??= new StyleMatcher(document.tree)).matches(selector)) continue;
        for (const candidates of images) add({ kind: 'background', candidates, element: node });
      }
    }
  }
  if (hasJsonLd) jsonLdReferences(document.root, add);
  return shown.concat(announced);
}

function cssIn(style: Node): CssAddresses {
  const css = stringValue(style);
  return addressesInCss(mayHaveAddress(css) ? css : '');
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

/** The absolute URLs of a page's images in all their sizes, each once. */
export function imagesOf(page: Pick<Page, 'images'>): string[] {
  return [...new Set(page.images().flatMap((image) => image.candidates))];
}
