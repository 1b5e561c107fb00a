// How a page shows an element, as far as its markup tells without a browser.
import { oncePer } from '../../util/collections.ts';
import { attempt } from '../../util/errors.ts';
import { cached } from '../html/select/cache.ts';
import { selectCss } from '../html/select/css.ts';
import { attributeOf, childrenOf, elementsNamed, hasAttribute, type Node, type Tree } from '../html/tree/node.ts';
import { readableTextOf } from '../html/tree/write-out.ts';

const STRUCK_TAGS = new Set(['del', 's', 'strike']);
const STRUCK_STYLE = /text-decoration(-line)?\s*:[^;{}]{0,60}line-through/i;
const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const MAX_STRUCK_RULES = 50;

const words = (source: string): RegExp => new RegExp(`(?<![a-z])(${source})(?![a-z])`);
const price = (kinds: string): string => `(${kinds})-?price|price-(item-)?(${kinds})`;
const CLASSES = {
  struck: words(
    `strike(d|through|out)?|line-?through|crossed|cross-?out|msrp|rrp|${price('old|was|compare(-at)?|previous|before')}`,
  ),
  /** Many shops give these names to the only price too. */
  regular: words(`${price('regular|original|normal|list')}|^(old|was)$`),
  reduced: words(`${price('sales?|special|final|current|now|new|discounted|offer')}|(?<!-)price(?!-)|^(new|now)$`),
  spoken: words('sr-(only|text)|screen-?reader|visually-?hidden|hidden-?visually|offscreen|assistive-text|show-for-sr'),
  cents: words('cents?|fraction|decimals?'),
  money: words('price|amount|cost|money'),
  footnote: words('footnote|reference'),
};

/** `oldPrice` and `old_price` become `old-price`. A class such as `hover:line-through` holds only at times. */
const meaningsOf = cached((classes) => {
  const plain = classes
    .slice(0, 1000)
    .replaceAll(/(?<!\S)\S*:\S*/g, '')
    .replaceAll(/(?<=[a-z])(?=[A-Z])|[-_]+/g, '-')
    .toLowerCase();
  return Object.entries(CLASSES).flatMap(([meaning, pattern]) => (pattern.test(plain) ? meaning : []));
});

export function hasClassFor(meaning: keyof typeof CLASSES, node: Node): boolean {
  const classes = attributeOf(node, 'class');
  return classes !== undefined && meaningsOf(classes).includes(meaning);
}

export function isHidden(node: Node): boolean {
  const classes = attributeOf(node, 'class') ?? '';
  // Such as "hidden md:block", which a wide screen shows.
  if (/(^|\s)(hidden|hide|d-none)(\s|$)/.test(classes) && !/:|\bd-(sm|md|lg|xl)-/.test(classes)) return true;
  return hasAttribute(node, 'hidden') || HIDDEN_STYLE.test(attributeOf(node, 'style') ?? '');
}

/** By its tag or its style, or as the price before a reduction, which a style sheet elsewhere strikes out. */
export function isStruck(node: Node): boolean {
  if (node.kind !== 'element' || node.tree.xml) return false;
  if (STRUCK_TAGS.has(node.name) || STRUCK_STYLE.test(attributeOf(node, 'style') ?? '')) return true;
  if (struckByRules(node.tree).has(node)) return true;
  // An article about a strike may have that among its classes.
  if (hasClassFor('struck', node)) return holdsAmount(node);
  if (!hasClassFor('regular', node) || node.parent!.end - node.parent!.index > 100) return false;
  const isReduced = (one: Node): boolean =>
    hasClassFor('reduced', one) && !hasClassFor('regular', one) && !hasClassFor('struck', one) && !isHidden(one);
  return holdsAmount(node) && childrenOf(node.parent!).some((one) => isReduced(one) && holdsAmount(one));
}

function holdsAmount(node: Node): boolean {
  const text = node.end - node.index < 60 ? readableTextOf(node) : '';
  return text.length < 100 && /\d/.test(text);
}

/** By the page's own style elements. */
const struckByRules = oncePer((tree: Tree): Set<Node> => {
  const selectors = elementsNamed(tree.document, 'style')
    .flatMap(childrenOf)
    .filter(({ value }) => value.includes('line-through'))
    .flatMap(({ value }) => value.split('}'))
    .flatMap((rule) => (STRUCK_STYLE.test(rule) && rule.split('{').at(-2)) || [])
    .slice(0, MAX_STRUCK_RULES);
  return new Set(selectors.flatMap((selector) => matchesOrNone(tree, selector.split('*/').at(-1)!)));
});

function matchesOrNone(tree: Tree, selector: string): Node[] {
  // A selector such as one for ::after does not compile.
  return attempt(() => selectCss(tree.document, selector)) ?? [];
}

/** Whether the node, or an element around it below `top`, passes the test. */
export function isWithin(test: (node: Node) => boolean, node: Node, top?: Node): boolean {
  for (let at: Node | undefined = node; at && at !== top; at = at.parent) if (test(at)) return true;
  return false;
}
