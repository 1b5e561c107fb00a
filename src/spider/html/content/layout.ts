// A page's outline, with what is known of the page as a whole.
import type { Document } from '../document.ts';
import { attributeOf, elementsNamed, stringValue, type Node } from '../tree/node.ts';
import { commentsIn, isDiscussion } from './discussion.ts';
import { hashed, KIND } from './names.ts';
import { TextBlock, count, outlineOf, type Box, type PageOutline } from './outline.ts';

export interface PageLayout extends PageOutline {
  isDiscussion: boolean;
  /** The text of each JSON-LD block. */
  declarations: string[];
  /** The block that heads the content, or -1. */
  headline: number;
  titleWords: Set<number>;
  /** Each two words in a row of what the page's markup gives as its description or text. */
  descriptionPairs: Set<number>;
  /** What Open Graph says that the page is. */
  type: string;
}

const DECLARED_TEXT = /"(?:description|articleBody|text)": ?"[^"]{40,1500}/g;

/** The outline leaves out readers' comments, and the menus that are marked as such, which are much of most pages. */
export function layoutOf(document: Document): PageLayout {
  const { root } = document;
  const trimmed = outlineOf(root, menusIn(root));
  const whole = trimmed.blocks.length > 0 ? trimmed : outlineOf(root, []);
  const declarations = elementsNamed(root, 'script')
    .filter((node) => attributeOf(node, 'type')?.includes('ld+json'))
    .map(stringValue);
  const metas = new Map(
    elementsNamed(root, 'meta', 'link')
      .reverse()
      .map((node) => [attributeOf(node, node.name === 'link' ? 'rel' : 'property') ?? attributeOf(node, 'name'), node]),
  );
  const meta = (name: string, other = name): string => {
    const found = metas.get(name) ?? metas.get(other);
    return (found && (attributeOf(found, 'content') ?? attributeOf(found, 'href'))) ?? '';
  };
  const wordsOf = (text: string): number[] => {
    const words: number[] = [];
    count(text, new TextBlock(whole.boxes[0]!, 0), words);
    return words;
  };
  const titleWords = new Set(wordsOf(`${document.title} ${meta('og:title')}`));
  const declared = declarations.flatMap((text) => text.match(DECLARED_TEXT) ?? []).slice(0, 10);
  const description = wordsOf([meta('description', 'og:description'), ...declared].join(' '));
  const discussed = isDiscussion(whole, declarations, [document.response.url, meta('canonical', 'og:url')]);
  const headline = headlineOf(whole, titleWords);
  const comments = discussed ? [] : commentsIn(whole, headline).map(({ node }) => node);
  const rest = comments.length > 0 ? outlineOf(root, [...whole.omitted, ...comments]) : whole;
  const outline = rest.blocks.length + rest.pictures.length > 0 ? rest : whole;
  return {
    ...outline,
    declarations,
    isDiscussion: discussed,
    headline: outline === whole ? headline : headlineOf(outline, titleWords),
    titleWords,
    descriptionPairs: new Set(description.map((word, at) => hashed(description[at - 1] ?? 0, word))),
    type: meta('og:type'),
  };
}

/** A `nav` that was never closed holds the rest of the page, and is no menu. */
function menusIn(root: Node): Node[] {
  let end = 0;
  return elementsNamed(root, 'nav').filter((nav) => {
    if (nav.index < end) return false;
    end = nav.end;
    return elementsNamed(nav, 'h1', 'main', ...(nav.end === nav.parent?.end ? ['p'] : [])).length === 0;
  });
}

export const holds = ({ from, to }: Box, block: number): boolean => from <= block && block < to;

/** What the page marks as its main part. */
export function mainBox(boxes: Box[]): Box | undefined {
  const isMain = ({ node, kinds }: Box): boolean =>
    (kinds & KIND.main) !== 0 &&
    (kinds & KIND.unshown) === 0 &&
    (node.name === 'main' || attributeOf(node, 'role') === 'main');
  return boxes.filter(isMain).sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}

const AROUND_CONTENT = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.unshown;

/** The heading that is most like the page's title, with a preference for an `h1` and against a site's linked name. */
function headlineOf({ blocks, boxes, words }: PageOutline, titleWords: Set<number>): number {
  const inherited = inheritedKinds(boxes, (box) => box.to - box.from < blocks.length / 3);
  const main = mainBox(boxes);
  const hasOwnHeading = main !== undefined && blocks.slice(main.from, main.to).some(({ box }) => box.heading === 1);
  let [best, bestScore] = [-1, 0.5];
  blocks.forEach(({ box, firstWord, endWord, linked }, at) => {
    if (box.heading === 0 || box.heading > 3) return;
    const shared = new Set(words.slice(firstWord, endWord).filter((word) => titleWords.has(word))).size;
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

/** For each box, its own kinds and those of the boxes around it, counting only the boxes that pass the test. */
export function inheritedKinds(boxes: Box[], counts: (box: Box) => boolean): Int32Array {
  const kinds = new Int32Array(boxes.length);
  for (const box of boxes) {
    kinds[box.at] = (box.parent ? kinds[box.parent.at]! : 0) | (box.kinds !== 0 && counts(box) ? box.kinds : 0);
  }
  return kinds;
}

/** Running totals of a measure of the blocks, which give its sum over any box or range at once. */
export class RunningSums {
  readonly #sums: Float64Array;
  readonly all: number;

  constructor(blocks: TextBlock[], measure: (block: TextBlock, at: number) => number) {
    const sums = (this.#sums = new Float64Array(blocks.length + 1));
    for (let at = 0; at < blocks.length; at++) sums[at + 1] = sums[at]! + measure(blocks[at]!, at);
    this.all = sums[blocks.length]!;
  }

  between(from: number, to: number): number {
    return this.#sums[Math.min(to, this.#sums.length - 1)]! - this.#sums[Math.max(from, 0)]!;
  }

  in({ from, to }: Box): number {
    return this.#sums[to]! - this.#sums[from]!;
  }
}
