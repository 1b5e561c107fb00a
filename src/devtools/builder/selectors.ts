import { isStruck, isWithin } from '../../spider/data/visibility.ts';
import { tableAround } from '../../spider/html/extract/table.ts';
import { attributeOf, contains, descendantsOf, type Node } from '../../spider/html/tree/node.ts';
import { UsageError } from '../../util/errors.ts';
import { haveLikeLooks } from './classes.ts';
import { isPrice } from './guess.ts';
import { labelOf } from './labels.ts';
import { columnOf, firstOf, isCell, lineageOf, matchesOf, siblingsOf, textMatchOf } from './nodes.ts';
import { positionPart, selectorPartsOf, WEAK, type SelectorPart } from './selector-parts.ts';

export interface SelectorCandidate extends SelectorPart {
  isWeak: boolean;
}

/** Where a selector is to work: on the page, or in one entry of a list and those like it. */
export interface SelectorScope {
  root: Node;
  entries: Node[];
  entry?: Node;
}

const MAX_ANCESTORS = 6;
const MAX_TRIED = 300;
const SAMPLE = 60;

/** Ways to reach a node from `top`, by CSS and by XPath. Not all of them are sure to find it alone. */
export function candidateSelectors(node: Node, top: Node): SelectorCandidate[] {
  if (node === top) return [{ css: ':scope', xpath: 'self::*', cost: 0, isWeak: false }];
  const own = selectorPartsOf(node).map((part) => ({ ...part, isWeak: part.cost >= WEAK }));
  const line = lineageOf(node, top);
  const nested = line.slice(1, MAX_ANCESTORS).flatMap((ancestor, distance) =>
    selectorPartsOf(ancestor).flatMap((outer) =>
      own.flatMap((inner) => {
        // Inside an element that has a meaning, a bare tag is enough.
        const innerCost = outer.cost < WEAK && inner.cost <= 5 ? Math.min(inner.cost, 1.2) : inner.cost;
        const cost = outer.cost + innerCost + distance / 5;
        const isWeak = inner.isWeak && outer.cost >= WEAK;
        const within = { css: `${outer.css} ${inner.css}`, xpath: `${outer.xpath}//${inner.xpath}`, cost, isWeak };
        const child = { css: `${outer.css} > ${inner.css}`, xpath: `${outer.xpath}/${inner.xpath}`, isWeak };
        return distance === 0 ? [within, { ...child, cost: cost + 0.1 }] : within;
      }),
    ),
  );
  const cheapest = [...own, ...nested].sort((a, b) => a.cost - b.cost).slice(0, MAX_TRIED);
  return [...cheapest, ...pathsTo(line, own)];
}

/** The last resort, which spells out every step down. */
function pathsTo(line: Node[], own: SelectorPart[]): SelectorCandidate[] {
  const above = line.slice(1).map(positionPart).reverse();
  return own.map((last) => ({
    css: [':scope', ...[...above, last].map(({ css }) => css)].join(' > '),
    xpath: `self::*/${[...above, last].map(({ xpath }) => xpath).join('/')}`,
    cost: 20 + last.cost,
    isWeak: true,
  }));
}

export interface SelectorOption {
  selector: string;
  cost: number;
}

/** The selector whose cost and penalty are least. A penalty is never negative, and is infinite for one that is wrong. */
export function best<Option extends SelectorOption>(
  options: Option[],
  penaltyOf: (option: Option) => number,
): string | undefined {
  let found: { selector?: string; score: number } = { score: Infinity };
  for (const option of options.toSorted((a, b) => a.cost - b.cost)) {
    if (option.cost >= found.score) break;
    const score = option.cost + penaltyOf(option);
    if (score < found.score) found = { selector: option.selector, score };
  }
  return found.selector;
}

interface Requirements {
  /** Every match counts, and these must be among them. */
  all?: Node[];
  /** Every match is followed, so all must lead to one place. */
  isLink?: boolean;
  /** The same thing in another entry, where it must be found too. */
  also?: { entry: Node; node: Node };
}

/** A selector for a field or a link that is likely to hold in the other entries, and on the site's other pages. */
export function selectorFor(node: Node, scope: SelectorScope): string {
  const selector = selectorWith(node, scope, {});
  // A field with no selector would take the whole page.
  if (!selector) throw new UsageError('No selector finds just that. Click the element around it.');
  return selector;
}

