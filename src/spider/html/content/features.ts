// The numbers by which a block is judged. The weights are fitted to these, in this order: after any change, run
// `npm run bench -- content --write`. None needs spaces between words.
import { holds, inheritedKinds, mainBox, RunningSums, type PageLayout } from './layout.ts';
import { FURNITURE, hashed, KIND, kindsNamedIn } from './names.ts';
import { isStop, type TextBlock, type Box } from './outline.ts';

export const FEATURES = 177;
/** The first round has this many of them, and the second fills the rest of the row. */
export const FIRST_ROUND = 148;
const KINDS = Object.keys(KIND).length;
const TAGS = new Map(
  ['p', 'li', 'div', 'td th', 'pre', 'dd dt', 'figcaption caption'].flatMap((names, at) =>
    names.split(' ').map((name) => [name, at]),
  ),
);
const DECLARED = [/"(?:\w*Article|BlogPosting)"/, /"Product"/, /"(?:CollectionPage|ItemList)"/];

const ELSEWHERE = KIND.navigation | KIND.footer | KIND.aside | KIND.popup | KIND.legal | KIND.appeal | KIND.sharing;
const MENUS = KIND.navigation | KIND.footer | KIND.popup;
const OTHERS = KIND.review | KIND.comment | KIND.related | KIND.advert;

function bitsIn(set: number): number {
  let count = 0;
  for (let rest = set; rest !== 0; rest &= rest - 1) count++;
  return count;
}

const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
/** Text that reads as sentences, and not as labels or links. */
export const proseOf = ({ length, linked, stops }: TextBlock): number =>
  Math.max(0, length - linked - (stops > 0 ? 15 : 40));

/** For each box, the nearest around it that holds more blocks, since wrappers with one child say nothing. */
function widerBoxes(boxes: Box[]): Box[] {
  const wider: Box[] = [];
  for (const box of boxes) {
    const { parent = box } = box;
    wider.push(parent === box || parent.to - parent.from > box.to - box.from ? parent : wider[parent.at]!);
  }
  return wider;
}

/** Numbers the blocks so that those with the same key have the same number: that of the first of them. */
function groupsOf<Item>(blocks: Item[], keyOf: (block: Item) => number): Int32Array {
  const first = new Map<number, number>();
  const groups = new Int32Array(blocks.length);
  blocks.forEach((block, at) => {
    const key = keyOf(block);
    if ((groups[at] = first.get(key) ?? at) === at) first.set(key, at);
  });
  return groups;
}

function sumsBy(groups: Int32Array, measure: (at: number) => number): Float64Array {
  const sums = new Float64Array(groups.length);
  for (let at = 0; at < groups.length; at++) sums[groups[at]!]! += measure(at);
  return sums;
}

/** The box that most of a measure is near to: it counts in full for a block's container, and less for those above. */
function densestBox({ boxes, blocks }: PageLayout, wider: Box[], measure: (at: number) => number): Box {
  const scores = new Float64Array(boxes.length);
  blocks.forEach((block, at) => {
    const amount = measure(at);
    let { box } = block;
    for (let level = 1; level <= 3 && amount > 0; level++) scores[(box = wider[box.at]!).at]! += amount / level;
  });
  return boxes.reduce((best, box) => (scores[box.at]! > scores[best.at]! ? box : best));
}

/** For each box, the innermost one that holds both it and the block. */
function meetingBoxes(boxes: Box[], block: number): Box[] {
  const meeting: Box[] = [];
  for (const box of boxes) meeting.push(!box.parent || holds(box, block) ? box : meeting[box.parent.at]!);
  return meeting;
}

/** For each box, the innermost card, post or row around it: a box of several blocks, which has siblings of its shape. */
function recordsOf(boxes: Box[]): { records: (Box | undefined)[]; siblings: Int32Array } {
  const groups = groupsOf(boxes, (box) => (box.to - box.from > 1 ? hashed(box.parent?.at ?? 0, box.shape) : -1));
  const counts = sumsBy(groups, () => 1);
  const siblings = groups.map((group) => counts[group]!);
  const records: (Box | undefined)[] = [];
  for (const box of boxes) {
    const isRecord = box.parent && box.to - box.from > 1 && siblings[box.at]! > 2 && !LISTS.has(box.node.name);
    records.push(isRecord ? box : box.parent && records[box.parent.at]);
  }
  return { records, siblings };
}

const LISTS = new Set(['ul', 'ol']);
const isCutShort = ({ lastCode, stops, ending }: TextBlock): boolean =>
  lastCode === 0x2026 || ((lastCode === 93 || stops > 2) && /(?:\.\.|…)\]?$/.test(ending.trimEnd().slice(-3)));

const placeAgainst = (at: number, { from, to }: Box): number => (at < from ? at - from : at >= to ? at - to + 1 : 0);

