// Turns each block's chance of being content into a choice that reads as a whole.
import { attributeOf, contains } from '../tree/node.ts';
import { proseOf } from './features.ts';
import { holds, inheritedKinds, mainBox, RunningSums, type PageLayout } from './layout.ts';
import { FURNITURE, KIND } from './names.ts';
import type { TextBlock, Box } from './outline.ts';

/** Less text than this, in letters, gives the trees too little to go by. */
const SHORT = 600;
const ONE_SENTENCE = 60;
/** These read like content, and the pages that the trees were fitted to have too few to teach that they are not. */
const PROSE_OF_OTHERS = KIND.review | KIND.related | KIND.legal | KIND.footer;

/** 1 for each block that is content. */
export function chooseBlocks(layout: PageLayout, fitted: Float32Array): Uint8Array {
  const { blocks, boxes, headline } = layout;
  const unlinked = new RunningSums(blocks, ({ length, linked }) => length - 0.95 * linked);
  // Wrappers carry names such as "sidebar" too, so a name does not count against most of the text, or the headline.
  const isPart = (box: Box): boolean => !holds(box, headline) && unlinked.in(box) <= unlinked.all / 2;
  const barred = inheritedKinds(boxes, (box) => isBarred(box) && (isPart(box) || box.to - box.from === 1));
  const doubted = inheritedKinds(boxes, isPart);
  const chances = fitted.map((chance, at) => {
    const { box } = blocks[at]!;
    return barred[box.at] ? 0 : Math.max(chance, 0.001) * (doubted[box.at]! & PROSE_OF_OTHERS ? 0.5 : 1);
  });

  const least = bestThreshold(blocks, chances);
  const kept = new Uint8Array(blocks.length).map((_, at) => Number(chances[at]! >= least));
  dropRepeats(blocks, kept);
  completeFlows(layout, chances, kept);
  // Code has little of what marks prose, and its wrappers have toolbars and tabs.
  for (let at = kept.indexOf(1) + 1, last = kept.lastIndexOf(1); at < last; at++) {
    if (blocks[at]!.box.line.node.name === 'pre') kept[at] = 1;
  }
  if (new RunningSums(blocks, (block, at) => proseOf(block) * kept[at]!).all < SHORT)
    followMarkup(layout, unlinked, isPart, kept);
  if (!kept.includes(1) && layout.pictures.length === 0) kept.fill(1);
  if (headline >= 0) kept[headline] = 1;
  const allowed = kept.map((was, at) => (barred[blocks[at]!.box.at] && at !== headline ? 0 : was));
  return allowed.includes(1) || layout.pictures.length > 0 ? allowed : kept;
}

