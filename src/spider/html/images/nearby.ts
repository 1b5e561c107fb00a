// Looks around one element, at a cost that does not grow with the page.
import type { Node } from '../tree/node.ts';

/** The first element that passes the test among the `most` nodes that follow the start of `outer`, within it. */
export function firstIn(outer: Node, most: number, test: (node: Node) => boolean): Node | undefined {
  const { tree } = outer;
  const end = Math.min(outer.end, outer.index + most);
  for (let at = outer.index + 1; at < end; at++)
    if (tree.tagAt(at).kind === 'element' && test(tree.nodeAt(at))) return tree.nodeAt(at);
  return undefined;
}

export const sizeOf = ({ index, end }: Node): number => end - index;

/** The node itself, or an `img` near its start. */
export function imgAt(node: Node): Node | undefined {
  return node.name === 'img' ? node : firstIn(node, 10, ({ name }) => name === 'img');
}

/** The link that closely wraps an element. */
export function linkAround(element: Node): Node | undefined {
  let around = element.parent;
  for (let level = 0; around && level < 3; level++, around = around.parent) if (around.name === 'a') return around;
  return undefined;
}
