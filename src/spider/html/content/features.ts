// The numbers by which a block is judged. The weights are fitted to these, in this order: after any change, run
// `npm run bench -- content --write`. None needs spaces between words.
//
// Each method writes a few numbers into a row from the place `to`, and gives the next place. They are kept short,
// because V8 takes far longer to compile one long function than several short ones.
import type { Box } from './box.ts';
import type { PageLayout } from './layout.ts';
import {
  densestBox,
  groupsOf,
  holds,
  inheritedKinds,
  RunningSums,
  nearestBoxes,
  tally,
  placeAgainst,
  recordsOf,
  share,
  sumsBy,
  widerBoxes,
} from './measures.ts';
import { FURNITURE, hashed, KIND, kindsNamedIn } from './names.ts';
import { isStop, proseOf, type TextBlock } from './text-block.ts';

export const FEATURES = 177;
/** The first round has this many of them, and the second fills the rest of the row. */
export const FIRST_ROUND = 148;
const KINDS = Object.keys(KIND).length;
/** How many of the boxes around a block are described. */
const LEVELS = 4;
/** How many blocks on each side are taken together. */
const NEAR_AND_FAR = [4, 15];
/** Named boxes further out than this many are not looked at, so that a deep page takes no longer. */
const MOST_NAMED = 24;
const TAGS = new Map(
  ['p', 'li', 'div', 'td th', 'pre', 'dd dt', 'figcaption caption'].flatMap((names, at) =>
    names.split(' ').map((name) => [name, at]),
  ),
);

const ELSEWHERE = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.legal | KIND.appeal | KIND.sharing;
const MENUS = KIND.navigation | KIND.footer | KIND.popup;
const OTHERS = KIND.review | KIND.comment | KIND.related | KIND.advert;

function bitsIn(set: number): number {
  let count = 0;
  for (let rest = set; rest !== 0; rest &= rest - 1) count++;
  return count;
}

const isCutShort = ({ lastCode, stops, ending }: TextBlock): boolean =>
  lastCode === 0x2026 || ((lastCode === 93 || stops > 2) && /(?:\.\.|…)\]?$/.test(ending.trimEnd().slice(-3)));

/** About how many of a block's letters are also in the page's description of itself, going by its first words. */
export function describedIn(
  { words, descriptionPairs }: PageLayout,
  { firstWord, endWord, length }: TextBlock,
): number {
  const read = Math.min(endWord - firstWord, 20);
  let found = 0;
  for (let word = firstWord + 1; word < firstWord + read; word++) {
    if (descriptionPairs.has(hashed(words[word - 1]!, words[word]!))) found++;
  }
  return found > read / 3 ? Math.round((length * found) / (read + 1)) : 0;
}

/** What the markup and the text say of each block. */
export class FirstFeatures {
  readonly layout: PageLayout;
  readonly wider: Box[];
  readonly length: RunningSums;
  /** Blocks of one shape are a group. */
  readonly shapes: Int32Array;
  readonly shapeLength: Float64Array;
  /** For each block, the last heading up to it, or -1. */
  readonly headings: Int32Array;
  /** For each block, the first heading after it, or the end. */
  readonly sectionEnds: Int32Array;
  readonly #prose: RunningSums;
  readonly #linked: RunningSums;
  readonly #repeated: RunningSums;
  readonly #described: RunningSums;
  readonly #priced: RunningSums;
  readonly #cutShort: RunningSums;
  readonly #linkedHeadings: RunningSums;
  /** Blocks with the same text are a group. */
  readonly #copies: Int32Array;
  readonly #copyCount: Float64Array;
  readonly #shapeCount: Float64Array;
  readonly #shapeProse: Float64Array;
  readonly #shapeLinked: Float64Array;
  readonly #densest: Box;
  readonly #withHeadline: Box[];
  readonly #records: ReturnType<typeof recordsOf>;
  /** How many boxes have each shape. */
  readonly #alike: Map<number, number>;
  /** For each box, the kinds of those around it that hold neither the headline nor nearly all the prose. */
  readonly #outside: Int32Array;
  /** For each block that is a short heading, the kinds that its words name. */
  readonly #said: Int32Array;
  /** For each box, the nearest that begins with a heading such as "Reviews" or "Related". */
  readonly #announced: Box[];
  /** For each box, the nearest that has a kind, and the nearest `article`, itself included. */
  readonly #named: Box[];
  readonly #articles: Box[];
  readonly #ofPage: Float32Array;