export function selectorWith(
  node: Node,
  { root, entries, entry }: SelectorScope,
  requirements: Requirements,
): string | undefined {
  const from = entry ?? root;
  const others = entry ? entries.filter((one) => one !== entry).slice(0, SAMPLE) : [];

  const isOld = isWithin(isStruck, node, from);
  const isMoney = !requirements.isLink && isPrice(node);

  function penaltyOf({ selector, isWeak }: Way): number {
    const matches = matchesOf(from, selector);
    const isRight = requirements.all
      ? requirements.all.every((one) => matches.includes(one))
      : firstOf(matches, from) === node;
    if (!isRight || (requirements.also && textMatchOf(requirements.also.entry, selector) !== requirements.also.node))
      return Infinity;
    if (requirements.all) return matches.length > requirements.all.length ? 10 : 0;
    const elsewhere = others.map((other) => matchesOf(other, selector));
    const differ = (found: Node[]): boolean => new Set(found.map((one) => attributeOf(one, 'href'))).size > 1;
    const doubt = requirements.isLink
      ? Number([matches, ...elsewhere].some(differ)) * 50
      : Number([matches, ...elsewhere].some((found) => found.length > 1)) * (isWeak ? 8 : 2.5);
    // In an entry that lacks the field, no value is better than a neighbour's.
    const strays = isWeak && elsewhere.some(([first]) => first && !haveLikeLooks(first, node));
    const missesPrices = isWeak && isMoney && elsewhere.some(([first]) => first && !isPrice(first));
    const missed = elsewhere.filter((found) => found.length === 0).length / (others.length || 1);
    const mixesPrices = elsewhere.some((found, at) => {
      const first = firstOf(found, others[at]!);
      return first && isWithin(isStruck, first, others[at]) !== isOld;
    });
    return doubt + Number(strays) * 8 + Number(mixesPrices) * 30 + Number(missesPrices) * 12 + missed * 3;
  }

  return best(waysTo(node, from, entries), penaltyOf);
}

interface Way extends SelectorOption {
  isWeak: boolean;
}

function waysTo(node: Node, from: Node, entries: Node[]): Way[] {
  const byXPath = (top: Node, start: string): Way[] =>
    candidateSelectors(node, top).map(({ xpath, ...rest }) => ({
      ...rest,
      selector:
        xpath === 'self::*' ? start : xpath.startsWith('self::*') ? start + xpath.slice(7) : `${start}//${xpath}`,
    }));
  if (contains(from, node)) {
    const byCss = candidateSelectors(node, from).map(({ css, ...rest }) => ({ ...rest, selector: css }));
    const label = labelOf(node, from);
    // A value with a label has a class that it shares with the other values, as a rule.
    const byLabel = label ? byXPath(label.holder, `.//${label.xpath}`) : [];
    return [
      ...withColumns(byCss, node, from),
      ...byLabel.map((way) => ({ ...way, cost: 2.4 + way.cost / 10, isWeak: false })),
    ];
  }
  const sequel = continuationOf(from, node, entries);
  if (sequel) return byXPath(sequel.holder, `./following-sibling::*[${sequel.distance}]`);
  const document = node.tree.document;
  return byXPath(document, '').filter(({ selector }) => selector);
}

/** A cell's place in its row shifts wherever cells are merged, so in a row it is found by its column. */
function withColumns(ways: Way[], node: Node, row: Node): Way[] {
  const cell = lineageOf(node, row).at(-1);
  const column = cell && isCell(cell) && columnOf(cell);
  if (!column) return ways;
  const byColumn = candidateSelectors(node, cell).map(({ css, cost, isWeak }) => ({
    selector: `:column(${column}) ${css.replace(/^:scope ?/, '')}`.trim(),
    cost: 3.5 + cost / 2,
    isWeak: isWeak && cost >= WEAK * 2,
  }));
  const spansRows = descendantsOf(tableAround(row)!).some((one) => (attributeOf(one, 'rowspan') ?? '1') !== '1');
  const others = spansRows ? [] : ways.filter(({ selector }) => !/\bt[dh]:nth-/.test(selector));
  return [...others, ...byColumn];
}

/** For lists whose entries go on in the elements that follow them, as a `dt` does in its `dd`. */
export function continuationOf(
  entry: Node,
  node: Node,
  entries: Node[],
): { holder: Node; distance: number } | undefined {
  const siblings = siblingsOf(entry);
  const holder = lineageOf(node).find(({ parent }) => parent === entry.parent);
  if (!holder || holder.index < entry.index) return undefined;
  const isEntry = new Set(entries);
  const distance = siblings.indexOf(holder) - siblings.indexOf(entry);
  const goesOn = (start: Node): boolean => {
    const after = siblings.slice(siblings.indexOf(start) + 1).slice(0, distance);
    return after.length === distance && !after.some((one) => isEntry.has(one)) && haveLikeLooks(after.at(-1)!, holder);
  };
  const neighbours = entries.filter(({ parent }) => parent === entry.parent).slice(0, SAMPLE);
  return goesOn(entry) && neighbours.filter(goesOn).length > 1 ? { holder, distance } : undefined;
}
