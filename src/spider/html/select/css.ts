import { isTraversal, parse, type Selector } from 'css-what';
import { messageOf, UsageError } from '../../../util/errors.ts';
import { cellsOfRow } from '../extract/table.ts';
import { attributeNode, childrenOf, inDocumentOrder, type Node } from '../tree/node.ts';
import { cached } from './cache.ts';
import { compileStep, type CssStep } from './css-steps.ts';

function pseudoElementStep(name: string, argument: string | null, xml: boolean): CssStep {
  if (name === 'text' && argument === null) {
    return (nodes) => inDocumentOrder(nodes.flatMap(childrenOf).filter((node) => node.kind === 'text'));
  }
  if (name !== 'attr' || !argument?.trim()) throw new Error('the pseudo-elements are ::text and ::attr(name)');
  const written = argument.trim().replace(/^(["'])(.*)\1$/, '$2');
  const wanted = xml ? written : written.toLowerCase();
  return (nodes) => nodes.flatMap((node) => attributeNode(node, wanted) ?? []);
}

function columnStep(argument: unknown): CssStep {
  const column = Number(argument);
  if (!Number.isInteger(column) || column < 1) throw new Error(':column() takes a number from 1 up');
  return (rows) => rows.flatMap((row) => cellsOfRow(row)[column - 1] ?? []);
}

function compileSteps(tokens: Selector[], xml: boolean): CssStep[] {
  const [first, ...rest] = tokens;
  if (first?.type === 'pseudo' && first.name === 'column')
    return [columnStep(first.data), ...compileSteps([{ ...first, name: 'scope', data: null }, ...rest], xml)];
  const last = tokens.at(-1);
  const pseudoElement = last?.type === 'pseudo-element' ? last : undefined;
  const parts: { combinator: string; compound: Selector[] }[] = [{ combinator: 'within', compound: [] }];
  if (last && isTraversal(last)) throw new Error('it ends in a combinator');
  for (const [at, token] of (pseudoElement ? tokens.slice(0, -1) : tokens).entries()) {
    const isScope = token.type === 'pseudo' && token.name === 'scope';
    if (parts.length === 1 && (isScope || (at === 0 && isTraversal(token)))) parts[0]!.combinator = 'self';
    if (isTraversal(token)) parts.push({ combinator: token.type, compound: [] });
    else if (token.type === 'pseudo-element') throw new Error(`::${token.name} must come last`);
    else if (token.type !== 'universal' && !(isScope && parts.length === 1)) parts.at(-1)!.compound.push(token);
  }
  // As in Scrapy, "p ::text" takes in the paragraph's own text.
  const final = parts.at(-1)!;
  if (pseudoElement && final.combinator === 'descendant' && final.compound.length === 0) final.combinator = 'within';

  const steps = parts.map(({ combinator, compound }) => compileStep(combinator, compound, xml));
  return pseudoElement ? [...steps, pseudoElementStep(pseudoElement.name, pseudoElement.data, xml)] : steps;
}

function compileSelector(selector: string, xml: boolean): CssStep[][] {
  try {
    const alternatives = parse(selector);
    if (alternatives.length === 0) throw new Error('it is empty');
    return alternatives.map((tokens) => compileSteps(tokens, xml));
  } catch (error) {
    const hint = /^\(?\.?\//.test(selector) ? ' For XPath, use xpath().' : '';
    const cause = messageOf(error).replace(/\.$/, '');
    throw new UsageError(`${JSON.stringify(selector.slice(0, 200))} is not a CSS selector: ${cause}.${hint}`);
  }
}

const forHtml = cached((selector) => compileSelector(selector, false));
const forXml = cached((selector) => compileSelector(selector, true));

/** The matches at or below `scope`, in document order. */
export function selectCss(scope: Node, selector: string): Node[] {
  if (typeof selector !== 'string') throw new UsageError(`A CSS selector must be a string, not ${typeof selector}.`);
  const alternatives = (scope.tree.xml ? forXml : forHtml)(selector);
  if (scope.kind === 'attribute') return [];
  const found = alternatives
    .map((steps) => steps.reduce((nodes, step) => step(nodes), [scope]))
    .filter((nodes) => nodes.length > 0);
  return found.length === 1 ? found[0]! : inDocumentOrder(found.reduce((all, nodes) => all.concat(nodes), []));
}