export class Features {
  readonly #layout: PageLayout;
  readonly #wider: Box[];
  readonly #length: RunningSums;
  readonly #shapes: Int32Array;
  readonly #shapeLength: Float64Array;
  /** For each block, the last heading up to it, or -1. */
  readonly #headings: Int32Array;
  /** For each block, the first heading after it, or the end. */
  readonly #sectionEnds: Int32Array;

  constructor(layout: PageLayout) {
    const { blocks, boxes } = (this.#layout = layout);
    this.#wider = widerBoxes(boxes);
    this.#length = new RunningSums(blocks, (block) => block.length);
    this.#shapes = groupsOf(blocks, (block) => block.box.line.shape);
    this.#shapeLength = sumsBy(this.#shapes, (at) => blocks[at]!.length);
    this.#headings = new Int32Array(blocks.length);
    this.#sectionEnds = new Int32Array(blocks.length);
    for (let at = 0, last = -1; at < blocks.length; at++)
      this.#headings[at] = last = blocks[at]!.box.heading ? at : last;
    for (let at = blocks.length - 1, next = blocks.length; at >= 0; at--) {
      this.#sectionEnds[at] = next;
      if (blocks[at]!.box.heading) next = at;
    }
  }

  /** What the markup and the text say. The function gives false for a link in a menu, which needs no judging. */
  first(): (at: number, row: Float32Array) => boolean {
    const layout = this.#layout;
    const { blocks, boxes, words, headline, titleWords, descriptionPairs } = layout;
    const [wider, length, shapes] = [this.#wider, this.#length, this.#shapes];
    const prose = new RunningSums(blocks, proseOf);
    const linked = new RunningSums(blocks, (block) => block.linked);
    const copies = groupsOf(blocks, (block) => block.hash);
    const copyCount = sumsBy(copies, () => 1);
    const repeated = new RunningSums(blocks, (block, at) => (copyCount[copies[at]!]! > 1 ? 1 : 0));
    const shapeCount = sumsBy(shapes, () => 1);
    const shapeProse = sumsBy(shapes, (at) => proseOf(blocks[at]!));
    const shapeLinked = sumsBy(shapes, (at) => blocks[at]!.linked);
    const densest = densestBox(layout, wider, (at) => proseOf(blocks[at]!));
    const withHeadline = meetingBoxes(boxes, headline);
    const alike = new Map<number, number>();
    for (const { shape } of boxes) alike.set(shape, (alike.get(shape) ?? 0) + 1);

    // Wrappers of the whole page have names such as "sidebar" too, so a name goes with how little of the page it covers.
    // Each named box has a run of `named`, with a value for each kind. Other boxes share the run of their parent.
    const named = new Float32Array(KINDS * boxes.reduce((runs, box) => runs + Number(box.kinds !== 0), 1));
    const runs = new Int32Array(boxes.length);
    let lastRun = 0;
    for (const box of boxes) {
      const inherited = box.parent ? runs[box.parent.at]! : 0;
      runs[box.at] = box.kinds === 0 ? inherited : (lastRun += KINDS);
      if (box.kinds === 0) continue;
      named.copyWithin(lastRun, inherited, inherited + KINDS);
      const narrowness = (1.01 - share(prose.in(box), prose.all)) * (holds(box, headline) ? -1 : 1);
      for (let rest = box.kinds; rest !== 0; rest &= rest - 1)
        named[lastRun + 31 - Math.clz32(rest & -rest)] = narrowness;
    }
    const outside = inheritedKinds(boxes, (box) => !holds(box, headline) && prose.in(box) < 0.9 * prose.all);
    const said = blocks.map(({ ending, length, box }) => (box.heading && length < 40 ? kindsNamedIn(ending) : 0));
    const saidAbove = new Int32Array(boxes.length);
    for (const box of boxes) {
      if (box.parent)
        saidAbove[box.at] =
          saidAbove[box.parent.at]! | (box.to > box.from && !holds(box, headline) ? said[box.from]! : 0);
    }
    const described = new RunningSums(blocks, (block) => {
      const read = Math.min(block.endWord - block.firstWord, 20);
      let found = 0;
      for (let word = block.firstWord + 1; word < block.firstWord + read; word++) {
        if (descriptionPairs.has(hashed(words[word - 1]!, words[word]!))) found++;
      }
      return found > read / 3 ? (block.length * found) / (read + 1) : 0;
    });
    const priced = new RunningSums(blocks, (block) => Number(block.prices > 0 && block.length < 60));
    const cutShort = new RunningSums(blocks, (block) => Number(isCutShort(block)));
    const linkedHeadings = new RunningSums(blocks, (block) => Number(block.box.heading > 0 && block.linked > 0));
    const { records, siblings } = recordsOf(boxes);
    const articles: (Box | undefined)[] = [];
    for (const box of boxes) articles.push(box.node.name === 'article' ? box : box.parent && articles[box.parent.at]);
    const main = mainBox(boxes);
    const ofPage = Float32Array.of(
      Number(layout.isDiscussion),
      Number(layout.type === 'article'),
      ...DECLARED.map((type) => Number(layout.declarations.some((text) => type.test(text)))),
      share(prose.in(densest), prose.all),
      Number(priced.all > 5),
      Number(layout.type.includes('product')),
    );

    return (at, row) => {
      const block = blocks[at]!;
      const { box, firstWord, endWord } = block;
      if (block.linked === block.length && outside[box.at]! & MENUS) return false;
      let to = 0;
      for (; to < ofPage.length; to++) row[to] = ofPage[to]!;
      for (let kind = 0, run = runs[box.at]!; kind < KINDS; kind++) row[to++] = named[run + kind]!;

      row[to++] = bitsIn(outside[box.at]! & FURNITURE);
      row[to++] = bitsIn(outside[box.at]! & ELSEWHERE);
      row[to++] = bitsIn(outside[box.at]! & OTHERS);
      row[to++] = Number((saidAbove[box.at]! & (ELSEWHERE | OTHERS)) !== 0);
      row[to++] = Number(((said[this.#headings[at]!] ?? 0) & (ELSEWHERE | OTHERS)) !== 0);

      row[to++] = block.length;
      row[to++] = share(block.linked, block.length);
      row[to++] = block.links;
      row[to++] = share(block.stressed, block.length);
      row[to++] = share(block.capitals, block.length);
      row[to++] = share(block.digits, block.length);
      row[to++] = share(block.symbols, block.length);
      row[to++] = share(block.commas, block.length);
      row[to++] = block.stops;
      row[to++] = isStop(block.lastCode) ? 2 : Number(block.lastCode === 58);
      row[to++] = TAGS.get(box.line.node.name) ?? -1;
      row[to++] = box.heading || 7;
      row[to++] = box.line.classes.length;
      row[to++] = box.depth - box.line.depth;
      row[to++] = copyCount[copies[at]!]!;
      row[to++] = at - copies[at]!;
      let inTitle = 0;
      const read = Math.min(endWord - firstWord, 30);
      for (let word = firstWord; word < firstWord + read; word++) if (titleWords.has(words[word]!)) inTitle++;
      row[to++] = share(inTitle, read + 2);
      row[to++] = described.between(at, at + 1) / block.length;
      row[to++] = share(described.in(wider[box.at]!), length.in(wider[box.at]!));
      row[to++] = share(described.in(wider[wider[box.at]!.at]!), described.all);
      row[to++] = share(described.between(0, at), described.all);

      row[to++] = at / blocks.length;
      row[to++] = share(prose.between(0, at), prose.all);
      row[to++] = share(prose.between(at + 1, blocks.length), prose.all);
      row[to++] = headline < 0 ? 0.5 : at - headline;
      row[to++] = headline < 0 ? 0 : share(prose.between(headline, at), prose.all);
      row[to++] = share(prose.in(withHeadline[box.at]!), prose.all);
      row[to++] = headline < 0 ? -1 : blocks[headline]!.box.line.depth - withHeadline[box.at]!.depth;
      row[to++] = box.line.depth - withHeadline[box.at]!.depth;
      row[to++] = main ? Math.sign(placeAgainst(at, main)) : 0.5;
      row[to++] = placeAgainst(at, densest);
      row[to++] = box.line.depth - densest.depth;

      const article = articles[box.at];
      row[to++] = article ? share(prose.in(article), prose.all) : -1;
      row[to++] = article ? Number(placeAgainst(headline, article) === 0) : -1;
      row[to++] = cutShort.between(at, at + 1);
      row[to++] = block.prices;
      const record = records[box.at];
      if (record) {
        row[to++] = siblings[record.at]!;
        row[to++] = record.to - record.from;
        row[to++] = length.in(record);
        row[to++] = share(linked.in(record), length.in(record));
        row[to++] = record.pictures;
        row[to++] = priced.in(record);
        row[to++] = cutShort.in(record);
        row[to++] = linkedHeadings.in(record);
        row[to++] = share(prose.in(record.parent!), prose.all);
        row[to++] = share(repeated.in(record), record.to - record.from);
        row[to++] = at - record.from;
        row[to++] = share(block.length, length.in(record));
      } else row.fill(-1, to, (to += 12));

      const shape = shapes[at]!;
      row[to++] = shapeCount[shape]!;
      row[to++] = share(shapeProse[shape]!, prose.all);
      row[to++] = share(shapeLinked[shape]!, this.#shapeLength[shape]!);
      row[to++] = this.#shapeLength[shape]! / shapeCount[shape]!;

      for (let level = 0, outer = box; level < 4; level++) {
        const inner = outer;
        outer = wider[outer.at]!;
        const size = length.in(outer);
        const count = outer.to - outer.from;
        row[to++] = share(prose.in(outer), prose.all);
        row[to++] = share(linked.in(outer), size);
        row[to++] = share(size, count);
        row[to++] = count;
        row[to++] = share(outer.pictures, count);
        row[to++] = share(outer.fields, count);
        row[to++] = share(repeated.in(outer), count);
        row[to++] = alike.get(outer.shape)!;
        row[to++] = share(inner.from - outer.from, count);
      }

      for (let side = -1; side <= 1; side += 2) {
        const beside = blocks[at + side];
        const from = side < 0 ? at - 5 : at + 1;
        row[to++] = beside?.length ?? 0;
        row[to++] = beside ? share(beside.linked, beside.length) : 1;
        row[to++] = beside ? beside.box.line.depth - box.line.depth : 0;
        row[to++] = prose.between(from, from + 5);
        row[to++] = share(linked.between(from, from + 5), length.between(from, from + 5));
      }
      const heading = this.#headings[at]!;
      const end = this.#sectionEnds[at]!;
      row[to++] = at - heading;
      row[to++] = heading < 0 ? 0 : blocks[heading]!.box.heading;
      row[to++] = heading < 0 ? 0 : share(blocks[heading]!.linked, blocks[heading]!.length);
      row[to++] = prose.between(heading, end);
      row[to++] = share(linked.between(heading, end), length.between(heading, end));
      return true;
    };
  }

  /** What the first round made of the block, and of those near it and like it. */
  second(chances: Float32Array): (at: number, row: Float32Array) => void {
    const layout = this.#layout;
    const { blocks, boxes, words } = layout;
    const [wider, length, shapes] = [this.#wider, this.#length, this.#shapes];
    const expectedOf = (at: number): number => chances[at]! * blocks[at]!.length;
    const expected = new RunningSums(blocks, (_, at) => expectedOf(at));
    const shapeExpected = sumsBy(shapes, expectedOf);
    const densest = densestBox(layout, wider, expectedOf);
    const core = boxes.findLast((box) => expected.in(box) >= 0.8 * expected.all) ?? boxes[0]!;
    const meanBetween = (from: number, to: number): number =>
      share(expected.between(from, to), length.between(from, to));

    // In how many likely blocks each word is. Words that fall into one slot count as one, which matters little.
    const SLOTS = 0x3fff;
    const uses = new Uint8Array(SLOTS + 1);
    for (let at = 0; at < blocks.length; at++) {
      if (chances[at]! < 0.5) continue;
      for (let word = blocks[at]!.firstWord; word < blocks[at]!.endWord; word++) {
        const slot = words[word]! & SLOTS;
        if (uses[slot]! < 255) uses[slot]!++;
      }
    }

    return (at, row) => {
      const block = blocks[at]!;
      let to = FIRST_ROUND;
      row[to++] = chances[at]!;
      for (let side = -1; side <= 1; side += 2) {
        row[to++] = chances[at + side] ?? 0;
        row[to++] = chances[at + 2 * side] ?? 0;
        row[to++] = side < 0 ? meanBetween(at - 4, at) : meanBetween(at + 1, at + 5);
        row[to++] = side < 0 ? meanBetween(at - 15, at) : meanBetween(at + 1, at + 16);
        row[to++] = share(side < 0 ? expected.between(0, at) : expected.between(at + 1, blocks.length), expected.all);
      }
      for (let level = 0, outer = block.box; level < 4; level++) {
        outer = wider[outer.at]!;
        row[to++] = share(expected.in(outer), length.in(outer));
        row[to++] = share(expected.in(outer), expected.all);
      }
      const shape = shapes[at]!;
      row[to++] = share(shapeExpected[shape]!, this.#shapeLength[shape]!);
      row[to++] = share(shapeExpected[shape]!, expected.all);
      row[to++] = placeAgainst(at, densest);
      row[to++] = placeAgainst(at, core);
      row[to++] = block.box.line.depth - core.depth;
      row[to++] = share(expected.in(densest), expected.all);
      row[to++] = expected.all;
      const heading = this.#headings[at]!;
      row[to++] = chances[heading] ?? 0;
      row[to++] = meanBetween(heading + 1, this.#sectionEnds[at]!);
      let shared = 0;
      const own = chances[at]! < 0.5 ? 0 : 1;
      for (let word = block.firstWord; word < block.endWord; word++) if (uses[words[word]! & SLOTS]! > own) shared++;
      row[to++] = (shared + 1) / (block.endWord - block.firstWord + 2);
    };
  }
}
