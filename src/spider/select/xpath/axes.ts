import { attributeNodes, attributeOf, nextSibling, type Node } from '../../tree/node.ts';
import type { XPathOptions } from '../types.ts';
import type { NodeTest } from './syntax.ts';

/** Offers the nodes of an axis, nearest first, for as long as `visit` returns true. */
export type Axis = (node: Node, visit: (node: Node) => boolean) => void;

function chain(first: (node: Node) => Node | undefined, next = first): Axis {
  return (node, visit) => {
    let current = first(node);
    while (current && visit(current)) current = next(current);
  };
}

function range(node: Node, from: number, to: number, visit: (node: Node) => boolean): void {
  let at = from;
  while (at < to && visit(node.tree.nodes[at]!)) at++;
}

const self = (node: Node): Node => node;
const parent = (node: Node): Node | undefined => node.parent;
const firstChild = (node: Node): Node | undefined =>
  node.end > node.index + 1 ? node.tree.nodes[node.index + 1] : undefined;
const isDeclaration = (node: Node): boolean => node.tree.xml && /^xmlns(:|$)/.test(node.name);

export const AXES = new Map<string, Axis>(
  Object.entries<Axis>({
    self: (node, visit) => void visit(node),
    parent: chain(parent, () => undefined),
    ancestor: chain(parent),
    'ancestor-or-self': chain(self, parent),
    child: chain(firstChild, nextSibling),
    descendant: (node, visit) => range(node, node.index + 1, node.end, visit),
    'descendant-or-self': (node, visit) => {
      if (visit(node)) range(node, node.index + 1, node.end, visit);
    },
    'following-sibling': chain(nextSibling),
    'preceding-sibling': chain((node) => node.previous),
    following: (node, visit) => range(node, node.end, node.tree.nodes.length, visit),
    preceding: ({ tree: { nodes }, index }, visit) => {
      for (let at = index - 1; at > 0; at--) if (nodes[at]!.end <= index && !visit(nodes[at]!)) return;
    },
    attribute: (node, visit) => void attributeNodes(node).every((found) => isDeclaration(found) || visit(found)),
  }),
);

export function localNameOf({ name, tree }: Node): string {
  return tree.xml ? name.slice(name.indexOf(':') + 1) : name;
}

export function namespaceOf(node: Node): string {
  const colon = node.name.indexOf(':');
  if (!node.tree.xml || (colon < 0 && node.kind !== 'element')) return '';
  if (node.name.startsWith('xml:')) return 'http://www.w3.org/XML/1998/namespace';
  const declaration = colon < 0 ? 'xmlns' : `xmlns:${node.name.slice(0, colon)}`;
  for (let holder: Node | undefined = node; holder; holder = holder.parent) {
    const uri = attributeOf(holder, declaration);
    if (uri !== undefined) return uri;
  }
  return '';
}

export type Test = (node: Node, options: XPathOptions) => boolean;

export function compileTest(test: NodeTest, axis: string): Test {
  if (test.type === 'kind') {
    if (test.kind === 'node') return () => true;
    const kind = test.kind === 'processing-instruction' ? 'instruction' : test.kind;
    return (node) => node.kind === kind && (test.target === undefined || node.name === test.target);
  }
  const kind = axis === 'attribute' ? 'attribute' : 'element';
  const { name } = test;
  const lowerCase = name.toLowerCase();
  if (name === '*') return (node) => node.kind === kind;
  const isAsWritten = (node: Node): boolean => node.name === (node.tree.xml ? name : lowerCase);
  const [prefix = '', local] = name.split(':');
  // A default namespace is overlooked, so that //loc works on a sitemap as it stands.
  if (local === undefined) return (node) => node.kind === kind && isAsWritten(node);
  return (node, { namespaces }) => {
    if (node.kind !== kind) return false;
    if (!namespaces || !Object.hasOwn(namespaces, prefix)) {
      return local === '*' ? node.name.startsWith(`${prefix}:`) : isAsWritten(node);
    }
    return (local === '*' || localNameOf(node) === local) && namespaceOf(node) === namespaces[prefix];
  };
}
