import type { Image } from '../../context.ts';
import { hasRel } from '../../links/referrer-policy.ts';
import { isPlainObject } from '../../shape.ts';
import { sharedJsonLdOf } from '../extract/structured.ts';
import { attributeOf, childrenOf, NO_ATTRIBUTES, type Attributes, type Node, type Tree } from '../tree/node.ts';
import {
  candidatesOf,
  holdsImage,
  IMAGE_FILE,
  parseSrcset,
  shownWidthOf,
  SRCSET,
  USUAL_WIDTH,
  withWidth,
  type Candidate,
} from './candidates.ts';
import { imagesInStyle, mayHaveAddress } from './css.ts';
import { imgAt } from './nearby.ts';
import type { ImageRole } from './role-names.ts';

/** An image as the page wrote it. */
export interface ImageReference {
  kind: Image['kind'];
  candidates: Candidate[];
  element?: Node;
  alt?: unknown;
  caption?: unknown;
  /** Where what announces it says so. */
  role?: ImageRole;
}

const IMG = new Set(['img', 'amp-img', 'amp-anim']);
const WITH_IMAGES = new Set([...IMG, ...'input image object embed video amp-video a area meta link'.split(' ')]);
const WORTH_A_LOOK = new Set([...WITH_IMAGES, 'picture', 'style']);
const IMAGE_OBJECT = /\bImageObject\b/;
const ANNOUNCEMENT = /^(og:image(:url|:secure_url)?|twitter:image(:src)?|image|thumbnail(url)?)$/i;
const BACKGROUND = /^(background|data-(.+-)?(bg|background)(-?(image|img|src|url|hidpi|multi))?(-set)?)$/;
const LAZY = /^data-(.+-)?(src|original|lazy|image|img|full|thumb)(-url)?$/;
const JSON_LD_PROPERTIES = new Set([
  'image',
  'logo',
  'photo',
  'thumbnail',
  'thumbnailUrl',
  'screenshot',
  'primaryImageOfPage',
]);
const DATA_OR_BACKGROUND = ['data-', 'background'];
const STYLE = ['style'];
/** How far back from an `img` its sources are sought. */
const MAX_SIBLINGS = 200;

const only = (address: string | undefined): Candidate[] => (address ? [{ address, width: USUAL_WIDTH }] : []);

const mayNameImage = (key: string): boolean => key === 'style' || key === 'background' || key.startsWith('data-');

/** Whether any such attribute has a character that every address has one of, or a reference to one. */
const mayHoldImage = (tree: Tree, attributes: Attributes): boolean =>
  tree.mayHaveAttribute(attributes, DATA_OR_BACKGROUND, './(&') || tree.mayHaveAttribute(attributes, STYLE, '(&');

const mayNameBackground = (key: string): boolean => key === 'style' || BACKGROUND.test(key);

/** Whether an attribute that `mayNameImage` passed is worth a closer look. */
function seemsToName(key: string, value: string): boolean {
  if (key === 'style') return mayHaveAddress(value);
  return IMAGE_FILE.test(value) || (value !== '' && (BACKGROUND.test(key) || SRCSET.test(key)));
}

/** Those that may show, link to or announce one. It makes no node of the others, which are most. */
export function elementsWithImages(tree: Tree): Node[] {
  const found: Node[] = [];
  let isFound = false;
  const look = (key: string, value: string): void => {
    isFound ||= seemsToName(key, value);
  };
  for (let at = 0; at < tree.size; at++) {
    const { kind, name } = tree.tagAt(at);
    if (kind !== 'element') continue;
    const attributes = tree.attributesAt(at);
    if (name === 'a') isFound = IMAGE_FILE.test(tree.attribute(attributes, 'href') ?? '');
    else if (name === 'script') isFound = tree.attribute(attributes, 'type') !== undefined;
    else isFound = WORTH_A_LOOK.has(name);
    if (!isFound && attributes !== NO_ATTRIBUTES && mayHoldImage(tree, attributes))
      tree.eachAttribute(attributes, mayNameImage, look);
    if (isFound) found.push(tree.nodeAt(at));
  }
  return found;
}

