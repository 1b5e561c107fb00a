// Goes from the chosen blocks to the nodes of the content: their text, the pictures among them, and what holds these.
import { attributeOf, stringValue, type Node, type Tree } from '../tree/node.ts';
import { encloses, type Box } from './box.ts';
import type { PageLayout } from './layout.ts';
import { addUpwards, holds, inheritedKinds, nearestBoxes, RunningSums } from './measures.ts';
import { FURNITURE, KIND } from './names.ts';
import { proseOf } from './text-block.ts';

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
  const { tree, blocks, boxes, texts, omitted } = layout;
  const pictures = choosePictures(layout, kept);
  /** How many of the chosen blocks and pictures each box holds whole. */
  const held = new Int32Array(boxes.length);
  for (const box of pictures) held[box.at]!++;
  blocks.forEach(({ box }, at) => (held[box.at]! += kept[at]!));
  addUpwards(boxes, held);
  const marks = new Uint8Array(boxes[0]!.end);
  if (held[0] === 0) return { top: undefined, marks };

  let top = boxes.findLast((box) => held[box.at] === held[0])!.line;
  while (top.parent && TABLE_SECTIONS.has(top.name)) top = top.parent;
  marks.fill(1, top.index, top.end);
  const keptBlocks = new RunningSums(blocks, (_, at) => kept[at]!);
  boxes.forEach((box) => {
    if (box === top || marks[box.index] === 0 || held[box.at]! > 0) return;
    if (box.name === 'img' || keptBlocks.in(box) === 0 || isNoText(tree, box)) marks.fill(0, box.index, box.end);
  });
  blocks.forEach(({ firstText, endText }, at) => {
    for (let text = firstText; text < endText && !kept[at]; text++) marks[texts[text]!] = 0;
  });
  for (const index of omitted) marks.fill(0, index, tree.endAt(index));
  return { top: tree.nodeAt(top.index), marks };
}

/** Whether a part of a line is hidden, or is the sign by which a heading links to itself. */
function isNoText(tree: Tree, { index, end, name, kinds }: Box): boolean {
  if (kinds & KIND.unshown || name === 'button') return true;
  if (name !== 'a' || end - index > 3) return false;
  const link = tree.nodeAt(index);
  return attributeOf(link, 'href')?.startsWith('#') === true && /^[¶#§]$/.test(stringValue(link).trim());
}

/** A picture goes with the text around it. This adds the captions of those that it takes to `kept`. */
function choosePictures(layout: PageLayout, kept: Uint8Array): Box[] {
  const { blocks, boxes, pictures, headline, main } = layout;
  if (pictures.length === 0) return [];
  const keptLength = new RunningSums(blocks, ({ length }, at) => length * kept[at]!);
  const kinds = inheritedKinds(boxes, (box) => keptLength.in(box) === 0 && !(main && encloses(box, main)));
  const open = new RunningSums(blocks, ({ box, length }) =>
    kinds[box.at]! & (AROUND_NO_PICTURE | KIND.caption) ? 0 : length,
  );
  const isAboutPictures = new RunningSums(blocks, (block, at) => proseOf(block) * kept[at]!).all < LITTLE_PROSE;
  const [first, last] = [kept.indexOf(1), kept.lastIndexOf(1)];
  // For each box, the nearest one that has any text, and the nearest that has more than captions and furniture.
  const labelled = nearestBoxes(boxes, (box) => box.to > box.from);
  const holders = nearestBoxes(boxes, (box) => open.in(box) > 0);

  const chosen = pictures.filter(({ box, at }) => {
    if (kinds[box.at]! & AROUND_NO_PICTURE) return false;
    const holder = holders[box.at]!;
    const isInMain = main && encloses(main, box);
    if (main && !isInMain && encloses(holder, main) && at <= first) return false;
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
