import { compile, type Options } from 'css-select';
import type { Selector } from 'css-what';
import nthCheck from 'nth-check';
import { oncePer } from '../../../util/collections.ts';
import {
  attributeOf,
  descendantsOf,
  elementsWith,
  hasAttribute,
  isElement,
  stringValue,
  type Node,
} from '../tree/node.ts';
import { interned } from '../tree/strings.ts';
import { AS_PARSED, WITH_BODIES, WITHOUT_BODIES, type TableView } from '../tree/table-bodies.ts';
import { cached } from './cache.ts';

export interface Compound {
  matches(this: void, node: Node): boolean;
  /** The descendants that may match, in document order. Finding them costs a fraction of testing each node. */
  candidatesBelow(this: void, node: Node): Node[];
}

/** An element's place among its siblings, counted from 0. */
type SiblingPosition = Record<'child' | 'last-child' | 'of-type' | 'last-of-type', number> & { previous: Node | null };

const formula = cached(nthCheck);

function previousElement(node: Node): Node | null {
  let previous = node.previous;
  while (previous && !isElement(previous)) previous = previous.previous;
  return previous ?? null;
}

function optionsFor(view: TableView): Options<Node, Node> {
  const { parentOf, childrenOf } = view;

  /** Numbers all the siblings at once. Counting afresh for each would take minutes on a long table. */
  const placesIn = oncePer((parent: Node): Map<Node, SiblingPosition> => {
    const siblings = childrenOf(parent).filter(isElement);
    const totals = new Map<string, number>();
    const ranks = siblings.map(({ name }) => totals.set(name, (totals.get(name) ?? 0) + 1).get(name)!);
    return new Map(
      siblings.map((sibling, at) => [
        sibling,
        {
          child: at,
          'last-child': siblings.length - 1 - at,
          'of-type': ranks[at]! - 1,
          'last-of-type': totals.get(sibling.name)! - ranks[at]!,
          previous: siblings[at - 1] ?? null,
        },
      ]),
    );
  });
  /** Undefined if the view leaves it out. */
  const placeOf = (element: Node): SiblingPosition | undefined => placesIn(parentOf(element)!).get(element);

  const nth = (count: Exclude<keyof SiblingPosition, 'previous'>) => (element: Node, rule?: string | null) => {
    const place = placeOf(element);
    return place !== undefined && formula(rule!)(place[count]);
  };
  const previous = view === AS_PARSED ? previousElement : (element: Node) => placeOf(element)?.previous ?? null;

  return {
    relativeSelector: false,
    adapter: {
      isTag: (node): node is Node => node.kind === 'element',
      getName: (element) => element.name,
      getAttributeValue: attributeOf,
      hasAttrib: hasAttribute,
      getParent: (node) => parentOf(node) ?? null,
      getChildren: childrenOf,
      getSiblings: (node) => (node.parent ? childrenOf(parentOf(node)!) : [node]),
      prevElementSibling: previous,
      getText: stringValue,
      removeSubsets: (nodes) => nodes,
    },
    pseudos: {
      'nth-child': nth('child'),
      'nth-last-child': nth('last-child'),
      'nth-of-type': nth('of-type'),
      'nth-last-of-type': nth('last-of-type'),
      'first-child': (element) => !previous(element),
      'last-child': ':nth-last-child(1)',
      'only-child': ':first-child:last-child',
      'first-of-type': ':nth-of-type(1)',
      'last-of-type': ':nth-last-of-type(1)',
      'only-of-type': ':first-of-type:last-of-type',
    },
  };
}

const OPTIONS = new Map([AS_PARSED, WITH_BODIES, WITHOUT_BODIES].map((view) => [view, optionsFor(view)]));

/** `media|content` stands for the name that the document writes as `media:content`. */
function withPrefix(token: Selector): Selector {
  if ((token.type !== 'tag' && token.type !== 'attribute') || token.namespace === null) return token;
  const prefix = token.namespace && token.namespace !== '*' ? `${token.namespace}:` : '';
  return { ...token, name: prefix + token.name, namespace: null };
}

/** Compiles the part of a selector that tests one element, such as `a.next[href]`. */
export function compileCompound(tokens: Selector[], xml: boolean, view: TableView): Compound {
  if (tokens.length === 0) return { matches: isElement, candidatesBelow: descendantsOf };
  for (const token of tokens) {
    // A wrong formula should fail on every page, and not only where an element is there to be counted.
    if (token.type === 'pseudo' && token.name.startsWith('nth-') && typeof token.data === 'string') formula(token.data);
  }
  const prefixed = tokens.map(withPrefix);
  return {
    matches: compile([prefixed], { ...OPTIONS.get(view), xmlMode: xml }),
    // An implied tbody is found by its first row, whatever that is like.
    candidatesBelow: view === WITH_BODIES ? descendantsOf : candidatesFor(prefixed, xml),
  };
}

function candidatesFor(tokens: Selector[], xml: boolean): Compound['candidatesBelow'] {
  const folded = (name: string): string => interned(xml ? name : name.toLowerCase());
  const tag = tokens.find((token) => token.type === 'tag');
  if (tag) {
    const names = [folded(tag.name)];
    return ({ tree, index, end }) => tree.elementsNamed(names, index + 1, end);
  }
  const attribute = tokens.filter((token) => token.type === 'attribute').find(({ action }) => action !== 'not');
  if (!attribute) return descendantsOf;
  const name = folded(attribute.name);
  const { value, ignoreCase } = attribute;
  // This marks a selector such as `.price` or `#main`. The case of other values may not count.
  const test = ignoreCase === 'quirks' ? (written: string) => written.includes(value) : undefined;
  return (node) => elementsWith(node, name, test);
}