/** Adds what one element shows, links to or announces. */
export function referencesIn(element: Node, add: (reference: ImageReference) => void): void {
  const { name, tree } = element;
  const attributes: string[] = [];
  // The other attributes of an img are its candidates.
  const wants = IMG.has(name) ? mayNameBackground : mayNameImage;
  if (mayHoldImage(tree, element.attributes))
    tree.eachAttribute(element.attributes, wants, (key, value) => attributes.push(key, value));
  if (attributes.length === 0 && !WITH_IMAGES.has(name)) return;
  const see = (kind: Image['kind'], candidates: Candidate[], alt?: string): void => {
    if (candidates.length === 0) return;
    // What is preloaded and not shown is for a stylesheet or a script.
    const role = kind === 'meta' && hasRel(element, 'preload') ? 'decoration' : undefined;
    add({ kind, candidates, element, alt: kind === 'link' ? altInside(element) : alt, role });
  };
  const attribute = (name: string): string | undefined => attributeOf(element, name);
  const isImg = IMG.has(name) || (name === 'input' && attribute('type')?.toLowerCase() === 'image');

  if (isImg) see('img', imgCandidates(element), attribute('alt'));
  else if (name === 'image') see('img', only(attribute('href') ?? attribute('xlink:href') ?? attribute('src')));
  else if (name === 'object' || name === 'embed') see('img', ifImageFile(attribute('data') ?? attribute('src')));
  else if (name === 'video' || name === 'amp-video')
    see('poster', only(attribute('data-poster') ?? attribute('poster')));
  else if (name === 'a' || name === 'area') see('link', linked(attribute('href')));
  else if (name === 'meta' || name === 'link') see('meta', announced(element));

  for (let at = 0; at < attributes.length; at += 2) {
    const key = attributes[at]!;
    const value = attributes[at + 1]!;
    const isBackground = key !== 'style' && BACKGROUND.test(key);
    if (key === 'style' || (isBackground && /url\(/i.test(value))) {
      for (const one of imagesInStyle(value)) see('background', one);
    } else if (isBackground)
      see('background', /\.[a-z]|\/\w+\/|^data:/i.test(value) ? only(withWidth(value, element)) : []);
    else if (isImg || name === 'source') continue;
    else if (SRCSET.test(key)) see('background', parseSrcset(value, USUAL_WIDTH));
    else if (key === 'data-poster' && name === 'video') continue;
    else if (LAZY.test(key) || holdsImage(key, value)) see('background', ifImageFile(withWidth(value, element)));
  }
}

/** As in a browser, the sources of a `picture` belong to the `img` that follows them. */
function imgCandidates(img: Node): Candidate[] {
  const width = shownWidthOf(img);
  const elements = [img];
  // A lazy loader may keep the img in a noscript, and old parsers put it inside the last source.
  const holder = [img.parent, img.parent?.parent].find((node) => node?.name === 'picture');
  let before = holder && (img.parent === holder ? img : img.parent)?.previous;
  for (let steps = 0; before && steps < MAX_SIBLINGS; steps++, before = before.previous) {
    if (imgAt(before)) break;
    if (before.name === 'source') elements.push(before);
  }
  return elements.reverse().flatMap((element) => candidatesOf(element, width));
}

/** For a `picture` whose `img` a script is yet to make. */
export function bareImageReference(element: Node, add: (reference: ImageReference) => void): void {
  const children = childrenOf(element);
  const rest = children.slice(children.findLastIndex(imgAt) + 1);
  const sources = rest.filter(({ name }) => name === 'source');
  add({ kind: 'img', element, candidates: sources.flatMap((source) => candidatesOf(source, USUAL_WIDTH)) });
}

function ifImageFile(address: string | undefined): Candidate[] {
  return address && IMAGE_FILE.test(address) ? only(address) : [];
}

/** Not `share?picture=a.jpg`, nor a wiki's page about `File:a.jpg`. */
function linked(address: string | undefined): Candidate[] {
  if (!address || !IMAGE_FILE.test(address)) return [];
  const path = address.split(/[?#]/, 1)[0]!;
  return IMAGE_FILE.test(path) && !/\/(wiki|blob)\/|\/File(:|%3a)/i.test(path) ? only(address) : [];
}

function altInside(link: Node): string | undefined {
  const img = imgAt(link);
  return img && attributeOf(img, 'alt');
}

function announced(element: Node): Candidate[] {
  const attribute = (name: string): string | undefined => attributeOf(element, name);
  const isNamed =
    ['property', 'name', 'itemprop'].some((name) => ANNOUNCEMENT.test(attribute(name)?.trim() ?? '')) ||
    isOfImageObject(element);
  if (element.name === 'meta') return isNamed ? only(attribute('content')) : [];
  const isImage = isNamed || hasRel(element, 'image_src') || attribute('as') === 'image';
  return isImage ? [...only(attribute('href')), ...parseSrcset(attribute('imagesrcset') ?? '', USUAL_WIDTH)] : [];
}

function isOfImageObject(element: Node): boolean {
  const type =
    /^(url|contentUrl)$/.test(attributeOf(element, 'itemprop') ?? '') &&
    element.parent &&
    attributeOf(element.parent, 'itemtype');
  return IMAGE_OBJECT.test(type || '');
}

export function jsonLdReferences(root: Node, add: (reference: ImageReference) => void): void {
  const pending: [value: unknown, isImage: boolean, role?: ImageRole][] = [[sharedJsonLdOf(root), false]];
  // The list grows as it is read, since JSON can nest deeper than the call stack.
  for (const [value, isImage, role] of pending) {
    if (typeof value === 'string' && isImage) add({ kind: 'meta', candidates: only(value), role });
    else if (Array.isArray(value)) for (const entry of value) pending.push([entry, isImage, role]);
    else if (isPlainObject(value)) {
      const address = value.contentUrl ?? value.url;
      const types = [value['@type']]
        .flat()
        .filter((type) => typeof type === 'string')
        .join(' ');
      if ((isImage || IMAGE_OBJECT.test(types)) && typeof address === 'string') {
        add({ kind: 'meta', candidates: only(address), caption: value.caption, role });
      }
      const ofOwner = /\bPerson\b/.test(types) ? 'avatar' : /Organization\b/.test(types) ? 'logo' : undefined;
      for (const key in value) {
        const isImageKey = JSON_LD_PROPERTIES.has(key);
        if (!isImageKey && typeof value[key] !== 'object') continue;
        pending.push([value[key], isImageKey, key === 'logo' ? 'logo' : isImageKey ? ofOwner : undefined]);
      }
    }
  }
}
