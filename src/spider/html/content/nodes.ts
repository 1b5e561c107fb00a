// Goes from the chosen blocks to the nodes of the content: their text, the pictures among them, and what holds these.
import { attributeOf, contains, stringValue, type Node } from '../tree/node.ts';
import { proseOf } from './features.ts';
import { holds, inheritedKinds, mainBox, RunningSums, type PageLayout } from './layout.ts';
import { FURNITURE, KIND } from './names.ts';
import type { Box } from './outline.ts';

export interface Marked {
  /** The element that holds all the content, if there is any. */
  top: Node | undefined;
  /** 1 at the index of each node of the content. */
  marks: Uint8Array;
}

/** A picture may be in a button that enlarges it, or hidden until a slide show or a lazy loader comes to it. */
const AROUND_NO_PICTURE =
  (FURNITURE | KIND.header) & ~(KIND.button | KIND.hidden | KIND.unshown | KIND.form | KIND.topics);
/** With less prose than this, in letters, a page's pictures are what it is about. */
const LITTLE_PROSE = 1000;
const MOST_CAPTION_BLOCKS = 3;
const TABLE_SECTIONS = new Set(['tr', 'tbody', 'thead', 'tfoot']);

export function markNodes(layout: PageLayout, kept: Uint8Array): Marked {
  const { blocks, boxes, texts, omitted } = layout;
  const pictures = choosePictures(layout, kept);
  /** How many of the chosen blocks and pictures each box holds whole. */
  const held = new Int32Array(boxes.length);
  for (const box of pictures) held[box.at]!++;
  blocks.forEach(({ box }, at) => (held[box.at]! += kept[at]!));
  for (let at = boxes.length - 1; at > 0; at--) held[boxes[at]!.parent!.at]! += held[at]!;
  const marks = new Uint8Array(boxes[0]!.node.end);
  if (held[0] === 0) return { top: undefined, marks };

  let top = boxes.findLast((box) => held[box.at] === held[0])!.line;
  while (top.parent && TABLE_SECTIONS.has(top.node.name)) top = top.parent;
  const clear = ({ index, end }: Node): unknown => marks.fill(0, index, end);
  marks.fill(1, top.node.index, top.node.end);
  const keptBlocks = new RunningSums(blocks, (_, at) => kept[at]!);
  for (const box of boxes) {
    if (box === top || marks[box.node.index] === 0 || held[box.at]! > 0) continue;
    if (box.node.name === 'img' || keptBlocks.in(box) === 0 || isNoText(box)) clear(box.node);
  }
  blocks.forEach(({ firstText, endText }, at) => {
    for (let text = firstText; text < endText && !kept[at]; text++) marks[texts[text]!] = 0;
  });
  omitted.forEach(clear);
  return { top: top.node, marks };
}

/** Whether a part of a line is hidden, or is the sign by which a heading links to itself. */
function isNoText({ node, kinds }: Box): boolean {
  if (kinds & KIND.unshown || node.name === 'button') return true;
  const isShortLink = node.name === 'a' && node.end - node.index <= 3 && attributeOf(node, 'href')?.startsWith('#');
  return isShortLink === true && /^[¶#§]$/.test(stringValue(node).trim());
}

/** A picture goes with the text around it. This adds the captions of those that it takes to `kept`. */
function choosePictures(layout: PageLayout, kept: Uint8Array): Box[] {
  const { blocks, boxes, pictures, headline } = layout;
  if (pictures.length === 0) return [];
  const keptLength = new RunningSums(blocks, ({ length }, at) => length * kept[at]!);
  const main = mainBox(boxes);
  const kinds = inheritedKinds(boxes, (box) => keptLength.in(box) === 0 && !(main && contains(box.node, main.node)));
  const open = new RunningSums(blocks, ({ box, length }) =>
    kinds[box.at]! & (AROUND_NO_PICTURE | KIND.caption) ? 0 : length,
  );
  const isAboutPictures = new RunningSums(blocks, (block, at) => proseOf(block) * kept[at]!).all < LITTLE_PROSE;
  const [first, last] = [kept.indexOf(1), kept.lastIndexOf(1)];
  // For each box, the nearest one that has any text, and the nearest that has more than captions and furniture.
  const labelled: Box[] = [];
  const holders: Box[] = [];
  for (const box of boxes) {
    labelled.push(!box.parent || box.to > box.from ? box : labelled[box.parent.at]!);
    holders.push(!box.parent || open.in(box) > 0 ? box : holders[box.parent.at]!);
  }

  const chosen = pictures.filter(({ box, at }) => {
    if (kinds[box.at]! & AROUND_NO_PICTURE) return false;
    const holder = holders[box.at]!;
    const isInMain = main && contains(main.node, box.node);
    if (main && !isInMain && contains(holder.node, main.node) && at <= first) return false;
    if (keptLength.in(holder) >= open.in(holder) / 2)
      return !main || isInMain || keptLength.in(main) === 0 || at <= last;
    if (holds(holder, headline) && holder.parent && (at <= last + 1 || isInMain)) return true;
    return (at > first && at <= last && !box.isInLink) || (isAboutPictures && (isInMain ?? at > headline));
  });
  for (const { box } of chosen) {
    const { from, to } = labelled[box.at]!;
    for (let at = from; at < to && to - from <= MOST_CAPTION_BLOCKS; at++) {
      const around = kinds[blocks[at]!.box.at]!;
      if (around & KIND.caption && !(around & FURNITURE)) kept[at] = 1;
    }
  }
  return chosen.map(({ box }) => box);
}
