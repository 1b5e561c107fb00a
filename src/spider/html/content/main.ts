// A page's main content. The page is cut into blocks, fitted trees give each a chance, and structure has the last word.
import type { Document } from '../document.ts';
import { markdownOf } from '../extract/markdown.ts';
import type { Node } from '../tree/node.ts';
import { chooseBlocks } from './choose.ts';
import { FEATURES, Features } from './features.ts';
import { layoutOf, type PageLayout } from './layout.ts';
import { markNodes } from './nodes.ts';
import { holdsNoText } from './outline.ts';
import { Trees } from './trees.ts';
import { WEIGHTS } from './weights.ts';

/** What a page is about, without the menus, sidebars and the like around it. */
export interface MainContent {
  has(node: Pick<Node, 'index'>): boolean;
  markdown(): string;
}

const known = new WeakMap<Document, MainContent>();

export function mainContentOf(document: Document): MainContent {
  if (!known.has(document)) {
    const layout = layoutOf(document);
    known.set(document, contentFrom(document, layout, chancesOf(layout)));
  }
  return known.get(document)!;
}

export function contentFrom(document: Document, layout: PageLayout, chances: Float32Array): MainContent {
  if (layout.boxes.length === 0) return { has: () => false, markdown: () => '' };
  const { top, marks } = markNodes(layout, chooseBlocks(layout, chances));
  const resolve = (address: string): string | undefined => document.resolve(address);
  const skips = (node: Node): boolean => !has(node) || holdsNoText(node);
  const has = (node: Pick<Node, 'index'>): boolean => marks[node.index] === 1;
  let markdown: string | undefined;
  return {
    has,
    markdown: () => (markdown ??= top ? markdownOf(top, resolve, skips).replaceAll(/^(?:---\n\n)+|\n\n---$/g, '') : ''),
  };
}

let rounds: Trees[] | undefined;
/** A block with a lower chance after the first round has no second. */
export const LEAST_CHANCE = 0.02;

function chancesOf(layout: PageLayout): Float32Array {
  const { length } = layout.blocks;
  const chances = new Float32Array(length);
  if (length === 0) return chances;
  const [first, second] = (rounds ??= WEIGHTS.map((text) => Trees.parse(text)));
  const features = new Features(layout);
  const describe = features.first();
  const likely: number[] = [];
  for (let at = 0; at < length; at++) {
    const row = rowFor(likely.length);
    if (describe(at, row)) chances[at] = first!.chanceOf(row);
    if (chances[at]! >= LEAST_CHANCE) likely.push(at);
  }
  const describeAgain = features.second(chances);
  const final = chances.slice();
  likely.forEach((at, place) => {
    const row = rowFor(place);
    if (place >= MOST_ROWS) describe(at, row);
    describeAgain(at, row);
    final[at] = second!.chanceOf(row);
  });
  return final;
}

const MOST_ROWS = 1000;
const rows: Float32Array[] = [];
/** Rows are kept between the rounds, and used again for the next page. The blocks past the last row share one. */
const rowFor = (place: number): Float32Array => (rows[Math.min(place, MOST_ROWS)] ??= new Float32Array(FEATURES));
