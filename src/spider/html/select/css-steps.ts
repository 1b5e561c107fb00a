import type { Selector } from 'css-what';
import { childrenOf, inDocumentOrder, isElement, nextSibling, type Node } from '../tree/node.ts';
import {
  AS_PARSED,
  impliedBodyAt,
  isImpliedBody,
  isTable,
  WITH_BODIES,
  WITHOUT_BODIES,
  type TableView,
} from '../tree/table-bodies.ts';
import { compileCompound, type Compound } from './css-compound.ts';

/** From nodes in document order to others in document order. */
export type CssStep = (nodes: Node[]) => Node[];

/** With `findsBodies`, an implied tbody is a candidate wherever its first row is. */
type Combinator = (starts: Node[], compound: Compound, findsBodies: boolean) => Node[];

/** Nested starting points are searched once, so a step never looks at a node twice. */
function below(includesStart: boolean): Combinator {
  return (starts, { matches, candidatesBelow }, findsBodies) => {
    const found: Node[] = [];
    let searchedTo = 0;
    for (const start of starts) {
      const { end } = start;
      if (end <= searchedTo) continue;
      if (includesStart && matches(start)) found.push(start);
      for (const node of candidatesBelow(start)) {
        const body = findsBodies && impliedBodyAt(node);
        if (body && body !== start && matches(body)) found.push(body);
        if (matches(node)) found.push(node);
      }
      searchedTo = end;
    }
    return found;
  };
}

function among(candidates: (starts: Node[]) => Node[]): Combinator {
  return (starts, { matches }, findsBodies) => {
    const nodes = candidates(starts);
    const bodies = findsBodies ? nodes.flatMap((node) => impliedBodyAt(node) ?? []) : [];
    const own = new Set(bodies.length > 0 ? starts : []);
    return inDocumentOrder(
      bodies
        .filter((body) => !own.has(body))
        .concat(nodes)
        .filter(matches),
    );
  };
}

function nextElement(node: Node): Node | undefined {
  let next = nextSibling(node);
  while (next && !isElement(next)) next = nextSibling(next);
  return next;
}

function laterSiblings(starts: Node[]): Node[] {
  const found = new Set<Node>();
  for (const start of starts) {
    for (let next = nextElement(start); next && !found.has(next); next = nextElement(next)) found.add(next);
  }
  return [...found];
}

const COMBINATORS: Record<string, Combinator> = {
  self: (starts, { matches }) => starts.filter(matches),
  within: below(true),
  descendant: below(false),
  child: among((starts) => starts.flatMap(childrenOf)),
  adjacent: among((starts) => starts.flatMap((node) => nextElement(node) ?? [])),
  sibling: among(laterSiblings),
};

const isTag = (token: Selector | undefined, name: string): boolean =>
  token?.type === 'tag' && token.name.toLowerCase() === name;

/** The selectors inside `:has()`, `:is()` and the like, at any depth. */
function nestedIn(tokens: Selector[]): Selector[][] {
  const inner = tokens.flatMap((token) => (token.type === 'pseudo' && Array.isArray(token.data) ? token.data : []));
  return [...inner, ...inner.flatMap(nestedIn)];
}

function viewFor(tokens: Selector[]): TableView {
  const nested = nestedIn(tokens);
  if ([tokens, ...nested].flat().some((token) => isTag(token, 'tbody'))) return WITH_BODIES;
  const stepsToRow = (inner: Selector[]): boolean =>
    inner.some((token, at) => token.type === 'child' && isTag(inner[at + 1], 'tr')) &&
    (inner[0]!.type === 'child' || inner.some((token) => isTag(token, 'table')));
  return nested.some(stepsToRow) ? WITHOUT_BODIES : AS_PARSED;
}

/** As `tr` and `.product` do, but not `*`, which after `table >` may stand for the tbody itself. */
function mayMeanRow(tokens: Selector[]): boolean {
  const tag = tokens.find(({ type }) => type === 'tag');
  return tag ? isTag(tag, 'tr') : tokens.some(({ type }) => type === 'attribute');
}

export function compileStep(combinator: string, tokens: Selector[], xml: boolean): CssStep {
  const combine = COMBINATORS[combinator];
  if (!combine) throw new Error('the combinators are a space, >, + and ~');
  const view = xml ? AS_PARSED : viewFor(tokens);
  const usual = compileCompound(tokens, xml, view);
  let inImpliedBody: Compound | undefined;
  let inTable: Compound | undefined;

  const step: CssStep = (starts) => {
    const compound = starts.some(isImpliedBody) ? (inImpliedBody ??= compileCompound(tokens, xml, WITH_BODIES)) : usual;
    return combine(starts, compound, view === WITH_BODIES);
  };
  if (combinator !== 'child' || !mayMeanRow(tokens)) return step;
  return (starts) => {
    const children = starts.filter(isTable).flatMap(WITHOUT_BODIES.childrenOf);
    const rows = children.filter(({ parent }) => !isTable(parent));
    if (rows.length === 0) return step(starts);
    inTable ??= compileCompound(tokens, xml, WITHOUT_BODIES);
    return inDocumentOrder([...step(starts), ...rows.filter(inTable.matches)]);
  };
}
