import { attributeOf, childrenOf, descendantsOf, type Node } from '../tree/node.ts';
import { SEPARATING, UNSEEN } from '../tree/tags.ts';
import { collapseSpace } from '../tree/write-out.ts';

const MAX_LENGTH = 2000;
const MAX_NODES = 300;
/** A caption is looked for this far up from its image. */
const MAX_LEVELS = 6;

/** On one line and cut to length, or undefined if there is nothing to it. */
export function tidyWords(text: unknown): string | undefined {
  if (typeof text !== 'string') return undefined;
  return collapseSpace(text.slice(0, 10 * MAX_LENGTH)).slice(0, MAX_LENGTH) || undefined;
}

const hasCaptionClass = (node: Node): boolean => /caption/i.test(attributeOf(node, 'class') ?? '');

/** Finds the captions of one page's images. */
export function captionFinder(): (element: Node) => string | undefined {
  const known = new Map<Node, string | undefined>();
  return (element) => {
    for (let level = 0, around = element.parent; around && level < MAX_LEVELS; level++, around = around.parent) {
      if (around.name !== 'figure' && !hasCaptionClass(around)) continue;
      if (!known.has(around)) known.set(around, captionIn(around));
      if (known.get(around)) return known.get(around);
    }
    return tidyWords(attributeOf(element, 'data-caption')) ?? tidyWords(attributeOf(element, 'title'));
  };
}

function captionIn(figure: Node): string | undefined {
  const children = childrenOf(figure);
  const caption = children.find(({ name }) => name === 'figcaption') ?? children.findLast(hasCaptionClass);
  if (!caption) return undefined;
  const nodes = [caption, ...descendantsOf(caption, MAX_NODES - 1)];
  const pieces = nodes.map(({ kind, name, value, parent, previous }) => {
    const gap = SEPARATING.has(name) || SEPARATING.has(previous?.name ?? '') ? ' ' : '';
    return kind === 'text' && !UNSEEN.has(parent!.name) ? gap + value.slice(0, MAX_LENGTH) : gap;
  });
  return tidyWords(pieces.join(''));
}
