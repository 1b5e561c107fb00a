// A browser puts a table's bare rows into a tbody, so a selector may be written with one or without, whichever the tree
// has. The tree stays as it was parsed, and selectors look at its tables in one of the ways below.
import { oncePer } from '../../../util/collections.ts';
import { childrenOf, isElement, NO_ATTRIBUTES, type Node } from './node.ts';

export interface TableView {
  parentOf(this: void, node: Node): Node | undefined;
  childrenOf(this: void, node: Node): Node[];
}

const ENDS_ROWS = new Set(['caption', 'colgroup', 'col', 'thead', 'tbody', 'tfoot']);

/** Where a browser would add a tbody among a table's children: from each first row to after the last. */
export function bareRowSpans(names: readonly string[]): [from: number, to: number][] {
  const spans: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const [at, name] of names.entries()) {
    if (ENDS_ROWS.has(name)) open = undefined;
    else if (name === 'tr' && open) open[1] = at + 1;
    else if (name === 'tr') spans.push((open = [at, at + 1]));
  }
  return spans;
}

export const isTable = (node: Node | undefined): node is Node & { name: 'table' } =>
  node?.name === 'table' && isElement(node) && !node.tree.xml;

/** Such a node is not in the tree. It has the index of the node before its first row, so that it spans its rows. */
export const isImpliedBody = (node: Node): boolean =>
  node.name === 'tbody' && isElement(node) && node.tree.nodeAt(node.index) !== node;

/** The implied tbody of each child that has one. They are kept, so that each is always the same node. */
const impliedBodiesIn = oncePer((table: Node): Map<Node, Node> => {
  const bodies = new Map<Node, Node>();
  const children = childrenOf(table);
  for (const [from, to] of bareRowSpans(children.map(({ name }) => name))) {
    const { tree, kind, parent, previous, index } = children[from]!;
    const { end } = children[to - 1]!;
    const body = {
      tree,
      kind,
      name: 'tbody',
      value: '',
      attributes: NO_ATTRIBUTES,
      parent,
      previous,
      index: index - 1,
      end,
    };
    for (let at = from; at < to; at++) bodies.set(children[at]!, body);
  }
  return bodies;
});

function impliedBodyOf(node: Node): Node | undefined {
  return isTable(node.parent) ? impliedBodiesIn(node.parent).get(node) : undefined;
}

/** The implied tbody whose first row this is. */
export function impliedBodyAt(node: Node): Node | undefined {
  const body = node.name === 'tr' ? impliedBodyOf(node) : undefined;
  return body?.index === node.index - 1 ? body : undefined;
}

export const AS_PARSED: TableView = { parentOf: (node) => node.parent, childrenOf };

/** As a browser's developer tools show them. */
export const WITH_BODIES: TableView = {
  parentOf: (node) => impliedBodyOf(node) ?? node.parent,
  childrenOf(node) {
    if (!isTable(node)) return childrenOf(node);
    const elements = [...new Set(childrenOf(node).map((child) => impliedBodyOf(child) ?? child))].filter(isElement);
    // Bare columns count once, since a browser puts them into a colgroup.
    return elements.filter(({ name }, at) => name !== 'col' || elements[at - 1]?.name !== 'col');
  },
};

/** Where some of a table's rows are bare, its tbody elements were plainly written so. */
const isUnwrapped = (node: Node | undefined): boolean =>
  node?.name === 'tbody' && isTable(node.parent) && impliedBodiesIn(node.parent).size === 0;

/** As a source with no tbody has them. */
export const WITHOUT_BODIES: TableView = {
  parentOf: ({ parent }) => (isUnwrapped(parent) ? parent!.parent : parent),
  childrenOf: (node) => childrenOf(node).flatMap((child) => (isUnwrapped(child) ? childrenOf(child) : child)),
};
