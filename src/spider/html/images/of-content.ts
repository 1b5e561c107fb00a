import type { Image } from '../../context.ts';
import { mainContentOf } from '../content/main.ts';
import type { Document } from '../document.ts';
import { attributeOf, type Node } from '../tree/node.ts';
import { findImages } from './index.ts';
import { shownAs } from './shown-as.ts';

const FEATURED = /featured|hero|(post|lead|main|article|entry)[-_]+(image|thumbnail|photo|media)/i;

/** The content pictures that stand in the main content, and the featured one, which themes put outside it. */
export function contentImagesOf(document: Document): Image[] {
  const images = findImages(document).filter(({ role }) => role === 'content');
  const announced = new Set(images.flatMap(({ kind, url }) => (kind === 'meta' ? url : [])));
  const main = mainContentOf(document);
  return images.filter((image) => {
    const element = document.elements.get(image);
    if (image.kind === 'meta' || element?.tree !== document.tree) return false;
    if (main.has(element) || image.candidates.some((url) => announced.has(url))) return true;
    return isNamedFeatured(element) && !shownAs(document, element);
  });
}

function isNamedFeatured(element: Node): boolean {
  const nodes = [element, element.parent, element.parent?.parent];
  return nodes.some((node) => node && node.name !== 'body' && FEATURED.test(attributeOf(node, 'class') ?? ''));
}
