import type { Document } from '../html/document.ts';
import { attributeOf, type Node } from '../html/tree/node.ts';

type Tells = 'url' | 'origin' | 'nothing';

/** What each policy tells the same origin, another origin, and an http site that an https page leads to. */
export const POLICIES = new Map<string, [same: Tells, other: Tells, downgrade: Tells]>([
  ['no-referrer', ['nothing', 'nothing', 'nothing']],
  ['no-referrer-when-downgrade', ['url', 'url', 'nothing']],
  ['origin', ['origin', 'origin', 'origin']],
  ['origin-when-cross-origin', ['url', 'origin', 'origin']],
  ['same-origin', ['url', 'nothing', 'nothing']],
  ['strict-origin', ['origin', 'origin', 'nothing']],
  ['strict-origin-when-cross-origin', ['url', 'origin', 'nothing']],
  ['unsafe-url', ['url', 'url', 'url']],
]);

/** Older names, which pages still use in a meta element. */
const ALIASES = new Map([
  ['never', 'no-referrer'],
  ['always', 'unsafe-url'],
  ['default', 'strict-origin-when-cross-origin'],
  ['origin-when-crossorigin', 'origin-when-cross-origin'],
]);

/** The last policy that is known among those listed. */
export function knownPolicy(list: string | undefined): string | undefined {
  return list
    ?.toLowerCase()
    .split(',')
    .map((name) => ALIASES.get(name.trim()) ?? name.trim())
    .findLast((name) => POLICIES.has(name));
}

export function hasRel(element: Node, keyword: string): boolean {
  const rel = attributeOf(element, 'rel')?.toLowerCase();
  return rel !== undefined && rel.includes(keyword) && rel.split(/[\s,]+/).includes(keyword);
}

export function referrerPolicyOf(document: Document): string | undefined {
  return knownPolicy([document.response.headers['referrer-policy'], ...document.metaContents('referrer')].join());
}

/** The policy that a link or a form sets for itself. */
export function ownReferrerPolicy(element: Node): string | undefined {
  if (hasRel(element, 'noreferrer')) return 'no-referrer';
  const policy = attributeOf(element, 'referrerpolicy')?.toLowerCase();
  return policy && POLICIES.has(policy) ? policy : undefined;
}
