export type NodeKind = 'document' | 'element' | 'text' | 'comment' | 'instruction' | 'attribute';

/** A number by which a tree finds an element's attributes. A repeated name counts the first time only. */
export type Attributes = number;

export const NO_ATTRIBUTES: Attributes = 0;

/**
 * A page's nodes, numbered in document order, so that a node's descendants are one run of numbers. It never changes.
 * The methods that take an index let a search pass over nodes without making them.
 */
export interface Tree {
  readonly xml: boolean;
  readonly size: number;
  readonly document: Node;
  /** The form that was open when a control was parsed, by their indexes. In sloppy markup it need not be an ancestor. */
  readonly formOwners: ReadonlyMap<number, number>;
  /** Always the same object for one index. */
  nodeAt(index: number): Node;
  tagAt(index: number): Pick<Node, 'kind' | 'name'>;
  endAt(index: number): number;
  textAt(index: number): string;
  attributesAt(index: number): Attributes;
  /** Made when first selected, and kept so that an attribute is always the same node. */
  attributeNodeAt(index: number, name: string): Node | undefined;
  attributeNodesAt(index: number): readonly Node[];
  elementsNamed(names: Iterable<string>, from: number, to: number): Node[];
  attribute(attributes: Attributes, name: string): string | undefined;
  /**
   * False if no attribute has a name with one of these beginnings and, if `characters` are given, one of those in its
   * value as it is written. It makes no strings, so it rules out most elements at little cost.
   */
  mayHaveAttribute(attributes: Attributes, beginnings: readonly string[], characters?: string): boolean;
  /** In the order of the source. A value is made only if its name is wanted. */
  eachAttribute(
    attributes: Attributes,
    wants: (name: string) => boolean,
    take: (name: string, value: string) => void,
  ): void;
}

export interface Node {
  readonly tree: Tree;
  readonly kind: NodeKind;
  readonly name: string;
  /** The content of anything but an element or the document. */
  readonly value: string;
  readonly attributes: Attributes;
  readonly parent: Node | undefined;
  readonly previous: Node | undefined;
  /** The place in document order. An attribute has that of its element. */
  readonly index: number;
  /** The place after the last descendant. */
  readonly end: number;
}

export function attributeOf({ tree, attributes }: Node, name: string): string | undefined {
  return tree.attribute(attributes, name);
}

export function hasAttribute(node: Node, name: string): boolean {
  return attributeOf(node, name) !== undefined;
}

export function attributeEntries({ tree, attributes }: Node): [name: string, value: string][] {
  const entries = new Map<string, string>();
  tree.eachAttribute(
    attributes,
    (name) => !entries.has(name),
    (name, value) => entries.set(name, value),
  );
  return [...entries];
}

export function attributeNode({ tree, attributes, index }: Node, name: string): Node | undefined {
  return attributes === NO_ATTRIBUTES ? undefined : tree.attributeNodeAt(index, name);
}

export function attributeNodes({ tree, attributes, index }: Node): readonly Node[] {
  return attributes === NO_ATTRIBUTES ? [] : tree.attributeNodesAt(index);
}

export const isElement = (node: Node): boolean => node.kind === 'element';

export function childrenOf({ tree, index, end }: Node): Node[] {
  const children: Node[] = [];
  for (let at = index + 1; at < end; at = tree.endAt(at)) children.push(tree.nodeAt(at));
  return children;
}

/** In document order, and no more than the first `most`. */
export function descendantsOf({ tree, index, end }: Node, most = Infinity): Node[] {
  const descendants: Node[] = [];
  for (let at = index + 1; at < end && descendants.length < most; at++) descendants.push(tree.nodeAt(at));
  return descendants;
}

/** The elements of these names at or below a node. Far quicker than looking through its descendants. */
export function elementsNamed(root: Node, ...names: string[]): Node[] {
  const found = root.tree.elementsNamed(names, root.index + 1, root.end);
  return isElement(root) && names.includes(root.name) ? [root, ...found] : found;
}

/** The elements below a node that have this attribute, with a value that passes the test. */
export function elementsWith({ tree, index, end }: Node, name: string, test?: (value: string) => boolean): Node[] {
  const found: Node[] = [];
  for (let at = index + 1; at < end; at++) {
    const value = tree.attribute(tree.attributesAt(at), name);
    if (value !== undefined && (!test || test(value))) found.push(tree.nodeAt(at));
  }
  return found;
}

export function nextSibling(node: Node): Node | undefined {
  return node.kind !== 'attribute' && node.parent && node.end < node.parent.end
    ? node.tree.nodeAt(node.end)
    : undefined;
}

export function contains(outer: Node, inner: Node): boolean {
  return inner.index >= outer.index && inner.index < outer.end;
}

/** All the text in a node, exactly as it stands. */
export function stringValue(node: Node): string {
  if (node.kind !== 'element' && node.kind !== 'document') return node.value;
  const { tree } = node;
  let text = '';
  for (let at = node.index + 1; at < node.end; at++) if (tree.tagAt(at).kind === 'text') text += tree.nodeAt(at).value;
  return text;
}

function compare(a: Node, b: Node): number {
  if (a.index !== b.index) return a.index - b.index;
  return rankOf(a) - rankOf(b);
}

/** With more, a search for each one's place would take the square of their number. */
const FEW_ATTRIBUTES = 32;
const ranks = new WeakMap<Node, number>();

/** An index is shared by a node, its attributes and an implied tbody that follows them. */
function rankOf(node: Node): number {
  if (node.kind !== 'attribute') return node.tree.nodeAt(node.index) === node ? -1 : Number.MAX_SAFE_INTEGER;
  const all = attributeNodes(node.parent!);
  if (all.length <= FEW_ATTRIBUTES) return all.indexOf(node);
  if (!ranks.has(node)) for (const [rank, attribute] of all.entries()) ranks.set(attribute, rank);
  return ranks.get(node)!;
}

/** The same nodes in document order, each once. */
export function inDocumentOrder(nodes: Node[]): Node[] {
  const sorted = nodes.every((node, at) => at === 0 || compare(nodes[at - 1]!, node) < 0);
  return sorted ? nodes : [...new Set(nodes)].sort(compare);
}

export interface Visitor {
  /** Returning `false` skips the node's descendants, and `leave` for the node. */
  enter(node: Node): boolean | void;
  leave?(node: Node): void;
}

/** Visits a node and its descendants with no recursion, since pages nest deeper than the call stack. */
export function walk(root: Node, visitor: Visitor): void {
  const { tree } = root;
  const open: Node[] = [];
  for (let at = root.index; at < root.end;) {
    const node = at === root.index ? root : tree.nodeAt(at);
    if (visitor.enter(node) === false) {
      at = node.end;
    } else {
      open.push(node);
      at++;
    }
    while (open.length > 0 && open[open.length - 1]!.end <= at) {
      const finished = open.pop()!;
      visitor.leave?.(finished);
    }
  }
}
