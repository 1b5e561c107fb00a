// Tells a forum's posts, which are its content, from readers' comments on an article, which are not.
import { attributeAt, type Box } from './box.ts';
import type { Declared } from './declared.ts';
import { KIND } from './names.ts';
import type { PageOutline } from './outline.ts';
import { proseOf } from './text-block.ts';

const DISCUSSION_TYPE = /\b(?:DiscussionForumPosting|QAPage)\b/;
const STORY_TYPE = /\b(?:NewsArticle|BlogPosting)\b/;
const DISCUSSION_ADDRESS =
  /\/\/(?:forums?|community|discuss\w*|boards?)\.|\/(?:forums?|threads?|topic|t|questions|discussions?|comments|issues|(?:show|view)(?:thread|topic)\.php)[/?]|\/item\?id=/i;

const FORUM_WORD = /\b(?:forums?|foros?|fórum|message boards?)\b|форум|论坛|論壇|掲示板|フォーラム|منتدى/i;
const THREAD_NAME = /(?:^| )(?:forum|thread|discussion)/i;
export const POST_BODY = /(?:entry|post|article)[-_]*(?:content|body)(?: |$)/i;

/** `comments` are the elements that would be readers' comments on any other page. */
export function isDiscussion(outline: PageOutline, declared: Declared, headline: number, comments: Box[]): boolean {
  const { tree, boxes } = outline;
  const isDeclared = ({ from, to, index }: Box): boolean =>
    to - from > 3 && DISCUSSION_TYPE.test(attributeAt(tree, index, 'itemtype') ?? '');
  if (DISCUSSION_TYPE.test(declared.types) || boxes.some(isDeclared)) return true;
  if (STORY_TYPE.test(declared.types)) return false;
  if (declared.addresses.some((address) => DISCUSSION_ADDRESS.test(address))) return true;
  return comments.length > 0 && looksLikeThread(outline, declared, headline, comments[0]!);
}

/** The site or the heading's wrapper is named as a forum's, or nothing stands before the comments to comment on. */
function looksLikeThread(
  { tree, blocks, boxes }: PageOutline,
  declared: Declared,
  headline: number,
  first: Box,
): boolean {
  const heading = blocks[headline]?.box;
  if (!heading || /Article\b|Product/.test(declared.types)) return false;
  // A post may have the word in its own title.
  const siteName = declared.siteName || declared.titles.replace(blocks[headline]!.ending.trim(), '');
  if (FORUM_WORD.test(siteName) && declared.type !== 'article') return true;
  for (let box: Box | undefined = heading; box; box = box.parent) if (THREAD_NAME.test(box.classes)) return true;
  return (
    declared.type !== 'article' &&
    first.index > heading.index &&
    first.from - headline <= 3 &&
    !blocks
      .slice(headline + 1, first.from)
      .some((block) => proseOf(block) > 0 || block.links === 0 || block.box.line.name === 'p') &&
    !boxes.some((box) => box.index < first.index && POST_BODY.test(box.classes)) &&
    tree.elementsNamed(['img', 'video', 'audio', 'iframe', 'article'], heading.line.parent?.index ?? 0, first.index)
      .length === 0
  );
}

const COMMENTS_STATE = /comments?[-_](?:open|closed|enabled|disabled|on|off)\b/i;

/**
 * The elements that hold an article's comments or the form for them. The name alone is not enough, since a manual may
 * have a section on comments: there must be a field, or more such names inside, and something before it to comment on.
 */
export function commentsIn({ boxes, blocks }: PageOutline, headline: number): Box[] {
  const isNamed = (box: Box): boolean => (box.kinds & KIND.comment) !== 0 && !COMMENTS_STATE.test(box.classes);
  if (!boxes.some(isNamed)) return [];
  const namedInside = new Int32Array(boxes.length);
  for (const box of boxes.toReversed()) {
    if (box.parent)
      namedInside[box.parent.at]! += namedInside[box.at]! + Number(isNamed(box) && /comment/i.test(box.classes));
  }
  const firstText = blocks.findIndex((block, at) => at > headline && block.linked < block.length);
  const found: Box[] = [];
  for (const box of boxes) {
    if (!isNamed(box) || box.line !== box || box.from < firstText || box.index < (found.at(-1)?.end ?? 0)) continue;
    const isListed = /(?:^| )comment(?:s|s?-?list)?(?: |$)/i.test(box.classes);
    if (isListed || box.fields > 0 || namedInside[box.at]! > 0) found.push(box);
  }
  return found;
}
