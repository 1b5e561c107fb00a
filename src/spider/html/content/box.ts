import type { Tree } from '../tree/node.ts';

/** An element that holds text or a picture. Its blocks are those from `from` up to `to`. */
export interface Box {
  /** Its element's place in the tree, the place after its descendants, and its tag. */
  readonly index: number;
  readonly end: number;
  readonly name: string;
  readonly parent: Box | undefined;
  readonly depth: number;
  /** Its place among the boxes, which are in document order. */
  readonly at: number;
  readonly classes: string;
  readonly kinds: number;
  /** The nearest box, this one included, that stands on lines of its own. */
  line: Box;
  readonly isInLink: boolean;
  /** 1 to 6 inside a heading, otherwise 0. */
  readonly heading: number;
  /** Alike for elements that have the same tag and first class. */
  readonly ownShape: number;
  /** Alike if their parents' own shapes are too. */
  readonly shape: number;
  readonly from: number;
  to: number;
  pictures: number;
  fields: number;
}

export const attributeAt = (tree: Tree, index: number, name: string): string | undefined =>
  tree.attribute(tree.attributesAt(index), name);

export const encloses = (outer: Box, inner: Box): boolean => outer.index <= inner.index && inner.index < outer.end;
