import type { Link, LinkRules } from '../context.ts';
import type { Document } from '../html/document.ts';
import { Matches } from '../html/select/selection.ts';
import { attributeOf, type Node } from '../html/tree/node.ts';
import { readableTextOf } from '../html/tree/write-out.ts';
import { checkShape, isString } from '../shape.ts';
import { isPlainlyAFile } from '../url/file-links.ts';
import { domainFilter } from '../url/scope.ts';
import { eachUsable, linksInside, linksInSrcdocs } from './follow.ts';
import { isAllowed, linkRulesShape } from './patterns.ts';
import { hasRel } from './referrer-policy.ts';

/** An unclosed link can hold the rest of the page, so the text of one with more nodes is read only if it is wanted. */
const FEW_NODES = 20;

const RULES = linkRulesShape({
  within: { expects: 'a CSS selector or a selection', accepts: (value) => isString(value) || value instanceof Matches },
});

function regionsOf(document: Document, within: LinkRules['within']): readonly Node[] {
  if (within === undefined) return [document.root];
  if (isString(within)) return document.select(within);
  return Matches.of(within as Matches).filter((match) => typeof match !== 'string');
}

function linkOf(url: string, element: Node, nofollow: boolean): Link {
  const read = (): string => readableTextOf(element) || (attributeOf(element, 'alt') ?? '');
  if (element.end - element.index <= FEW_NODES) return { url, text: read(), nofollow };
  let text: string | undefined;
  return {
    url,
    get text(): string {
      return (text ??= read());
    },
    nofollow,
  };
}

/** The page's links that pass the rules, each URL once. */
export function extractLinks(document: Document, rules: LinkRules = {}): Link[] {
  checkShape(rules, RULES, 'Link rules');
  const inAllowedDomain = domainFilter(rules.allowDomains ?? []);
  const inDeniedDomain = rules.denyDomains?.length ? domainFilter(rules.denyDomains) : () => false;
  const hasPatterns = rules.allow !== undefined || rules.deny !== undefined;
  const passes = (url: string): boolean =>
    (!hasPatterns || isAllowed(url, rules.allow, rules.deny)) &&
    inAllowedDomain(url) &&
    !inDeniedDomain(url) &&
    (rules.files === true || !isPlainlyAFile(url));
  const links = new Map<string, Link>();
  const regions = regionsOf(document, rules.within);
  eachUsable(document, linksInside(regions).concat(linksInSrcdocs(document, regions)), (url, element) => {
    const nofollow = hasRel(element!, 'nofollow');
    const earlier = links.get(url);
    // A URL counts as nofollow only if every link to it is.
    if (earlier && (nofollow || !earlier.nofollow)) return;
    if (!passes(url)) return;
    const link = linkOf(url, element!, nofollow);
    if (rules.text !== undefined && !isAllowed(link.text, rules.text)) return;
    links.set(url, link);
    document.elements.set(link, element!);
  });
  return [...links.values()];
}
