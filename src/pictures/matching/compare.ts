import { detailOf, type Detail } from './detail.ts';
import type { Picture } from './picture.ts';
import { inFound, overlapOf, type Placement } from './placement.ts';
import { areaOf, sizeLike, type Box } from './plane.ts';

const SIDE = 128;
const CELLS = 8;
const ALIKE = 0.8;
/** In grey levels. A cell with less detail than this is no evidence either way. */
const PLAIN = 0.3;

const LEAST_CONFIDENCE = 0.55;
const LEAST_CELLS = 12;
const LEAST_INNER_CELLS = 6;

interface Cell {
  verdict: 'same' | 'different' | 'plain';
  isInner: boolean;
}

/** The share of the detailed cells of the overlap that are the same in both. Undefined if that makes no match. */
export function confidenceOf(original: Picture, found: Picture, placement: Placement): number | undefined {
  const box = overlapOf(original, found, placement);
  const foundBox = inFound(box, placement);
  if (!isSubstantial(box, original.content, foundBox, found.content)) return undefined;
  const size = sizeLike(box, Math.min(SIDE, Math.sqrt(areaOf(box)), Math.sqrt(areaOf(foundBox))));
  const first = detailOf(original.read(box, size));
  const second = detailOf(found.read(foundBox, size));
  const cells = Array.from({ length: CELLS ** 2 }, (_, at) =>
    cellAt(first, second, at % CELLS, Math.floor(at / CELLS)),
  );
  const all = tally(cells);
  const inner = tally(cells.filter(({ isInner }) => isInner));
  if (all.same < LEAST_CELLS || inner.same < LEAST_INNER_CELLS) return undefined;
  return all.share >= LEAST_CONFIDENCE && inner.share >= LEAST_CONFIDENCE ? all.share : undefined;
}

/** Most of one picture must be in the other, and be more than a strip or a speck of the original. */
function isSubstantial(box: Box, original: Box, foundBox: Box, found: Box): boolean {
  const isMostOfOne = areaOf(box) > 0.6 * areaOf(original) || areaOf(foundBox) > 0.6 * areaOf(found);
  return isMostOfOne && box.width > 0.28 * original.width && box.height > 0.28 * original.height;
}

function tally(cells: Cell[]): { same: number; share: number } {
  const same = cells.filter(({ verdict }) => verdict === 'same').length;
  return { same, share: same / cells.filter(({ verdict }) => verdict !== 'plain').length };
}

function cellAt(first: Detail, second: Detail, column: number, row: number): Cell {
  const { width, height } = first.raw;
  const edge = (cell: number, length: number): number => Math.round((cell * length) / CELLS);
  let together = 0;
  let firstEven = 0;
  let secondEven = 0;
  let firstRaw = 0;
  let secondRaw = 0;
  let count = 0;
  for (let y = edge(row, height); y < edge(row + 1, height); y++) {
    const end = y * width + edge(column + 1, width);
    for (let at = y * width + edge(column, width); at < end; at++, count++) {
      together += first.even.values[at]! * second.even.values[at]!;
      firstEven += first.even.values[at]! ** 2;
      secondEven += second.even.values[at]! ** 2;
      firstRaw += first.raw.values[at]! ** 2;
      secondRaw += second.raw.values[at]! ** 2;
    }
  }
  const isInner = Math.min(column, row) >= 2 && Math.max(column, row) < CELLS - 2;
  const isAlike = together > ALIKE * Math.sqrt(firstEven * secondEven);
  const contrast = Math.sqrt(Math.max(firstRaw, secondRaw) / count);
  if (isAlike && contrast > PLAIN / 3) return { verdict: 'same', isInner };
  return { verdict: contrast > PLAIN ? 'different' : 'plain', isInner };
}
