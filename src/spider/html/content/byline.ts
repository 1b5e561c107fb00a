// Gathers the texts in which a page may show its author and date: those beside the headline, those at the end of the
// content, and those that the markup names. Comments, sidebars and the teasers of other pages are left out.
import type { Document } from '../document.ts';
import { attributeOf, contains, walk, type Node } from '../tree/node.ts';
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
/** A longer text is prose. */
export const MAX_SNIPPET_LENGTH = 200;

export function snippetsOf(document: Document, heading: Node | undefined): Snippet[] {
  const article = nearest(heading, 'article');
  const { first, paragraph, last } = extentOf(document, heading, article);
  const top = heading ?? first;
  if (!top) return [];
  const isWhole = article && paragraph && contains(article, paragraph);
  const start = Math.max(top.index - REACH.nodesAbove, nearest(heading, 'main')?.index ?? 0);
  const end = Math.max(Math.min(last?.index ?? 0, isWhole ? article.end : Infinity), top.end);
  const snippets: Snippet[] = [];
  const open = [0];
  let below = 0;
  let teaser: Node | undefined;

  const isUnderHeadline = ({ index }: Node): boolean => index >= top.index && index < (paragraph?.index ?? 0);
  const placeOf = ({ index }: Node): Snippet['place'] =>
    below < REACH.charactersBelow && index <= end + REACH.nodesAroundEnd
      ? 'top'
      : index >= end - REACH.nodesAroundEnd
        ? 'end'
        : 'within';
  const mayHoldByline = (aside: Node): boolean =>
    aside.end - aside.index < MAX_TEASER_NODES &&
    (isUnderHeadline(aside) || (article !== undefined && contains(article, aside) && placeOf(aside) === 'top'));
  const add = (node: Node, marks: number, text: string, value?: string): void =>
    void snippets.push({ text, value, marks, place: placeOf(node), isUnderHeadline: isUnderHeadline(node), node });

  function addText(node: Node, marks: number): void {
    const whole = marks !== 0 || placeOf(node) !== 'within' ? node.value.trim() : '';
    if (!whole) return;
    const text = whole.slice(0, 5 * MAX_SNIPPET_LENGTH).replaceAll(/\s+/g, ' ');
    const before = snippets.at(-1);
    // Frameworks cut a text in pieces with comments.
    const isCut =
      before?.text && before.node.parent === node.parent && node.index - before.node.index === 2 && wasComment;
    if (isCut && before.text.length < MAX_SNIPPET_LENGTH)
      Object.assign(before, { text: `${before.text} ${text}`, node });
    else add(node, marks, text);
    if (node.index >= top!.index) below += text.length;
  }

  function enterElement(node: Node, around: number): boolean {
    if (node === heading || UNSEEN.has(node.name)) return false;
    // A wrapper may be named for the sidebar or the comments that it makes room for.
    const isWrapper = contains(node, top!) || (paragraph !== undefined && contains(node, paragraph));
    const own = isWrapper ? 0 : marksOf(node);
    if (own & Mark.elsewhere || (own & Mark.aside && !mayHoldByline(node))) return false;
    if (HEADINGS.has(node.name) && !((own | around) & Mark.author) && leadsAway(node)) {
      teaser = teaserAround(node, heading);
      while (snippets.length > 0 && snippets.at(-1)!.node.index >= teaser.index) snippets.pop();
      return false;
    }
    const value = valueOf(node, own);
    if (value) add(node, around | own, '', value.slice(0, MAX_SNIPPET_LENGTH).trim());
    open.push(around | own);
    return true;
  }

  let wasComment = false;
  walk(document.root, {
    enter(node) {
      if (node.kind === 'document') return true;
      const isFar = node.end <= start || node.index > end + REACH.nodesAfterEnd;
      if (isFar || snippets.length > MAX_SNIPPETS || (teaser && contains(teaser, node))) return false;
      if (node.kind === 'text') addText(node, open.at(-1)!);
      wasComment = node.kind === 'comment';
      return node.kind === 'element' && enterElement(node, open.at(-1)!);
    },
    leave: () => void open.pop(),
  });
  return snippets;
}

function nearest(node: Node | undefined, name: string): Node | undefined {
  while (node && node.name !== name) node = node.parent;
  return node;
}

function valueOf(node: Node, marks: number): string | undefined {
  if (marks & Mark.picture) return attributeOf(node, 'alt');
  if (!(marks & (Mark.date | Mark.published | Mark.author | Mark.name))) return undefined;
  const title = marks & (Mark.date | Mark.published) ? attributeOf(node, 'title') : undefined;
  return attributeOf(node, 'datetime') ?? attributeOf(node, 'content') ?? title;
}

/** Whether a heading is a link to another page, as that of a teaser is. */
function leadsAway(heading: Node): boolean {
  const isAway = (node: Node | undefined): boolean =>
    node?.name === 'a' &&
    /^[^#]+$/.test(attributeOf(node, 'href') ?? '') &&
    !(marksOf(node) & (Mark.author | Mark.profile));
  let found = [heading.parent, heading.parent?.parent, heading.parent?.parent?.parent].some(isAway);
  let hasText = false;
  walk(heading, {
    enter(node) {
      // "By" and then a link is a byline.
      hasText ||= node.kind === 'text' && node.value.trim() !== '';
      found ||= !hasText && isAway(node);
      return !found && !hasText && node.index < heading.index + 10;
    },
  });
  return found;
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
  const textAt = (at: number): Node | undefined =>
    tree.tagAt(at).kind === 'text' && main.has(tree.nodeAt(at)) && /\S/.test(tree.textAt(at))
      ? tree.nodeAt(at)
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