/** Hidden text is left out, but for a panel that the reader can open, and a part that React sends ahead of its place. */
function isBarred({ node, kinds, heading }: Box): boolean {
  // A button that opens a panel is its title.
  if (node.name === 'button') return heading === 0 && attributeOf(node, 'aria-expanded') === undefined;
  const hidden = kinds & KIND.unshown ? attributeOf(node, 'hidden') : undefined;
  if (hidden === undefined) return node.name === 'nav' || node.name === 'aside' || node.name === 'dialog';
  return hidden !== 'until-found' && !(kinds & KIND.panel) && !attributeOf(node, 'id')?.startsWith('S:');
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

/** Pages say the same again for another size of screen, and posts quote each other. */
function dropRepeats(blocks: TextBlock[], kept: Uint8Array): void {
  const seen = new Set<number>();
  blocks.forEach(({ box, length, hash }, at) => {
    if (!kept[at] || length < ONE_SENTENCE || /^(?:pre|td|th|dd)$/.test(box.line.node.name)) return;
    if (seen.has(hash)) kept[at] = 0;
    seen.add(hash);
  });
}

const TEXT_PARTS = /^(?:p|h\d|[uod]l|li|d[td]|pre|blockquote|figure|(?:fig)?caption|table|thead|tbody|tfoot|t[rhd])$/;

/**
 * A flow is an element whose children are a text's paragraphs, headings, lists, tables and figures. One that is mostly
 * taken is left with no gaps, other than its furniture.
 */
function completeFlows({ boxes, blocks }: PageLayout, chances: Float32Array, kept: Uint8Array): void {
  const parts = new Int32Array(boxes.length);
  for (const box of boxes) if (box.parent && box.line === box && box.to > box.from) parts[box.parent.at]!++;
  for (const { box } of blocks) parts[box.line.at]!++;
  const flows: Box[] = [];
  const kinds = new Int32Array(boxes.length);
  for (const box of boxes) {
    const { at, parent, node } = box;
    const isFlow = !parent || (node.name === 'td' ? parts[at]! > 3 : parts[at]! > 1 && !TEXT_PARTS.test(node.name));
    flows.push(isFlow ? box : flows[parent.at]!);
    kinds[at] = isFlow ? 0 : kinds[parent.at]! | box.kinds;
  }
  const members = new Map<Box, number[]>();
  blocks.forEach(({ box }, at) => {
    const flow = flows[box.at]!;
    if (!(kinds[box.at]! & FURNITURE) && !members.get(flow)?.push(at)) members.set(flow, [at]);
  });
  const lengthOf = (some: number[]): number => some.reduce((sum, at) => sum + blocks[at]!.length, 0);
  for (const all of members.values()) {
    const taken = all.filter((at) => kept[at]);
    if (lengthOf(taken) < lengthOf(all) / 2) continue;
    for (const at of all) {
      const isBetween = at > taken[0]! && at < taken.at(-1)!;
      if (chances[at]! > (isBetween ? 0 : 0.15)) kept[at] = 1;
    }
  }
}

const OUTSKIRTS = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.unshown;
const POST_BODY = /(?:entry|post|article)[-_]*(?:content|body)(?: |$)/i;

/** Where the trees find little, takes what the page marks as its content, but for the furniture. */
function followMarkup(
  layout: PageLayout,
  unlinked: RunningSums,
  isPart: (box: Box) => boolean,
  kept: Uint8Array,
): void {
  const { blocks, boxes, headline, isDiscussion } = layout;
  const main = mainBox(boxes);
  const outer = main && unlinked.in(main) > 0 ? main : boxes[0]!;
  const inside = boxes.filter((box) => box.kinds & KIND.article && box.to > box.from && contains(outer.node, box.node));
  const [body, otherBody] = inside.filter((box) => POST_BODY.test(box.classes));
  const isStory = (box: Box): boolean =>
    box.node.name === 'article' &&
    unlinked.in(box) > 0.6 * unlinked.in(outer) &&
    (holds(box, headline) || !holds(outer, headline));
  const region = (!otherBody && body && body.from - headline < 10 ? body : inside.find(isStory)) ?? outer;

  const kinds = inheritedKinds(boxes, (box) => isPart(box) && !contains(box.node, region.node));
  const banner = region === boxes[0] ? KIND.header : 0;
  const wanted = KIND.byline | KIND.topics | KIND.contents | (isDiscussion ? KIND.comment : 0);
  const isIn = (at: number, unwanted: number): boolean =>
    holds(region, at) && !(kinds[blocks[at]!.box.at]! & (unwanted | banner));
  const marked = new RunningSums(blocks, ({ length }, at) => (isIn(at, FURNITURE & ~wanted) ? length : 0));
  const prose = new RunningSums(blocks, (block, at) => proseOf(block) * kept[at]!).all;
  if (marked.all === 0 || (marked.all >= SHORT && prose >= ONE_SENTENCE)) return;
  kept.forEach((was, at) => (kept[at] = Number(marked.between(at, at + 1) > 0 || (was === 1 && isIn(at, OUTSKIRTS)))));
}
