import { RequestError } from '../../errors.ts';
import type { Settings } from '../settings/index.ts';
import type { Attributes, Node, NodeKind, Tree } from './node.ts';

export type TreeLimits = Pick<Settings, 'maxLinks' | 'maxElements' | 'maxNesting'>;

const LIMITS = {
  maxLinks: ['too-many-links', 'links'],
  maxElements: ['too-many-elements', 'elements'],
  maxNesting: ['too-deeply-nested', 'elements nested in one another'],
} as const;

export function pastLimit(setting: keyof TreeLimits, limits: TreeLimits): RequestError {
  const [reason, what] = LIMITS[setting];
  const most = limits[setting].toLocaleString('en');
  return new RequestError(reason, `The page has more than ${most} ${what}. Raise the setting ${setting} to read it.`);
}

export const NO_ATTRIBUTES: Attributes = [];

/** Appends nodes to a tree in document order, within the limits. */
export class TreeWriter {
  readonly tree: Tree;
  readonly limits: TreeLimits;
  /** The innermost open element, or the document. */
  current: Node;
  depth = 0;
  #lastChild: Node | undefined;
  #elements = 0;
  #links = 0;

  constructor(xml: boolean, limits: TreeLimits) {
    this.tree = { nodes: [], xml, formOwners: new Map() };
    this.limits = limits;
    this.current = this.#append('document', '', '', NO_ATTRIBUTES, undefined);
    this.#lastChild = undefined;
  }

  open(name: string, attributes: Attributes): Node {
    this.count();
    if (++this.depth > this.limits.maxNesting) throw pastLimit('maxNesting', this.limits);
    if (name === 'a' && attributes.includes('href') && ++this.#links > this.limits.maxLinks) {
      throw pastLimit('maxLinks', this.limits);
    }
    this.current = this.#append('element', name, '', attributes, this.current);
    this.#lastChild = undefined;
    return this.current;
  }

  close(): void {
    this.current.end = this.tree.nodes.length;
    this.#lastChild = this.current;
    this.current = this.current.parent!;
    this.depth--;
  }

  text(value: string): void {
    if (this.#lastChild?.kind === 'text') this.#lastChild.value += value;
    else if (value) this.#append('text', '', value, NO_ATTRIBUTES, this.current);
  }

  leaf(kind: 'comment' | 'instruction', name: string, value: string): void {
    this.count();
    this.#append(kind, name, value, NO_ATTRIBUTES, this.current);
  }

  /** Counts something against `maxElements`. */
  count(): void {
    if (++this.#elements > this.limits.maxElements) throw pastLimit('maxElements', this.limits);
  }

  finish(): Tree {
    while (this.depth > 0) this.close();
    this.current.end = this.tree.nodes.length;
    return this.tree;
  }

  #append(kind: NodeKind, name: string, value: string, attributes: Attributes, parent: Node | undefined): Node {
    const { tree } = this;
    const index = tree.nodes.length;
    const node = { tree, kind, name, value, attributes, parent, previous: this.#lastChild, index, end: index + 1 };
    tree.nodes.push(node);
    this.#lastChild = node;
    return node;
  }
}
