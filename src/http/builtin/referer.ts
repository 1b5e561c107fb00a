import type { Settings } from '../../spider/settings/index.ts';
import { withoutUserinfo } from '../credentials.ts';
import type { Middleware } from '../middleware.ts';

type Tells = 'url' | 'origin' | 'nothing';

/** What each policy tells the same origin, another origin, and an http site that an https page leads to. */
const POLICIES = new Map<string, [same: Tells, other: Tells, downgrade: Tells]>([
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
  ['origin-when-crossorigin', 'origin-when-cross-origin'],
]);

const MAX_REFERER_LENGTH = 4096;

/** The last policy that is known among those listed. */
export function knownPolicy(list: string | undefined): string | undefined {
  return list
    ?.toLowerCase()
    .split(',')
    .map((name) => ALIASES.get(name.trim()) ?? name.trim())
    .findLast((name) => POLICIES.has(name));
}

function refererFor(target: string, referrer: string, policy: string): string | undefined {
  const from = withoutUserinfo(referrer).split('#', 1)[0]!;
  const origin = /^https?:\/\/[^/]+\//.exec(from)?.[0];
  if (!origin) return undefined;
  const [same, other, downgrade] = POLICIES.get(policy)!;
  const isDowngrade = from.startsWith('https:') && target.startsWith('http:');
  const tells = withoutUserinfo(target).startsWith(origin) ? same : isDowngrade ? downgrade : other;
  if (tells === 'nothing') return undefined;
  return tells === 'url' && from.length <= MAX_REFERER_LENGTH ? from : origin;
}

/** Adds the Referer that a browser would send. */
export function referer(settings: Settings): Middleware {
  return (request, next) => {
    if (request.referrer === undefined || request.headers.referer !== undefined) return next();
    const policy = knownPolicy(request.referrerPolicy) ?? settings.referrerPolicy;
    const value = refererFor(request.url, request.referrer, policy);
    return value ? next({ ...request, headers: { ...request.headers, referer: value } }) : next();
  };
}
