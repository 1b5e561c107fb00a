import { isStruck, isWithin } from '../../spider/data/visibility.ts';
import { contains, descendantsOf, hasAttribute, type Node } from '../../spider/html/tree/node.ts';
import { classesOf, haveLikeLooks, haveSameLooks, looksOf } from './classes.ts';
import { labelOf } from './labels.ts';
import { columnOf, elementsIn, lineageOf, matchesOf, siblingsOf } from './nodes.ts';
import { best, candidateSelectors, type SelectorOption } from './selectors.ts';

const REPEATING = /^(li|tr|article|a|img|figure|section|dt|dd|h[2-6]|option|blockquote|details|\w+-[\w-]+)$/;
const WHOLE_LISTS = /^(ul|ol|dl|table|thead|nav)$/;

/** The two lines up from these nodes to the element that holds both. */
function branchesOf(a: Node, b: Node): [Node[], Node[]] {
  const common = lineageOf(a).find((one) => contains(one, b));
  return [lineageOf(a, common), lineageOf(b, common)];
}

/** Whether two elements are the same thing in two entries, and not two things in one. */
export function areAlike(a: Node, b: Node): boolean {
  if (!haveLikeLooks(a, b) || contains(a, b) || contains(b, a)) return false;
  const [ours, theirs] = branchesOf(a, b);
  if (!areRepeats(ours.at(-1)!, theirs.at(-1)!)) return false;
  // An old price is not the price, and a column is not its neighbour, whatever classes they share.
  if (isWithin(isStruck, a, ours.at(-1)) !== isWithin(isStruck, b, theirs.at(-1))) return false;
  const [ourCell, theirCell] = [ours.at(-2), theirs.at(-2)];
  if (ourCell?.name === 'td' && theirCell?.name === 'td' && !standAlike(ourCell, theirCell)) return false;
  if (labelOf(a, ours.at(-1)!.parent)?.text !== labelOf(b, theirs.at(-1)!.parent)?.text) return false;
  const hasMeaning = classesOf(a, 'meaning').length > 0 || /^(h[1-6]|img)$/.test(a.name);
  // One entry may wrap the thing in something more, such as a link.
  if (ours.length !== theirs.length) return hasMeaning && Math.min(ours.length, theirs.length) > 1;
  return ours.slice(0, -1).every((one, at) => standAlike(one, theirs[at]!));
}

function standAlike(a: Node, b: Node): boolean {
  if (!haveLikeLooks(a, b)) return false;
  if (a.name === 'td') return columnOf(a) === columnOf(b) || areCards(a, b);
  if (REPEATING.test(a.name) || areCards(a, b)) return true;
  const twinsBefore = (node: Node): number =>
    siblingsOf(node).filter((one) => one.index < node.index && haveSameLooks(one, node)).length;
  return classesOf(a, 'meaning').length > 0 || twinsBefore(a) === twinsBefore(b);
}

/** Of two siblings. */
function areRepeats(a: Node, b: Node): boolean {
  if (!haveLikeLooks(a, b)) return false;
  if (a.name === 'td' || a.name === 'th') return areCards(a, b);
  if (a.name === 'tbody') return true;
  if (looksOf(a).length === 0) return REPEATING.test(a.name) || (!WHOLE_LISTS.test(a.name) && areCards(a, b));
  return REPEATING.test(a.name) || haveSameLooks(a, b) || areCards(a, b);
}

/** Each has several parts, and mostly the same ones. */
function areCards(a: Node, b: Node): boolean {
  const partsOf = (card: Node): string[] =>
    descendantsOf(card, 199).flatMap(({ kind, name }) => (kind === 'element' ? name : []));
  const [ours, theirs] = [partsOf(a), partsOf(b)];
  const kinds = new Set([...ours, ...theirs]);
  const shared = [...kinds].filter((name) => ours.includes(name) && theirs.includes(name));
  return Math.min(ours.length, theirs.length) > 1 && shared.length >= kinds.size * 0.6;
}

export function allLike(node: Node, within: Node): Node[] {
  return descendantsOf(within).filter((one) => one === node || (one.name === node.name && areAlike(node, one)));
}

/** The largest element around a node that holds no other like it, so that a grid's row is not taken for an entry. */
function entryAround(node: Node, branch: Node[]): Node {
  const like = allLike(node, branch.at(-1)!).filter((one) => one !== node);
  const largest = branch.findLast((outer) => !like.some((one) => contains(outer, one)))!;
  // A cell that spans its group's rows belongs to each of them.
  const [cell, row] = branch.slice(0, branch.indexOf(largest)).slice(-2);
  return largest.name === 'tbody' && row && hasAttribute(cell!, 'rowspan') ? row : largest;
}

/** The selector for the entries of the list in which these two stand. It also finds those that are `known`. */
export function listSelector(root: Node, a: Node, b: Node, known: Node[] = []): string | undefined {
  const [ours, theirs] = branchesOf(a, b);
  let [first, second] = [entryAround(a, ours), entryAround(b, theirs)];
  // The last row of a grid may hold just one.
  if (ours.length === theirs.length) {
    const height = Math.min(ours.indexOf(first), theirs.indexOf(second));
    [first, second] = [ours[height]!, theirs[height]!];
  }
  const isHeading = (row: Node): boolean => row.name === 'tr' && elementsIn(row).every(({ name }) => name === 'th');
  const isSiblingEntry = (one: Node): boolean => one.parent === first.parent && haveSameLooks(one, first);
  const wanted = new Set([
    ...[...allLike(first, root), ...allLike(second, root)].filter((one) => !isHeading(one)),
    ...siblingsOf(first).filter((one) => isSiblingEntry(one) && looksOf(one).length > 0 && !isHeading(one)),
  ]);

  function penaltyOf({ selector }: SelectorOption): number {
    const matches = matchesOf(root, selector);
    const found = new Set(matches);
    if (![first, second, ...known].every((one) => found.has(one))) return Infinity;
    const nests = matches.some((one, at) => at > 0 && contains(matches[at - 1]!, one));
    const missed = [...wanted].filter((one) => !found.has(one)).length;
    const strays = matches.filter((one) => !wanted.has(one));
    const strayCost = strays.length === 0 ? 0 : strays.every((one) => haveLikeLooks(one, first)) ? 10 : 20;
    return Number(nests) * 50 + (missed && 12 + (20 * missed) / wanted.size) + strayCost;
  }
  const options = candidateSelectors(first, root).map(({ css, cost }) => ({ selector: css, cost }));
  return best(options, penaltyOf);
}
