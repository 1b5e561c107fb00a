// Gathers the texts in which a page may show its author and date: those beside the headline, those at the end of the
// content, and those that the markup names. Comments, sidebars and the teasers of other pages are left out.
import type { Document } from '../document.ts';
import { attributeOf, contains, stringValue, type Node } from '../tree/node.ts';
import { HEADINGS, UNSEEN } from '../tree/tags.ts';
import { mainContentOf } from './main.ts';
import { Mark, marksOf } from './marks.ts';

export interface Snippet {
  text: string;
  /** The same for programs, as in a `datetime` attribute. Such a snippet has no text. */
  value?: string;
  /** Those of the elements around it. */
  marks: number;
  /** Beside the headline, at the content's end, or between the two. */
  place: 'top' | 'within' | 'end';
  /** Between the headline and the first paragraph. */
  isUnderHeadline: boolean;
  node: Node;
}

/** How far a byline may be from the headline, and from the content's end. */
const REACH = { nodesAbove: 60, charactersBelow: 700, nodesAroundEnd: 12, nodesAfterEnd: 150 };
const MIN_PARAGRAPH_LENGTH = 80;
const MAX_TEASER_NODES = 300;
const MAX_SNIPPETS = 2000;
const DATE_ATTRIBUTES = ['datetime', 'content', 'title', 'data-date', 'data-timestamp', 'data-time'];
/** After the content, such a heading opens a part that its classes may not name. */
const OTHERS_HEADING =
  /^(\d+ )?(comments?|responses?|replies|thoughts on)\b|\b(related|recent|latest|popular|also like|read next|more from)\b/i;
/** A longer text is prose. */
export const MAX_SNIPPET_LENGTH = 200;

export function snippetsOf(document: Document, heading: Node | undefined): Snippet[] {
  const { tree } = document;
  const article = nearest(heading, 'article');
  const { first, paragraph, last } = extentOf(document, heading, article);
  const top = heading ?? first;
  if (!top) return [];
  const isWhole = article && paragraph && contains(article, paragraph);
  const start = Math.max(top.index - REACH.nodesAbove, nearest(heading, 'main')?.index ?? 0);
  const end = Math.max(Math.min(last?.index ?? 0, isWhole ? article.end : Infinity), top.end);
  const snippets: Snippet[] = [];
  let below = 0;
  /** The latest part that is about something else. */
  let other: Node | undefined;

  const isUnderHeadline = ({ index }: Node): boolean => index >= top.index && index < (paragraph?.index ?? 0);
  const placeOf = (index: number): Snippet['place'] =>
    below < REACH.charactersBelow && index <= end + REACH.nodesAroundEnd
      ? 'top'
      : index >= end - REACH.nodesAroundEnd
        ? 'end'
        : 'within';
  const mayHoldByline = (aside: Node): boolean =>
    aside.end - aside.index < MAX_TEASER_NODES &&
    (isUnderHeadline(aside) || (article !== undefined && contains(article, aside) && placeOf(aside.index) === 'top'));
  const add = (node: Node, marks: number, text: string, value?: string): void =>
    void snippets.push({
      text,
      value,
      marks,
      place: placeOf(node.index),
      isUnderHeadline: isUnderHeadline(node),
      node,
    });

  function addText(at: number, marks: number): void {
    const node = tree.nodeAt(at);
    const whole = node.value.trim().slice(0, 5 * MAX_SNIPPET_LENGTH);
    if (!whole) return;
    const text = /[^\S ]| {2}/.test(whole) ? whole.replaceAll(/\s+/g, ' ') : whole;
    const before = snippets.at(-1);
    // Frameworks cut a text in pieces with comments.
    const isCut =
      before?.text &&
      at - before.node.index === 2 &&
      tree.tagAt(at - 1).kind === 'comment' &&
      before.node.parent === node.parent;
    if (isCut && before.text.length < MAX_SNIPPET_LENGTH)
      Object.assign(before, { text: `${before.text} ${text}`, node });
    else add(node, marks, text);
    if (node.index >= top!.index) below += text.length;
  }

  /** The marks for what the element holds, unless that is passed over. */
  function enter(node: Node, around: number): number | undefined {
    if (node === heading || UNSEEN.has(node.name)) return undefined;
    // A wrapper may be named for the sidebar or the comments that it makes room for.
    const isWrapper = contains(node, top!) || (paragraph !== undefined && contains(node, paragraph));
    const own = isWrapper ? 0 : marksOf(node);
    if (own & Mark.elsewhere || (own & Mark.aside && !mayHoldByline(node))) return undefined;
    if (HEADINGS.has(node.name) && !((own | around) & Mark.author) && leadsAway(node)) {
      other = teaserAround(node, heading);
      while (snippets.length > 0 && snippets.at(-1)!.node.index >= other.index) snippets.pop();
      return undefined;
    }
    if (
      HEADINGS.has(node.name) &&
      node.index >= end &&
      node.end - node.index < 10 &&
      OTHERS_HEADING.test(stringValue(node))
    ) {
      other = node.parent!.index >= end ? node.parent : document.root;
      return undefined;
    }
    // A line that is named for the post's date may hold that of its update too.
    const marks = own & Mark.modified && !(own & Mark.published) ? (around & ~Mark.published) | own : around | own;
    const value = own !== 0 && valueOf(node, own);
    if (value) add(node, marks, '', value.slice(0, MAX_SNIPPET_LENGTH).trim());
    return marks;
  }

  // The open elements' ends and marks.
  const ends = [Infinity];
  const open = [0];
  const limit = Math.min(tree.size - 1, end + REACH.nodesAfterEnd);
  for (let at = 1; at <= limit && snippets.length <= MAX_SNIPPETS; at = Math.max(at, other?.end ?? 0)) {
    while (ends[ends.length - 1]! <= at) {
      ends.pop();
      open.pop();
    }
    const around = open[open.length - 1]!;
    const after = tree.endAt(at);
    const { kind } = tree.tagAt(at);
    if (kind === 'text' && after > start && (around !== 0 || placeOf(at) !== 'within')) addText(at, around);
    const marks = kind === 'element' && after > start ? enter(tree.nodeAt(at), around) : undefined;
    if (marks === undefined) at = after;
    else {
      ends.push(after);
      open.push(marks);
      at++;
    }
  }
  return snippets;
}

