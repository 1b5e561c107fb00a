// A page's main content. The page is cut into blocks, fitted trees give each a chance, and structure has the last word.
import { oncePer } from '../../../util/collections.ts';
import type { Document } from '../document.ts';
import { escapeMarkdown, markdownOf, type MarkdownSource } from '../extract/markdown.ts';
import type { Node, Tree } from '../tree/node.ts';
import { chooseBlocks } from './choose.ts';
import { FEATURES, FirstFeatures, SecondFeatures } from './features.ts';
import { layoutOf, type PageLayout } from './layout.ts';
import { markNodes } from './nodes.ts';
import { holdsNoText } from './outline.ts';
import { Trees } from './trees.ts';
import { unshownParagraphs } from './unshown.ts';
import { WEIGHTS } from './weights.ts';

/** What a page is about, without the menus, sidebars and the like around it. */
export interface MainContent {
  has(node: Pick<Node, 'index'>): boolean;
  markdown(): string;
}

export const mainContentOf = oncePer((document: Document): MainContent => {
  const layout = layoutOf(document);
  return contentFrom(document, layout, chancesOf(layout));
});

export function contentFrom(document: Document, layout: PageLayout, chances: Float32Array): MainContent {
  const isEmpty = layout.boxes.length === 0;
  const kept = isEmpty ? new Uint8Array() : chooseBlocks(layout, chances);
  const { top, marks } = isEmpty ? { top: undefined, marks: kept } : markNodes(layout, kept);
  const source = new MarkedSource(layout, marks);
  const declared = unshownParagraphs(layout, kept).map(escapeMarkdown);
  return contentOf(document, top, source, declared);
}

/** Apart from the layout, so that the layout's memory is freed while the page is still in use. */
function contentOf(document: Document, top: Node | undefined, source: MarkedSource, declared: string[]): MainContent {
  let markdown: string | undefined;
  function write(): string {
    const shown = top ? markdownOf(top, (address) => document.resolve(address), source) : '';
    const withoutRules =
      shown.startsWith('---') || shown.endsWith('---') ? shown.replaceAll(/^(?:---\n\n)+|\n\n---$/g, '') : shown;
    return [withoutRules, ...declared].filter(Boolean).join('\n\n');
  }
  return { has: ({ index }) => source.has(index), markdown: () => (markdown ??= write()) };
}

class MarkedSource implements MarkdownSource {
  readonly #tree: Tree;
  readonly #strings: PageLayout['strings'];
  readonly #marks: Uint8Array;

  constructor({ tree, strings }: PageLayout, marks: Uint8Array) {
    this.#tree = tree;
    this.#strings = strings;
    this.#marks = marks;
  }

  has(at: number): boolean {
    return this.#marks[at] === 1;
  }

  skips(at: number): boolean {
    return !this.has(at) || holdsNoText(this.#tree, at);
  }

  textAt(at: number): string {
    return this.#strings[at] ?? this.#tree.textAt(at);
  }
}

let rounds: Trees[] | undefined;
/** Only a block that the first round leaves in doubt has a second. */
export const isInDoubt = (chance: number): boolean => chance > 0.04 && chance < 0.93;

function chancesOf(layout: PageLayout): Float32Array {
  const { length } = layout.blocks;
  const chances = new Float32Array(length);
  if (length === 0) return chances;
  const [first, second] = (rounds ??= WEIGHTS.map((text) => Trees.parse(text)));
  const features = new FirstFeatures(layout);
  const doubtful: number[] = [];
  for (let at = 0; at < length; at++) {
    if (features.isMenuLink(at)) continue;
    const row = rowFor(doubtful.length);
    features.describe(at, row);
    chances[at] = first!.chanceOf(row);
    if (isInDoubt(chances[at]!)) doubtful.push(at);
  }
  const moreFeatures = new SecondFeatures(features, chances);
  const final = chances.slice();
  for (let place = 0; place < doubtful.length; place++) {
    const at = doubtful[place]!;
    const row = rowFor(place);
    if (place >= MOST_ROWS) features.describe(at, row);
    moreFeatures.describe(at, row);
    final[at] = second!.chanceOf(row);
  }
  return final;
}

const MOST_ROWS = 1000;
const rows: Float32Array[] = [];
/** Rows are kept between the rounds, and used again for the next page. The blocks past the last row share one. */
const rowFor = (place: number): Float32Array => (rows[Math.min(place, MOST_ROWS)] ??= new Float32Array(FEATURES));
