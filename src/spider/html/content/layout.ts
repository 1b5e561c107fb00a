// A page's outline, with what is known of the page as a whole.
import type { Document } from '../document.ts';
import { attributeAt, type Box } from './box.ts';
import { Declared } from './declared.ts';
import { commentsIn, isDiscussion } from './discussion.ts';
import { holds, inheritedKinds } from './measures.ts';
import { hashed, KIND } from './names.ts';
import { outlineOf, type PageOutline } from './outline.ts';
import { wordsOf } from './text-block.ts';

export interface PageLayout extends PageOutline {
  isDiscussion: boolean;
  isProduct: boolean;
  declared: Declared;
  /** What the page marks as its main part. */
  main: Box | undefined;
  /** The block that heads the content, or -1. */
  headline: number;
  titleWords: Set<number>;
  /** Each two words in a row of what the page's markup gives as its description or text. */
  descriptionPairs: Set<number>;
}

/** The outline leaves out readers' comments, and the menus and footers that are marked as such. */
export function layoutOf(document: Document): PageLayout {
  const { root } = document;
  const declared = new Declared(document);
  const titleWords = new Set(wordsOf(declared.titles));
  let outline = outlineOf(root, [], false);
  const isBare = outline.blocks.length === 0;
  if (isBare) outline = outlineOf(root, [], true);
  let main = mainBox(outline);
  let headline = headlineOf(outline, main, titleWords);
  const comments = commentsIn(outline, headline);
  const discussed = isDiscussion(outline, declared, headline, comments);
  if (!discussed && comments.length > 0) {
    const rest = outlineOf(
      root,
      comments.map(({ index }) => index),
      isBare,
    );
    if (rest.blocks.length + rest.pictures.length > 0) {
      outline = rest;
      main = mainBox(outline);
      headline = headlineOf(outline, main, titleWords);
    }
  }
  const description = wordsOf(declared.descriptions);
  const descriptionPairs = new Set<number>();
  for (let at = 1; at < description.length; at++) descriptionPairs.add(hashed(description[at - 1]!, description[at]!));
  const { tree, boxes, blocks, pictures, texts, strings, words, omitted } = outline;
  // Spreading `outline` would give V8 objects of several shapes, and it would compile all that follows for each.
  return {
    tree,
    boxes,
    blocks,
    pictures,
    texts,
    strings,
    words,
    omitted,
    declared,
    main,
    isDiscussion: discussed,
    isProduct: isProduct(outline, declared, headline),
    headline,
    titleWords,
    descriptionPairs,
  };
}

const MOST_PRICES = 12;

/** Whether the page offers one product. Lists of products declare them too, and so do firms that want stars. */
function isProduct({ tree, blocks }: PageOutline, { types, type }: Declared, headline: number): boolean {
  if (/Article\b|Posting\b|CollectionPage/.test(types)) return false;
  const products = types.match(/\bProduct\b/g)?.length ?? 0;
  if (products > 2 && /\bItemList\b/.test(types)) return false;
  if (/\bProductGroup\b/.test(types)) return true;
  const isOfOne = products > 0 || blocks.filter(({ prices }) => prices > 0).length <= MOST_PRICES;
  if (/^(?:og:)?product(?:\.item)?$/.test(type) && isOfOne) return true;
  if (products > 0 && products <= 3 && /Offer\b/.test(types)) return true;
  for (let box: Box | undefined = blocks[headline]?.box; box; box = box.parent) {
    if (attributeAt(tree, box.index, 'itemtype')?.endsWith('/Product')) return true;
  }
  return false;
}

function mainBox({ tree, boxes }: PageOutline): Box | undefined {
  const isMain = ({ index, name, kinds }: Box): boolean =>
    (kinds & (KIND.main | KIND.unshown)) === KIND.main &&
    (name === 'main' || attributeAt(tree, index, 'role') === 'main');
  return boxes.filter(isMain).sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}

const AROUND_CONTENT = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.unshown;

/** The heading that is most like the page's title, with a preference for an `h1` and against a site's linked name. */
function headlineOf({ blocks, boxes, words }: PageOutline, main: Box | undefined, titleWords: Set<number>): number {
  const inherited = inheritedKinds(boxes, (box) => box.to - box.from < blocks.length / 3);
  const hasOwnHeading = main !== undefined && blocks.slice(main.from, main.to).some(({ box }) => box.heading === 1);
  let [best, bestScore] = [-1, 0.5];
  blocks.forEach(({ box, firstWord, endWord, linked }, at) => {
    if (box.heading === 0 || box.heading > 3) return;
    const common = words.slice(firstWord, endWord).filter((word) => titleWords.has(word));
    const shared = common.length > 1 ? new Set(common).size : common.length;
    const likeness = (2 * shared) / (endWord - firstWord + titleWords.size || 1);
    const kinds = inherited[box.at]!;
    const isBanner = (kinds & KIND.header) !== 0 && (main ? !holds(main, at) : linked > 0 && !(kinds & KIND.article));
    const doubts =
      Number(linked > 0) +
      2 * Number(isBanner && (linked > 0 || hasOwnHeading)) +
      Number((kinds & AROUND_CONTENT) !== 0);
    const score = likeness + (box.heading === 1 ? 0.6 : 0) - 0.3 * doubts;
    if (score > bestScore) [best, bestScore] = [at, score];
  });
  return best;
}
