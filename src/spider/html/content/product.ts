// A product's own text is short, and often folded away, while its reviews may be most of the page.
import type { Box } from './box.ts';
import { describedIn } from './features.ts';
import type { PageLayout } from './layout.ts';
import { holds, inheritedKinds, nearestBoxes, RunningSums } from './measures.ts';
import { KIND } from './names.ts';
import { ONE_SENTENCE } from './text-block.ts';

const ABOUT_OTHERS = KIND.review | KIND.related;

/**
 * Rules out reviews and other products, and favours the price and what is near the headline. What agrees with the declared description is
 * taken wherever it is, with the rest of its drawer.
 */
export function favourProduct(layout: PageLayout, chances: Float32Array, barred: Readonly<Int32Array>): void {
  const { blocks, boxes, headline } = layout;
  if (headline < 0) return;
  const price = blocks.findIndex(
    ({ prices, length }, at) => at > headline && at < headline + 10 && prices > 0 && length < 30,
  );
  const described = new RunningSums(blocks, (block) =>
    block.length >= ONE_SENTENCE && block.linked < block.length / 2 ? describedIn(layout, block) : 0,
  );
  // The price may share a small box with the stars.
  const isApart = (box: Box): boolean => !holds(box, headline) && !(holds(box, price) && box.to - box.from < 5);
  const kinds = inheritedKinds(boxes, isApart);
  const undescribed = inheritedKinds(boxes, (box) => isApart(box) && described.in(box) === 0);
  const isShown = blocks.some(({ box }, at) => described.at(at) > 0 && !barred[box.at]);
  const drawers = nearestBoxes(boxes, (box) => barred[box.at] !== barred[box.parent!.at]);
  blocks.forEach(({ box, length }, at) => {
    if (undescribed[box.at]! & ABOUT_OTHERS) chances[at] = 0;
    else if (kinds[box.at]! & ABOUT_OTHERS) chances[at]! *= 0.3;
    else if (barred[box.at]) {
      if (!isShown && described.in(drawers[box.at]!) > 0 && box.line.name !== 'button') chances[at] = 0.7;
    } else if (at === price || described.at(at) > length / 2) chances[at] = Math.max(chances[at]!, 0.9);
    else if (at > headline) chances[at]! *= 1 - (0.5 * (at - headline)) / (blocks.length - headline);
  });
}
