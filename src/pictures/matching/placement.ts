import type { Picture } from './picture.ts';
import { intersection, type Box } from './plane.ts';

/** Lays a found picture on an original: its point (u, v) falls on (x + u × scaleX, y + v × scaleY). */
export interface Placement {
  x: number;
  y: number;
  scaleX: number;
  scaleY: number;
}

export function inOriginal(box: Box, { x, y, scaleX, scaleY }: Placement): Box {
  return { x: x + box.x * scaleX, y: y + box.y * scaleY, width: box.width * scaleX, height: box.height * scaleY };
}

export function inFound(box: Box, { x, y, scaleX, scaleY }: Placement): Box {
  return { x: (box.x - x) / scaleX, y: (box.y - y) / scaleY, width: box.width / scaleX, height: box.height / scaleY };
}

/** The part of the original's content that the found picture's content covers. */
export function overlapOf(original: Picture, found: Picture, placement: Placement): Box {
  return intersection(original.content, inOriginal(found.content, placement));
}
