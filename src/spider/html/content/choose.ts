// Turns each block's chance of being content into a choice that reads as a whole.
import type { Tree } from '../tree/node.ts';
import { attributeAt, encloses, type Box } from './box.ts';
import { POST_BODY } from './discussion.ts';
import type { PageLayout } from './layout.ts';
import { holds, inheritedKinds, nearestBoxes, RunningSums } from './measures.ts';
import { FURNITURE, KIND } from './names.ts';
import { favourProduct } from './product.ts';
import { ONE_SENTENCE, proseIn, type TextBlock } from './text-block.ts';

/** Less text than this, in letters, gives the trees too little to go by. */
const SHORT = 600;
/** These read like content, and the pages that the trees were fitted to have too few to teach that they are not. */
const PROSE_OF_OTHERS = KIND.review | KIND.related | KIND.legal | KIND.footer;

/** 1 for each block that is content. */
export function chooseBlocks(layout: PageLayout, fitted: Float32Array): Uint8Array {
  const { blocks, boxes, headline } = layout;
  const unlinked = new RunningSums(blocks, ({ length, linked }) => length - 0.95 * linked);
  // Wrappers carry names such as "sidebar" too, so a name does not count against most of the text, or the headline.
  const isPart = (box: Box): boolean => !holds(box, headline) && unlinked.in(box) <= unlinked.all / 2;
  const barred = inheritedKinds(boxes, (box) => isBarred(layout.tree, box) && (isPart(box) || box.to - box.from === 1));
  const doubted = inheritedKinds(boxes, isPart);
  // A chance of 0 rules a block out, whatever the later steps make of it.
  const chances = fitted.map((chance, at) => {
    const { box } = blocks[at]!;
    if (barred[box.at] || isAboutThePage(blocks[at]!)) return 0;
    return Math.max(chance, 0.001) * (doubted[box.at]! & PROSE_OF_OTHERS ? 0.5 : 1);
  });
  if (layout.isProduct) favourProduct(layout, chances, barred);

  const least = bestThreshold(blocks, chances);
  const kept = new Uint8Array(blocks.length).map((_, at) => Number(chances[at]! >= least));
  dropRepeats(blocks, kept);
  completeFlows(layout, chances, kept);
  // Code has little of what marks prose, and its wrappers have toolbars and tabs.
  for (let at = kept.indexOf(1) + 1, last = kept.lastIndexOf(1); at < last; at++) {
    if (blocks[at]!.box.line.name === 'pre') kept[at] = 1;
  }
  if (proseIn(blocks, kept) < SHORT) followMarkup(layout, unlinked, isPart, kept);
  if (headline >= 0 && !layout.isProduct && proseIn(blocks, kept) < 2 * SHORT) addContents(layout, kept);
  if (!kept.includes(1) && layout.pictures.length === 0) kept.fill(1);
  if (headline >= 0) kept[headline] = 1;
  const allowed = kept.map((was, at) => (chances[at] === 0 && at !== headline ? 0 : was));
  return allowed.includes(1) || layout.pictures.length > 0 ? allowed : kept;
}

/** A chapter's page may be little more than a list of links to its sections, which stands by its text. */
function addContents({ tree, blocks, boxes, headline, main }: PageLayout, kept: Uint8Array): void {
  const last = Math.max(headline, kept.lastIndexOf(1));
  let text = blocks[headline]!.box;
  while (text.parent && (!holds(text, last) || text.to - text.from === 1)) text = text.parent;
  const isOwn = text.depth > 3 || text === main || (text.kinds & (KIND.article | KIND.body)) !== 0;
  const kinds = inheritedKinds(boxes, (box) => !holds(box, headline));
  const lists = nearestBoxes(
    boxes,
    (box) => (box.name === 'ul' || box.name === 'ol' || box.name === 'dl') && box.parent === text,
  );
  for (let at = headline + 1; at < text.to; at++) {
    const { box } = blocks[at]!;
    const around = kinds[box.at]!;
    const isNamed = around & KIND.contents && !(around & (KIND.aside | KIND.footer | KIND.popup | KIND.unshown));
    const isPlain = isOwn && lists[box.at]!.parent && !(around & FURNITURE);
    if (isPlain || (isNamed && !attributeAt(tree, box.index, 'href')?.startsWith('#'))) kept[at] = 1;
  }
}

const ABOUT_THE_PAGE = /(?:^| )(?:(?:page|doc)[-_]?(?:id|info)|last[-_]?(?:mod|modified|updated))(?: |$)/i;

/** A wiki shows each page's id, and when its file was changed. */
const isAboutThePage = ({ box: { line }, length }: TextBlock): boolean =>
  length < 2 * ONE_SENTENCE && line.heading === 0 && line.to - line.from === 1 && ABOUT_THE_PAGE.test(line.classes);

/** Hidden text is left out, but for a panel that the reader can open, and a part that React sends ahead of its place. */
function isBarred(tree: Tree, { index, name, kinds, heading }: Box): boolean {
  const isAside = (name === 'nav' && !(kinds & KIND.contents)) || name === 'aside' || name === 'dialog';
  if (name !== 'button' && !(kinds & KIND.unshown)) return isAside;
  // A button that opens a panel is its title.
  if (name === 'button') return heading === 0 && attributeAt(tree, index, 'aria-expanded') === undefined;
  const hidden = attributeAt(tree, index, 'hidden');
  if (hidden === undefined) return isAside;
  return hidden !== 'until-found' && !(kinds & KIND.panel) && !attributeAt(tree, index, 'id')?.startsWith('S:');
}

