import type * as Cheerio from 'cheerio/slim';
import { Comment, Document, Element, Text, type ChildNode, type ParentNode } from 'domhandler';
import { matchTablesBothWays, ROW_PSEUDOS } from './cheerio-tables.ts';
import type { Tree } from './node.ts';
import { loadCheerio } from './on-demand.cjs';
import { detached } from './strings.ts';

/** Cheerio recurses, so deeper elements become siblings, as they do in Chrome. */
const MAX_DEPTH = 512;

type Attribs = Element['attribs'];

/** Only XML's strings are slices of the whole page. */
const own = (tree: Tree, text: string): string => (tree.xml ? detached(text) : text);

/** Reads its attributes when they are first wanted, which for most elements is never. */
class CopiedElement extends Element {
  readonly #tree: Tree;
  readonly #index: number;
  #attribs: Attribs | undefined;

  constructor(tree: Tree, index: number) {
    super(tree.tagAt(index).name, undefined as never, [], tree.xml ? ('tag' as Element['type']) : undefined);
    this.#tree = tree;
    this.#index = index;
  }

  // @ts-expect-error The library declares a field, and only assigns to it.
  override get attribs(): Attribs {
    if (this.#attribs) return this.#attribs;
    const tree = this.#tree;
    const attribs: Attribs = {};
    tree.eachAttribute(
      tree.attributesAt(this.#index),
      (name) => !Object.hasOwn(attribs, name),
      (name, value) => (attribs[name] = own(tree, value)),
    );
    return (this.#attribs = attribs);
  }

  override set attribs(attribs: Attribs) {
    if (#attribs in this) this.#attribs = attribs;
  }
}

/** The same for text, most of which is scripts. */
class CopiedText extends Text {
  readonly #tree: Tree;
  readonly #index: number;
  #data: string | undefined;

  constructor(tree: Tree, index: number) {
    super('');
    this.#tree = tree;
    this.#index = index;
  }

  // @ts-expect-error As above.
  override get data(): string {
    return (this.#data ??= own(this.#tree, this.#tree.textAt(this.#index)));
  }

  override set data(data: string) {
    if (#data in this) this.#data = data;
  }
}

function append(parent: ParentNode, child: ChildNode): void {
  child.parent = parent;
  child.prev = parent.children.at(-1) ?? null;
  if (child.prev) child.prev.next = child;
  parent.children.push(child);
}

function copyOf(tree: Tree): Document {
  const root = new Document([]);
  const open: ParentNode[] = [root];
  const ends = [tree.size];
  for (let at = 1; at < tree.size; at++) {
    const { kind } = tree.tagAt(at);
    while (ends[ends.length - 1]! <= at || (kind === 'element' && ends.length > MAX_DEPTH + 1)) {
      ends.pop();
      open.pop();
    }
    const parent = open[open.length - 1]!;
    if (kind === 'text') append(parent, new CopiedText(tree, at));
    else if (kind === 'comment') append(parent, new Comment(own(tree, tree.textAt(at))));
    else if (kind === 'element') {
      const element = new CopiedElement(tree, at);
      append(parent, element);
      open.push(element);
      ends.push(tree.endAt(at));
    }
  }
  return root;
}

/** Cheerio on a copy of the tree. */
export function toCheerio(tree: Tree): Cheerio.CheerioAPI {
  const { load } = loadCheerio() as typeof Cheerio;
  const options = { xml: { xmlMode: tree.xml, encodeEntities: 'utf8' }, pseudos: ROW_PSEUDOS } as const;
  const $ = load(copyOf(tree), options);
  if (!tree.xml) matchTablesBothWays($);
  return $;
}
