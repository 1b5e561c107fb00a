// Tells a forum's posts, which are its content, from readers' comments on an article, which are not.
import { attributeOf } from '../tree/node.ts';
import { KIND } from './names.ts';
import type { Box, PageOutline } from './outline.ts';

const DISCUSSION_TYPE = /\b(?:DiscussionForumPosting|QAPage)\b/;
const STORY_TYPE = /"(?:NewsArticle|BlogPosting)"/;
const DISCUSSION_ADDRESS =
  /\/\/(?:forums?|community|discuss\w*|boards?)\.|\/(?:forums?|threads?|topic|t|questions|discussions?|comments|issues|(?:show|view)(?:thread|topic)\.php)[/?]|\/item\?id=/i;

export function isDiscussion({ boxes }: PageOutline, declarations: string[], addresses: string[]): boolean {
  return (
    (addresses.some((address) => DISCUSSION_ADDRESS.test(address)) &&
      !declarations.some((text) => STORY_TYPE.test(text))) ||
    declarations.some((text) => DISCUSSION_TYPE.test(text)) ||
    boxes.some((box) => box.to - box.from > 3 && DISCUSSION_TYPE.test(attributeOf(box.node, 'itemtype') ?? ''))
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
    if (!isNamed(box) || box.line !== box || box.from < firstText || box.node.index < (found.at(-1)?.node.end ?? 0))
      continue;
    const isListed = /(?:^| )comment(?:s|s?-?list)?(?: |$)/i.test(box.classes);
    if (isListed || box.fields > 0 || namedInside[box.at]! > 0) found.push(box);
  }
  return found;
}