function nearest(node: Node | undefined, name: string): Node | undefined {
  while (node && node.name !== name) node = node.parent;
  return node;
}

function valueOf(node: Node, marks: number): string | undefined {
  if (marks & Mark.picture) return attributeOf(node, 'alt');
  if (!(marks & (Mark.date | Mark.published | Mark.author | Mark.name))) return undefined;
  for (const name of marks & (Mark.date | Mark.published) ? DATE_ATTRIBUTES : ['content']) {
    const value = attributeOf(node, name);
    if (value) return value;
  }
  return undefined;
}

/** Whether a heading is a link to another page, as that of a teaser is. */
function leadsAway(heading: Node): boolean {
  const isAway = (node: Node | undefined): boolean =>
    node?.name === 'a' &&
    /^[^#]+$/.test(attributeOf(node, 'href') ?? '') &&
    !(marksOf(node) & (Mark.author | Mark.profile));
  for (let up = 0, node = heading.parent; node && up < 3; up++, node = node.parent) if (isAway(node)) return true;
  for (let at = heading.index + 1; at < Math.min(heading.end, heading.index + 12); at++) {
    const node = heading.tree.nodeAt(at);
    // "By" and then a link is a byline.
    if (node.kind === 'text' && node.value.trim() !== '') return false;
    if (isAway(node)) return true;
  }
  return false;
}

function teaserAround(node: Node, headline: Node | undefined): Node {
  let teaser = node;
  for (let up = 0; up < 6 && teaser.name !== 'article' && teaser.name !== 'li'; up++) {
    const outer = teaser.parent!;
    if (
      outer.kind !== 'element' ||
      outer.end - outer.index > MAX_TEASER_NODES ||
      (headline && contains(outer, headline))
    )
      break;
    teaser = outer;
  }
  return teaser;
}

/** The content's first text and first paragraph after the headline, and its last text. */
function extentOf(document: Document, heading?: Node, article?: Node): { first?: Node; paragraph?: Node; last?: Node } {
  const main = mainContentOf(document);
  const { tree } = document;
  const textAt = (index: number): Node | undefined =>
    main.has({ index }) && tree.tagAt(index).kind === 'text' && /\S/.test(tree.nodeAt(index).value)
      ? tree.nodeAt(index)
      : undefined;
  const start = heading?.end ?? 0;
  let first, paragraph, last: Node | undefined;
  for (let at = start; at < tree.size && !paragraph; at++) {
    // What follows a short post is not its first paragraph.
    if (first && at === article?.end) break;
    const text = textAt(at);
    first ??= text;
    if (text && text.value.trim().length > MIN_PARAGRAPH_LENGTH) paragraph = text;
  }
  for (let at = tree.size - 1; at >= start && !last; at--) last = textAt(at);
  return { first, paragraph, last };
}