  constructor(layout: PageLayout) {
    const { blocks, boxes, headline, declared } = (this.layout = layout);
    this.wider = widerBoxes(boxes);
    this.length = new RunningSums(blocks, (block) => block.length);
    const prose = (this.#prose = new RunningSums(blocks, proseOf));
    this.#linked = new RunningSums(blocks, (block) => block.linked);
    this.#described = new RunningSums(blocks, (block) => describedIn(layout, block));
    this.#priced = new RunningSums(blocks, (block) => Number(block.prices > 0 && block.length < 60));
    this.#cutShort = new RunningSums(blocks, (block) => Number(isCutShort(block)));
    this.#linkedHeadings = new RunningSums(blocks, (block) => Number(block.box.heading > 0 && block.linked > 0));
    const everyBlock = new RunningSums(blocks, () => 1);
    this.#copies = groupsOf(blocks, (block) => block.hash);
    this.#copyCount = sumsBy(this.#copies, everyBlock);
    this.#repeated = new RunningSums(blocks, (_, at) => Number(this.#copyCount[this.#copies[at]!]! > 1));
    this.shapes = groupsOf(blocks, (block) => block.box.line.shape);
    this.shapeLength = sumsBy(this.shapes, this.length);
    this.#shapeCount = sumsBy(this.shapes, everyBlock);
    this.#shapeProse = sumsBy(this.shapes, prose);
    this.#shapeLinked = sumsBy(this.shapes, this.#linked);
    this.#densest = densestBox(layout, this.wider, prose);
    this.#withHeadline = nearestBoxes(boxes, (box) => holds(box, headline));
    this.#records = recordsOf(boxes);
    this.#outside = inheritedKinds(boxes, (box) => !holds(box, headline) && prose.in(box) < 0.9 * prose.all);
    const said = (this.#said = new Int32Array(blocks.length));
    this.headings = new Int32Array(blocks.length);
    this.sectionEnds = new Int32Array(blocks.length);
    this.#findSections();
    this.#alike = tally(boxes, (box) => box.shape);
    this.#announced = nearestBoxes(
      boxes,
      (box) => box.to > box.from && (said[box.from]! & (ELSEWHERE | OTHERS)) !== 0 && !holds(box, headline),
    );
    this.#named = nearestBoxes(boxes, (box) => box.kinds !== 0);
    this.#articles = nearestBoxes(boxes, (box) => box.name === 'article');
    this.#ofPage = Float32Array.of(
      Number(layout.isDiscussion),
      Number(declared.type === 'article'),
      Number(/Article\b|BlogPosting/.test(declared.types)),
      Number(/\bProduct\b/.test(declared.types)),
      Number(/CollectionPage|ItemList/.test(declared.types)),
      share(prose.in(this.#densest), prose.all),
      Number(this.#priced.all > 5),
      Number(layout.isProduct),
    );
  }

  #findSections(): void {
    const { blocks } = this.layout;
    for (let at = 0, last = -1; at < blocks.length; at++)
      this.headings[at] = last = blocks[at]!.box.heading ? at : last;
    for (let at = blocks.length - 1, next = blocks.length; at >= 0; at--) {
      this.sectionEnds[at] = next;
      const { box, length, ending } = blocks[at]!;
      if (box.heading) next = at;
      if (box.heading && length < 40) this.#said[at] = kindsNamedIn(ending);
    }
  }

  /** A link in a menu needs no judging. */
  isMenuLink(at: number): boolean {
    const { linked, length, box } = this.layout.blocks[at]!;
    return linked === length && (this.#outside[box.at]! & MENUS) !== 0;
  }

  describe(at: number, row: Float32Array): void {
    const block = this.layout.blocks[at]!;
    const { box } = block;
    row.set(this.#ofPage);
    let to = this.#names(box, row, this.#ofPage.length);
    to = this.#surroundings(at, box, row, to);
    to = this.#letters(block, row, to);
    to = this.#wording(at, block, row, to);
    to = this.#place(at, box, row, to);
    to = this.#record(at, block, row, to);
    to = this.#shape(at, row, to);
    to = this.#containers(box, row, to);
    to = this.#neighbours(at, box, row, to);
    this.#section(at, row, to);
  }

  /**
   * A number for each kind, from the nearest box of that kind. Wrappers of the whole page have names such as "sidebar"
   * too, so it tells how little of the page the box covers, and is negative if the box holds the headline.
   */
  #names(inner: Box, row: Float32Array, to: number): number {
    row.fill(0, to, to + KINDS);
    let seen = 0;
    let box = this.#named[inner.at]!;
    for (let left = MOST_NAMED; box.parent && left > 0; left--, box = this.#named[box.parent.at]!) {
      const narrowness = (1.01 - this.#prose.shareIn(box)) * (holds(box, this.layout.headline) ? -1 : 1);
      for (let rest = box.kinds & ~seen; rest !== 0; rest &= rest - 1)
        row[to + 31 - Math.clz32(rest & -rest)] = narrowness;
      seen |= box.kinds;
    }
    return to + KINDS;
  }

  #surroundings(at: number, box: Box, row: Float32Array, to: number): number {
    const outside = this.#outside[box.at]!;
    const heading = this.headings[at]!;
    const article = this.#articles[box.at]!;
    row[to++] = bitsIn(outside & FURNITURE);
    row[to++] = bitsIn(outside & ELSEWHERE);
    row[to++] = bitsIn(outside & OTHERS);
    row[to++] = Number(this.#announced[box.at]!.at > 0);
    row[to++] = Number(heading >= 0 && (this.#said[heading]! & (ELSEWHERE | OTHERS)) !== 0);
    row[to++] = article.parent ? this.#prose.shareIn(article) : -1;
    row[to++] = article.parent ? Number(holds(article, this.layout.headline)) : -1;
    row[to++] = TAGS.get(box.line.name) ?? -1;
    row[to++] = box.heading || 7;
    row[to++] = box.line.classes.length;
    row[to++] = box.depth - box.line.depth;
    return to;
  }

  #letters(block: TextBlock, row: Float32Array, to: number): number {
    const length = block.length || 1;
    row[to++] = block.length;
    row[to++] = block.linked / length;
    row[to++] = block.links;
    row[to++] = block.stressed / length;
    row[to++] = block.capitals / length;
    row[to++] = block.digits / length;
    row[to++] = block.symbols / length;
    row[to++] = block.commas / length;
    row[to++] = block.stops;
    row[to++] = block.prices;
    row[to++] = isStop(block.lastCode) ? 2 : Number(block.lastCode === 58);
    return to;
  }

  /** Whether other blocks, the title or the description say the same. */
  #wording(at: number, { box, firstWord, endWord, length }: TextBlock, row: Float32Array, to: number): number {
    const { words, titleWords } = this.layout;
    const described = this.#described;
    const wider = this.wider[box.at]!;
    const read = Math.min(endWord - firstWord, 16);
    let inTitle = 0;
    for (let word = firstWord; word < firstWord + read; word++) if (titleWords.has(words[word]!)) inTitle++;
    row[to++] = this.#copyCount[this.#copies[at]!]!;
    row[to++] = at - this.#copies[at]!;
    row[to++] = inTitle / (read + 2);
    row[to++] = share(described.at(at), length);
    row[to++] = share(described.in(wider), this.length.in(wider));
    row[to++] = described.shareIn(this.wider[wider.at]!);
    row[to++] = described.shareBefore(at);
    row[to++] = this.#cutShort.at(at);
    return to;
  }

  #place(at: number, box: Box, row: Float32Array, to: number): number {
    const { blocks, headline, main } = this.layout;
    const prose = this.#prose;
    const meeting = this.#withHeadline[box.at]!;
    row[to++] = at / blocks.length;
    row[to++] = prose.shareBefore(at);
    row[to++] = 1 - prose.shareBefore(at + 1);
    row[to++] = headline < 0 ? 0.5 : at - headline;
    row[to++] = headline < 0 ? 0 : prose.shareBefore(at) - prose.shareBefore(headline);
    row[to++] = prose.shareIn(meeting);
    row[to++] = headline < 0 ? -1 : blocks[headline]!.box.line.depth - meeting.depth;
    row[to++] = box.line.depth - meeting.depth;
    row[to++] = main ? Math.sign(placeAgainst(at, main)) : 0.5;
    row[to++] = placeAgainst(at, this.#densest);
    row[to++] = box.line.depth - this.#densest.depth;
    return to;
  }

  #record(at: number, block: TextBlock, row: Float32Array, to: number): number {
    const record = this.#records.records[block.box.at]!;
    if (!record.parent) {
      row.fill(-1, to, to + 12);
      return to + 12;
    }
    const length = this.length.in(record) || 1;
    row[to++] = this.#records.siblingsOf(record);
    row[to++] = record.to - record.from;
    row[to++] = length;
    row[to++] = this.#linked.in(record) / length;
    row[to++] = record.pictures;
    row[to++] = this.#priced.in(record);
    row[to++] = this.#cutShort.in(record);
    row[to++] = this.#linkedHeadings.in(record);
    row[to++] = this.#prose.shareIn(record.parent);
    row[to++] = this.#repeated.in(record) / (record.to - record.from);
    row[to++] = at - record.from;
    row[to++] = block.length / length;
    return to;
  }

  #shape(at: number, row: Float32Array, to: number): number {
    const shape = this.shapes[at]!;
    row[to++] = this.#shapeCount[shape]!;
    row[to++] = share(this.#shapeProse[shape]!, this.#prose.all);
    row[to++] = share(this.#shapeLinked[shape]!, this.shapeLength[shape]!);
    row[to++] = this.shapeLength[shape]! / this.#shapeCount[shape]!;
    return to;
  }

  #containers(box: Box, row: Float32Array, to: number): number {
    for (let level = 0, inner = box; level < LEVELS; level++) {
      const outer = this.wider[inner.at]!;
      const length = this.length.in(outer) || 1;
      const count = outer.to - outer.from;
      row[to++] = this.#prose.shareIn(outer);
      row[to++] = this.#linked.in(outer) / length;
      row[to++] = length / count;
      row[to++] = count;
      row[to++] = outer.pictures / count;
      row[to++] = outer.fields / count;
      row[to++] = this.#repeated.in(outer) / count;
      row[to++] = this.#alike.get(outer.shape) ?? 1;
      row[to++] = (inner.from - outer.from) / count;
      inner = outer;
    }
    return to;
  }

  #neighbours(at: number, box: Box, row: Float32Array, to: number): number {
    const { blocks } = this.layout;
    for (let side = -1; side <= 1; side += 2) {
      const beside = at + side >= 0 && at + side < blocks.length ? blocks[at + side] : undefined;
      const from = side < 0 ? at - 5 : at + 1;
      row[to++] = beside ? beside.length : 0;
      row[to++] = beside ? share(beside.linked, beside.length) : 1;
      row[to++] = beside ? beside.box.line.depth - box.line.depth : 0;
      row[to++] = this.#prose.between(from, from + 5);
      row[to++] = share(this.#linked.between(from, from + 5), this.length.between(from, from + 5));
    }
    return to;
  }

  #section(at: number, row: Float32Array, to: number): void {
    const from = this.headings[at]!;
    const end = this.sectionEnds[at]!;
    const heading = from < 0 ? undefined : this.layout.blocks[from];
    row[to++] = at - from;
    row[to++] = heading ? heading.box.heading : 0;
    row[to++] = heading ? share(heading.linked, heading.length) : 0;
    row[to++] = this.#prose.between(from, end);
    row[to] = share(this.#linked.between(from, end), this.length.between(from, end));
  }
}

/** Words that fall into one of these slots count as one, which matters little. */
const WORD_SLOTS = 0x4000;

/** What the first round made of each block, and of those near it and like it. */
export class SecondFeatures {
  readonly #first: FirstFeatures;
  readonly #chances: Float32Array;
  /** The letters of each block, times its chance. */
  readonly #expected: RunningSums;
  readonly #shapeExpected: Float64Array;
  readonly #densest: Box;
  /** The innermost box that holds most of what is expected. */
  readonly #core: Box;
  /** How often each word is in the likely blocks. */
  readonly #uses = new Uint8ClampedArray(WORD_SLOTS);

  constructor(first: FirstFeatures, chances: Float32Array) {
    const { blocks, boxes } = first.layout;
    this.#first = first;
    this.#chances = chances;
    const expected = (this.#expected = new RunningSums(blocks, ({ length }, at) => length * chances[at]!));
    this.#shapeExpected = sumsBy(first.shapes, expected);
    this.#densest = densestBox(first.layout, first.wider, expected);
    this.#core = boxes.findLast((box) => expected.in(box) >= 0.8 * expected.all) ?? boxes[0]!;
    for (let at = 0; at < blocks.length; at++) if (chances[at]! >= 0.5) this.#countWords(blocks[at]!);
  }

  #countWords({ firstWord, endWord }: TextBlock): void {
    const { words } = this.#first.layout;
    for (let word = firstWord; word < endWord; word++) this.#uses[words[word]! & (WORD_SLOTS - 1)]!++;
  }

  describe(at: number, row: Float32Array): void {
    const block = this.#first.layout.blocks[at]!;
    let to = this.#neighbours(at, row, FIRST_ROUND);
    to = this.#containers(block.box, row, to);
    to = this.#place(at, block.box, row, to);
    row[to] = this.#sharedWords(block, this.#chances[at]! < 0.5 ? 0 : 1);
  }

  #chanceAt(at: number): number {
    return at >= 0 && at < this.#chances.length ? this.#chances[at]! : 0;
  }

  #meanBetween(from: number, to: number): number {
    return share(this.#expected.between(from, to), this.#first.length.between(from, to));
  }

  #neighbours(at: number, row: Float32Array, to: number): number {
    row[to++] = this.#chances[at]!;
    for (let distance = -2; distance <= 2; distance++) if (distance !== 0) row[to++] = this.#chanceAt(at + distance);
    for (const count of NEAR_AND_FAR) {
      row[to++] = this.#meanBetween(at - count, at);
      row[to++] = this.#meanBetween(at + 1, at + 1 + count);
    }
    row[to++] = this.#expected.shareBefore(at);
    row[to++] = 1 - this.#expected.shareBefore(at + 1);
    return to;
  }

  #containers(box: Box, row: Float32Array, to: number): number {
    const { wider, length } = this.#first;
    for (let level = 0, outer = box; level < LEVELS; level++) {
      outer = wider[outer.at]!;
      row[to++] = share(this.#expected.in(outer), length.in(outer));
      row[to++] = this.#expected.shareIn(outer);
    }
    return to;
  }

  #place(at: number, box: Box, row: Float32Array, to: number): number {
    const { shapes, shapeLength, headings, sectionEnds } = this.#first;
    const ofShape = this.#shapeExpected[shapes[at]!]!;
    row[to++] = share(ofShape, shapeLength[shapes[at]!]!);
    row[to++] = share(ofShape, this.#expected.all);
    row[to++] = placeAgainst(at, this.#densest);
    row[to++] = placeAgainst(at, this.#core);
    row[to++] = box.line.depth - this.#core.depth;
    row[to++] = this.#expected.shareIn(this.#densest);
    row[to++] = this.#expected.all;
    row[to++] = this.#chanceAt(headings[at]!);
    row[to++] = this.#meanBetween(headings[at]! + 1, sectionEnds[at]!);
    return to;
  }

  /** The share of its words that other likely blocks have too. */
  #sharedWords({ firstWord, endWord }: TextBlock, ownUses: number): number {
    const { words } = this.#first.layout;
    let shared = 0;
    for (let word = firstWord; word < endWord; word++)
      if (this.#uses[words[word]! & (WORD_SLOTS - 1)]! > ownUses) shared++;
    return (shared + 1) / (endWord - firstWord + 2);
  }
}