/** The chance from which blocks are taken, so that the expected F1 of the text is highest. */
function bestThreshold(blocks: TextBlock[], chances: Float32Array): number {
  const order = [...blocks.keys()].filter((at) => chances[at]! > 0.05).sort((a, b) => chances[b]! - chances[a]!);
  const expected = new RunningSums(blocks, ({ length }, at) => length * chances[at]!).all;
  let [taken, right, best, threshold] = [0, 0, 0, 1];
  for (const at of order) {
    taken += blocks[at]!.length;
    right += blocks[at]!.length * chances[at]!;
    if (right / (taken + expected) > best) [best, threshold] = [right / (taken + expected), chances[at]!];
  }
  // Readers miss lost text more than they mind a stray line.
  return threshold * 0.93;
}

const MAY_REPEAT = new Set(['pre', 'td', 'th', 'dd']);

/** Pages say the same again for another size of screen, and posts quote each other. */
function dropRepeats(blocks: TextBlock[], kept: Uint8Array): void {
  const seen = new Set<number>();
  blocks.forEach(({ box, length, hash }, at) => {
    if (!kept[at] || length < ONE_SENTENCE || MAY_REPEAT.has(box.line.name)) return;
    if (seen.has(hash)) kept[at] = 0;
    seen.add(hash);
  });
}

const TEXT_PARTS = new Set(
  'p h1 h2 h3 h4 h5 h6 ul ol dl li dt dd pre blockquote figure figcaption caption table thead tbody tfoot tr th td'.split(
    ' ',
  ),
);

/**
 * A flow is an element whose children are a text's paragraphs, headings, lists, tables and figures. One that is mostly
 * taken is left with no gaps, other than its furniture.
 */
function completeFlows({ boxes, blocks }: PageLayout, chances: Float32Array, kept: Uint8Array): void {
  const parts = new Int32Array(boxes.length);
  boxes.forEach((box) => box.parent && box.line === box && box.to > box.from && parts[box.parent.at]!++);
  blocks.forEach(({ box }) => parts[box.line.at]!++);
  const flows = nearestBoxes(
    boxes,
    ({ at, name }) => parts[at]! > 1 && (name === 'td' ? parts[at]! > 3 : !TEXT_PARTS.has(name)),
  );
  const furniture = nearestBoxes(boxes, ({ kinds }) => (kinds & FURNITURE) !== 0);
  const members = new Map<Box, number[]>();
  blocks.forEach(({ box }, at) => {
    const flow = flows[box.at]!;
    if (furniture[box.at]!.depth <= flow.depth && !members.get(flow)?.push(at)) members.set(flow, [at]);
  });
  const lengthOf = (some: number[]): number => some.reduce((sum, at) => sum + blocks[at]!.length, 0);
  members.forEach((all) => {
    const taken = all.filter((at) => kept[at]);
    if (lengthOf(taken) < lengthOf(all) / 2) return;
    for (const at of all) {
      const isBetween = at > taken[0]! && at < taken.at(-1)!;
      if (chances[at]! > (isBetween ? 0 : 0.15)) kept[at] = 1;
    }
  });
}

const OUTSKIRTS = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.unshown;

/** Where the trees find little, takes what the page marks as its content, but for the furniture. */
function followMarkup(
  layout: PageLayout,
  unlinked: RunningSums,
  isPart: (box: Box) => boolean,
  kept: Uint8Array,
): void {
  const { blocks, boxes, headline, main, isDiscussion } = layout;
  const outer = main && unlinked.in(main) > 0 ? main : boxes[0]!;
  const inside = boxes.filter((box) => box.kinds & KIND.article && box.to > box.from && encloses(outer, box));
  const [body, otherBody] = inside.filter((box) => POST_BODY.test(box.classes));
  const isStory = (box: Box): boolean =>
    box.name === 'article' &&
    unlinked.in(box) > 0.6 * unlinked.in(outer) &&
    (holds(box, headline) || !holds(outer, headline));
  const region = (!otherBody && body && body.from - headline < 10 ? body : inside.find(isStory)) ?? outer;

  const isClosedPanel = (box: Box): boolean => (box.kinds & (FURNITURE | KIND.panel)) === (KIND.unshown | KIND.panel);
  const kinds = inheritedKinds(boxes, (box) => isPart(box) && !encloses(box, region) && !isClosedPanel(box));
  const banner = region === boxes[0] ? KIND.header : 0;
  const wanted = KIND.byline | KIND.topics | KIND.contents | (isDiscussion ? KIND.comment : 0);
  const isIn = (at: number, unwanted: number): boolean =>
    holds(region, at) && !(kinds[blocks[at]!.box.at]! & (unwanted | banner));
  const marked = new RunningSums(blocks, ({ length }, at) => (isIn(at, FURNITURE & ~wanted) ? length : 0));
  const prose = proseIn(blocks, kept);
  if (marked.all === 0 || (marked.all >= SHORT && prose >= ONE_SENTENCE)) return;
  kept.forEach((was, at) => (kept[at] = Number(marked.between(at, at + 1) > 0 || (was === 1 && isIn(at, OUTSKIRTS)))));
}
