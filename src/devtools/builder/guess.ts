import { readDate } from '../../util/text/dates.ts';
import type { Cleaning, FieldData } from '../../spider/data/schema.ts';
import { MONEY, shownTextOf } from '../../spider/data/shown-text.ts';
import { hasClassFor, isStruck, isWithin } from '../../spider/data/visibility.ts';
import { cellsOfRow } from '../../spider/html/extract/table.ts';
import { referencesIn } from '../../spider/html/images/references.ts';
import { attributeOf, contains, descendantsOf, type Node } from '../../spider/html/tree/node.ts';
import { collapseSpace, readableTextOf } from '../../spider/html/tree/write-out.ts';
import { attempt } from '../../util/errors.ts';
import { classesOf, stemOf } from './classes.ts';
import { columnHeadingOf, labelOf } from './labels.ts';
import { columnOf, isCell, lineageOf, linkAt, siblingsOf } from './nodes.ts';

export const FIELD_KINDS = ['text', 'number', 'date', 'link', 'picture'] as const;
export type FieldKind = (typeof FIELD_KINDS)[number];

/** Not one with a leading zero or very many digits, which is a code. */
const AMOUNT =
  /^([Ff]rom |[Nn]ow )?([A-Z]{0,2}\p{Sc}|[A-Z]{3} |Rs\.?)? ?[-−]?(?!0\d|\d{10})\d+([.,'’]\d+| \d{3})*([.,][-–])? ?(\p{Sc}|%|\p{Ll}{1,10}|[A-Z]{3}|Kč|Ft|Lei)?( ?(\/ ?|per )\p{L}{1,10})?$/u;
const PRICE_FIRST = /^\D{0,12}\p{Sc} ?\d|^[\d.,]+ ?\p{Sc}/u;
const DIGITS_DATE = /(?<!\d)(\d\d?)([-/.]) ?(\d\d?)[-/.] ?\d{4}(?!\d)/;
const BARE_LINK = /^((read|learn|see|view|show) )?(more|details|download|link|website|here|view)\W*$/i;
const VAGUE =
  /^(text|value|item|inner|wrap|wrapper|content|info|meta|link|body|color|colour|card|box|cell|data|field|main|label|notranslate|nowrap)$/;

function showsImage(node: Node): boolean {
  let shows = false;
  referencesIn(node, ({ kind }) => (shows ||= kind !== 'link'));
  return shows;
}

/** The element to read, which for a link or an image may be around or inside the one that was clicked. */
export function elementFor(node: Node, kind: FieldKind): Node | undefined {
  if (kind === 'link') return linkAt(node);
  return kind === 'picture' ? [node, ...descendantsOf(node)].find(showsImage) : node;
}

/** As a field of the kind Number reads it. */
export const amountTextOf = (node: Node): string => shownTextOf(node, { isAmount: true });

function valueOf(node: Node): string {
  const label = labelOf(node);
  const text = amountTextOf(node);
  return (label?.isInside ? text.replace(collapseSpace(label.text), '') : text).trim();
}

/** Whether `inner` is a piece of the one amount that `outer` holds: its currency, its digits, or words that nobody sees. */
function isPieceOfAmount(inner: Node, outer: Node): boolean {
  const [own, text] = [amountTextOf(inner), amountTextOf(outer)];
  if (hasClassFor('spoken', inner)) return !/\d/.test(own) && AMOUNT.test(text);
  if (text === own || !AMOUNT.test(text) || !/^[\d.,–\s-]*$/.test(own.replace(MONEY, '').replace(/^[A-Z]{1,2}$/, '')))
    return false;
  return MONEY.test(text) || descendantsOf(outer).some(({ name }) => name === 'sup');
}

/**
 * What a click means. That is the whole amount if it fell on the cents, the place of both prices if it fell on a
 * reduced one, since other products have only that place, and a table's cell if it fell on all that the cell holds.
 */
export function meantBy(clicked: Node): Node {
  let meant = clicked;
  for (const outer of lineageOf(clicked).slice(1, 6)) {
    const [own, text] = [amountTextOf(meant), outer.end - outer.index < 80 ? amountTextOf(outer) : ''];
    if (!own || !text || /^(li|tr|body)$/.test(outer.name) || isCell(meant) || isStruck(meant)) break;
    const inside = descendantsOf(outer).filter((one) => !contains(meant, one) && !contains(one, meant));
    const isReduced =
      AMOUNT.test(own) && text.startsWith(own) && text.length < own.length + 25 && inside.some(isOldPrice);
    const isWholeCell =
      isCell(outer) &&
      columnHeadingOf(outer) !== undefined &&
      text === own &&
      (!linkAt(meant) || (!BARE_LINK.test(own) && hasPlainNeighbour(outer))) &&
      !attributeOf(meant, 'datetime');
    if (isPieceOfAmount(meant, outer) || isReduced || isWholeCell) meant = outer;
    if (isReduced || isStruck(outer)) break;
  }
  return meant;
}

/** Whether a cell of the same column has words but no link. */
function hasPlainNeighbour(cell: Node): boolean {
  const cells = siblingsOf(cell.parent!).map((row) => cellsOfRow(row)[columnOf(cell) - 1]);
  return cells.some((other) => other && !linkAt(other) && readableTextOf(other));
}

export const isPrice = (node: Node): boolean => node.end - node.index < 80 && PRICE_FIRST.test(amountTextOf(node));

const isOldPrice = (node: Node): boolean => isStruck(node) && /\d/.test(readableTextOf(node));

export function guessKind(node: Node): FieldKind {
  const text = valueOf(node);
  if (!text && elementFor(node, 'picture')) return 'picture';
  if ((!text || BARE_LINK.test(text)) && lineageOf(node).slice(0, 2).includes(linkAt(node)!)) return 'link';
  if (attributeOf(node, 'datetime')?.match(/^\d{4}-\d\d-\d\d/)) return 'date';
  if (/^h[1-3]$/.test(node.name) && !MONEY.test(text)) return 'text';
  if (text.length <= 40 && (readDate(text, 'dmy') ?? readDate(text, 'mdy'))) return 'date';
  // What follows a price, such as "Save 20%", is passed over.
  return AMOUNT.test(text) || (isPrice(node) && descendantsOf(node).some(isOldPrice)) ? 'number' : 'text';
}

export function fieldKindOf({ take, clean = [] }: FieldData): FieldKind {
  if (take === 'link' || take === 'picture') return take;
  return [clean].flat().map(kindOfStep).findLast(Boolean) ?? 'text';
}

/** The kind that a clean-up step makes of its text, if any. */
export function kindOfStep(step: Cleaning): FieldKind | undefined {
  const name = typeof step === 'string' ? step : Object.keys(step)[0];
  return name === 'number' || name === 'date' ? name : name === 'url' ? 'link' : undefined;
}

/** All of a field but its selector. `peers` are the same thing in other entries. */
export function readingOf(node: Node, kind: FieldKind, peers: Node[] = []): FieldData {
  if (kind === 'link' || kind === 'picture') return { take: kind };
  if (kind === 'date' && attributeOf(node, 'datetime')) return { attribute: 'datetime', clean: 'date' };
  if (kind === 'date') return { clean: dateCleaning(node, peers) };
  const label = labelOf(node);
  const steps: Cleaning[] = [];
  if (label?.isInside) steps.push({ remove: collapseSpace(label.text) });
  if (kind === 'number') steps.push('number');
  // Such as a row of stars.
  const attribute = readableTextOf(node)
    ? undefined
    : ['content', 'alt', 'aria-label', 'title', 'value', 'class'].find((name) => attributeOf(node, name));
  return { attribute, clean: steps.length > 1 ? steps : steps[0] };
}

/** Spells out the order of day and month if the page settles it. If not, the user is asked. */
export function dateCleaning(node: Node, peers: Node[]): Cleaning {
  const dates = [node, ...peers].flatMap((one) => [DIGITS_DATE.exec(shownTextOf(one, {}))].filter((found) => !!found));
  if (dates.length === 0) return 'date';
  const isDayFirst = dates.some(([, first]) => Number(first) > 12);
  const isMonthFirst = dates.some(([, , , second]) => Number(second) > 12);
  if (isDayFirst && isMonthFirst) return 'date';
  if (isDayFirst || isMonthFirst) return { date: isDayFirst ? 'dmy' : 'mdy' };
  // Month first is never taken from the language, since templates say "en-US" wherever they are used.
  return dates[0]![2] === '.' || putsDayFirst(attributeOf(lineageOf(node).at(-1)!, 'lang')) ? { date: 'dmy' } : 'date';
}

function putsDayFirst(language = 'en'): boolean {
  const format = attempt(() => new Intl.DateTimeFormat([language.replace('_', '-'), 'en']));
  return format?.formatToParts()[0]!.type === 'day';
}

function wordsOf(text: string): string[] {
  return (
    text
      .replaceAll(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  );
}

export function guessName(node: Node, kind: FieldKind, taken: string[], entry?: Node): string {
  const near = lineageOf(node, entry).slice(0, 2);
  const told = labelOf(node, entry)?.text ?? ((entry?.name ?? 'tr') === 'tr' ? columnHeadingOf(node) : undefined);
  const isTitle = near.some(({ name }) => /^h[1-4]$/.test(name));
  const fromClasses = near
    .flatMap((one) => [attributeOf(one, 'data-testid') ?? [], classesOf(one, 'meaning')].flat())
    .map((name) => wordsOf(stemOf(name) ?? name).findLast((word) => !VAGUE.test(word)));
  const names = [
    wordsOf(told ?? attributeOf(node, 'itemprop') ?? '')
      .slice(0, 4)
      .join('_'),
    (kind === 'picture' || kind === 'link' || kind === 'date') && kind,
    kind === 'number' && MONEY.test(readableTextOf(node)) && (isWithin(isStruck, node, entry) ? 'old_price' : 'price'),
    isTitle && kind === 'text' && 'title',
    ...fromClasses,
    node.name === 'figcaption' && 'caption',
    node.name === 'a' && 'title',
    readableTextOf(node).length > 80 && 'description',
    kind,
  ].filter((name): name is string => Boolean(name) && !/^\d+$/.test(name as string));
  return names.slice(0, -1).find((name) => !taken.includes(name)) ?? freeName(names[0]!, taken);
}

export function freeName(name: string, taken: string[]): string {
  let free = name;
  for (let count = 2; taken.includes(free); count++) free = `${name}_${count}`;
  return free;
}
