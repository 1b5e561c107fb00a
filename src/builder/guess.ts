import { readDate } from '../data-spider/dates.ts';
import type { Cleaning, FieldData } from '../data-spider/schema.ts';
import { sight } from '../spider/images/sightings.ts';
import { attributeOf, descendantsOf, type Node } from '../spider/tree/node.ts';
import { collapseSpace, readableTextOf } from '../spider/tree/write-out.ts';
import { classesOf, stemOf } from './classes.ts';
import { headingOf, labelOf } from './labels.ts';
import { lineOf, linkAt } from './nodes.ts';

export const KINDS = ['text', 'number', 'date', 'link', 'picture'] as const;
export type Kind = (typeof KINDS)[number];

const MONEY = /\p{Sc}|\b(USD|EUR|GBP|CHF|kr|zł)\b/u;
/** Not one with a leading zero or very many digits, which is a code. */
const AMOUNT =
  /^(from )?(\p{Sc}|[A-Z]{3} )? ?[-−]?(?!0\d|\d{10})\d+([.,'’]\d+| \d{3})* ?(\p{Sc}|%|\p{Ll}{1,10}|[A-Z]{3})?$/u;
const DIGITS_DATE = /(?<!\d)(\d\d?)([-/.]) ?(\d\d?)[-/.] ?\d{4}(?!\d)/;
const BARE_LINK = /^((read|learn|see|view|show) )?(more|details|download|link|website|here|view)\W*$/i;
const VAGUE =
  /^(text|value|item|inner|wrap|wrapper|content|info|meta|link|body|color|colour|card|box|cell|data|field|main|label)$/;

function showsPicture(node: Node): boolean {
  let shows = false;
  sight(node, ({ kind }) => (shows ||= kind !== 'link'));
  return shows;
}

/** The element to read, which for a link or a picture may be around or inside the one that was clicked. */
export function elementFor(node: Node, kind: Kind): Node | undefined {
  if (kind === 'link') return linkAt(node);
  return kind === 'picture' ? [node, ...descendantsOf(node)].find(showsPicture) : node;
}

function valueOf(node: Node): string {
  const label = labelOf(node);
  return readableTextOf(node)
    .slice(label?.isInside ? label.text.length : 0)
    .trim();
}

export function guessKind(node: Node): Kind {
  const text = valueOf(node);
  if (!text && elementFor(node, 'picture')) return 'picture';
  if ((!text || BARE_LINK.test(text)) && lineOf(node).slice(0, 2).includes(linkAt(node)!)) return 'link';
  if (attributeOf(node, 'datetime')?.match(/^\d{4}-\d\d-\d\d/)) return 'date';
  if (/^h[1-3]$/.test(node.name) && !MONEY.test(text)) return 'text';
  if (text.length <= 40 && (readDate(text, 'dmy') ?? readDate(text, 'mdy'))) return 'date';
  return AMOUNT.test(text) ? 'number' : 'text';
}

export function kindOf({ take, clean }: FieldData): Kind {
  if (take === 'link' || take === 'picture') return take;
  const names = [clean ?? []].flat().flatMap((step) => (typeof step === 'string' ? step : Object.keys(step)));
  return names.includes('number') ? 'number' : names.includes('date') ? 'date' : 'text';
}

/** All of a field but its selector. `peers` are the same thing in other entries. */
export function readingOf(node: Node, kind: Kind, peers: Node[] = []): FieldData {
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

/** The order is always spelled out, since a crawl fails a page whose date could be read in two ways. */
function dateCleaning(node: Node, peers: Node[]): Cleaning {
  const dates = [node, ...peers].flatMap((one) => [DIGITS_DATE.exec(readableTextOf(one))].filter((found) => !!found));
  if (dates.length === 0) return 'date';
  if (dates.some(([, first]) => Number(first) > 12)) return { date: 'dmy' };
  if (dates.some(([, , , second]) => Number(second) > 12)) return { date: 'mdy' };
  const language = attributeOf(lineOf(node).at(-1)!, 'lang') ?? 'en';
  return { date: /^en(-us)?$/i.test(language) && dates[0]![2] === '/' ? 'mdy' : 'dmy' };
}

function wordsOf(text: string): string[] {
  return (
    text
      .replaceAll(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  );
}

export function guessName(node: Node, kind: Kind, taken: string[], entry?: Node): string {
  const near = lineOf(node, entry).slice(0, 2);
  const told = labelOf(node, entry)?.text ?? ((entry?.name ?? 'tr') === 'tr' ? headingOf(node) : undefined);
  const isTitle = near.some(({ name }) => /^h[1-4]$/.test(name));
  const fromClasses = near
    .flatMap((one) => [attributeOf(one, 'data-testid') ?? [], classesOf(one, 'meaning')].flat())
    .map((name) => wordsOf(stemOf(name) ?? name).findLast((word) => !VAGUE.test(word)));
  const names = [
    wordsOf(told ?? attributeOf(node, 'itemprop') ?? '')
      .slice(0, 4)
      .join('_'),
    (kind === 'picture' || kind === 'link' || kind === 'date') && kind,
    kind === 'number' && MONEY.test(readableTextOf(node)) && 'price',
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
