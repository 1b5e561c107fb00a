import { attributeOf, childrenOf, contains, walk, type Node } from '../tree/node.ts';
import { SEPARATING, UNSEEN } from '../tree/tags.ts';
import { IMAGE_FILE } from './candidates.ts';
import { firstIn, imgAt, linkAround, sizeOf } from './nearby.ts';
import { isCaption, MAX_WORDS_LENGTH, tidyWords } from './words.ts';

const MAX_NODES = 300;
/** A caption is looked for this far up from its image. */
const MAX_LEVELS = 6;
/** A block with more nodes than this is no wrapper of one picture and its caption. */
const MAX_WRAPPER_NODES = 40;
/** Design systems also call a small font `text-caption`. */
const CAPTION_CLASS = /(?<!\b(text|font|type|typography|no)-{1,2})caption/i;

/** Outside a figure, the word is also used for bylines and buttons. */
const PICTURE_CAPTION_CLASS =
  /(^|\s|(image|img|media|photo|picture|asset|thumb|gallery|wp|fig(ure)?)[-_]{0,2})caption/i;

const hasCaptionClass = (node: Node): boolean => CAPTION_CLASS.test(attributeOf(node, 'class') ?? '');
const isShownImg = ({ name, parent }: Node): boolean => name === 'img' && parent!.name !== 'noscript';

/** Finds the captions of one page's images. */
export class CaptionFinder {
  readonly #known = new Map<Node, string | undefined>();

  /** The one that a reader sees beside the picture. */
  shown(element: Node, url: string): string | undefined {
    for (let level = 0, around = element.parent; around && level < MAX_LEVELS; level++, around = around.parent) {
      if (!this.#known.has(around)) this.#known.set(around, textOf(captionIn(around)));
      const caption = this.#known.get(around);
      if (caption && isCaption(caption, url)) return caption;
    }
    return undefined;
  }

  /** The one for a tooltip or a lightbox. A thumbnail and its link to the whole picture share theirs. */
  hidden(element: Node, url: string): string | undefined {
    const link = linkAround(element);
    const partner =
      element.name === 'a' ? imgAt(element) : link && IMAGE_FILE.test(attributeOf(link, 'href') ?? '') && link;
    for (const name of ['data-caption', 'title']) {
      for (const holder of partner ? [element, partner] : [element]) {
        const value = attributeOf(holder, name);
        // Lightboxes take markup.
        const caption = tidyWords(name === 'title' ? value : value?.replaceAll(/<\/?[a-z][^<>]*>/gi, ' '));
        if (caption && isCaption(caption, url)) return caption;
      }
    }
    return undefined;
  }
}

function captionIn(block: Node): Node | undefined {
  const isFigure = block.name === 'figure';
  if (isFigure || hasCaptionClass(block)) {
    const children = childrenOf(block);
    const own = children.find(({ name }) => name === 'figcaption') ?? children.findLast(hasCaptionClass);
    if (own) return own;
  }
  if (sizeOf(block) > (isFigure ? MAX_NODES : MAX_WRAPPER_NODES)) return undefined;
  // Any other caption counts if there is only one picture that it can be of.
  const isCaptionHere = (node: Node): boolean =>
    node.name === 'figcaption' ||
    (isFigure ? CAPTION_CLASS : PICTURE_CAPTION_CLASS).test(attributeOf(node, 'class') ?? '');
  const caption = firstIn(block, MAX_NODES, isCaptionHere);
  const img = caption && firstIn(block, MAX_NODES, isShownImg);
  if (!img || contains(caption, img) || (!isFigure && caption.index < img.index)) return undefined;
  return firstIn(block, MAX_NODES, (node) => node.index > img.index && isShownImg(node)) ? undefined : caption;
}

function textOf(caption: Node | undefined): string | undefined {
  if (!caption) return undefined;
  let text = '';
  function separate({ name }: Node): void {
    if (SEPARATING.has(name)) text += ' ';
  }
  walk(caption, {
    enter(node) {
      if (node.index >= caption.index + MAX_NODES || UNSEEN.has(node.name)) return false;
      if (node.kind === 'text') text += node.value.slice(0, MAX_WORDS_LENGTH);
      else separate(node);
      return true;
    },
    leave: separate,
  });
  return tidyWords(text);
}
