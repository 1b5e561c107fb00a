import type { Document } from './document.ts';
import { attributeOf, type Node } from './tree/node.ts';

const REFERRER_POLICIES = new Set([
  'no-referrer',
  'no-referrer-when-downgrade',
  'same-origin',
  'origin',
  'strict-origin',
  'origin-when-cross-origin',
  'strict-origin-when-cross-origin',
  'unsafe-url',
]);
/** Old spellings, which count in a meta element only. */
const OLD_POLICIES = new Map([
  ['never', 'no-referrer'],
  ['always', 'unsafe-url'],
  ['default', 'strict-origin-when-cross-origin'],
  ['origin-when-crossorigin', 'origin-when-cross-origin'],
]);
/** Rules whose value follows a colon, as a crawler's rules follow its name. */
const RULE_WITH_VALUE = /^(max-[a-z-]+|unavailable_after)$/;

const tidy = (text: string): string => text.trim().toLowerCase();

export function hasRel(element: Node, keyword: string): boolean {
  const rel = attributeOf(element, 'rel');
  return (
    rel !== undefined &&
    tidy(rel)
      .split(/[\s,]+/)
      .includes(keyword)
  );
}

export function referrerPolicyOf(document: Document): string | undefined {
  const fromHeader = (document.response.headers['referrer-policy'] ?? '').split(',').map(tidy);
  const fromMeta = document.metaContents('referrer').map((policy) => OLD_POLICIES.get(tidy(policy)) ?? tidy(policy));
  return [...fromHeader, ...fromMeta].findLast((policy) => REFERRER_POLICIES.has(policy));
}

/** The policy that a link or a form sets for itself. */
export function ownReferrerPolicy(element: Node): string | undefined {
  if (hasRel(element, 'noreferrer')) return 'no-referrer';
  const policy = attributeOf(element, 'referrerpolicy')?.toLowerCase();
  return policy && REFERRER_POLICIES.has(policy) ? policy : undefined;
}

/** In X-Robots-Tag, "name:" makes the rules after it apply to that crawler alone. */
function headerRulesFor(header: string, crawler: string): string[] {
  let applies = true;
  return header.split(',').flatMap((entry) => {
    const [, name, rules] = /^([a-z][\w-]*)\s*:(.*)$/.exec(tidy(entry)) ?? [];
    if (name && RULE_WITH_VALUE.test(name)) return [];
    if (name) applies = name === crawler || name === 'robots';
    return applies ? (rules ?? entry) : [];
  });
}

/** Whether the page gives this rule to us or to all crawlers, and the crawl obeys such rules. */
export function robotsSay(document: Document, rule: 'noindex' | 'nofollow'): boolean {
  const { obeyRobotsTags, userAgent } = document.settings;
  if (!obeyRobotsTags) return false;
  const crawler = /^[\w-]+/.exec(tidy(userAgent))?.[0] ?? 'robots';
  const fromHeader = headerRulesFor(document.response.headers['x-robots-tag'] ?? '', crawler);
  return [...fromHeader, ...document.metaContents('robots', crawler)]
    .flatMap((rules) =>
      rules
        .toLowerCase()
        .replaceAll(/:\s*[\w-]*/g, '')
        .split(/[\s,;]+/),
    )
    .some((said) => said === rule || said === 'none');
}
