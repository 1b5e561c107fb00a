import { UsageError } from '../util/errors.ts';
import { syntaxOf } from './content-type.ts';
import type { LinkRules, Page } from './context.ts';
import type { Callback, CallbackResult, Output, Spider, SpiderDefinition } from './definition.ts';
import type { Selection } from './html/select/types.ts';
import type { WithPipelines } from './items/typed-steps.ts';
import { linkRulesShape } from './links/patterns.ts';
import type { AnyCallbacks, DeliveryOptions, NoCallbacks } from './request/options.ts';
import type { Request } from './request/request.ts';
import { BOOLEAN, checkShape, FUNCTION, isFunction, isString, OBJECT } from './shape.ts';
import { defineSpider, subjectOf } from './spider.ts';

export interface Rule<Callbacks = NoCallbacks> extends Omit<LinkRules, 'within'> {
  /** The parts of each page to look in: a CSS selector, or a function that selects them. */
  within?: string | ((page: Page<Callbacks>) => Selection);
  /** Gets the pages that this rule leads to. */
  parse?: (page: Page<Callbacks>) => CallbackResult;
  /** Whether the rules apply to those pages in turn. The default is true, unless the rule has `parse`. */
  follow?: boolean;
  /** For the requests that this rule makes. */
  options?: DeliveryOptions;
}

export type RuleSpiderDefinition<Callbacks> = SpiderDefinition<Callbacks> & { rules: readonly Rule<Callbacks>[] };

const RULE = linkRulesShape({
  within: { expects: 'a CSS selector or a function', accepts: (value) => isString(value) || isFunction(value) },
  parse: FUNCTION,
  follow: BOOLEAN,
  options: OBJECT,
});

/** It returns what a generator does, for the engine to refuse. */
async function* outputsOf(result: CallbackResult): AsyncIterable<Output, void> {
  const outputs = await result;
  if (outputs === undefined || outputs === null) return;
  const isMany = typeof outputs === 'object' && (Symbol.iterator in outputs || Symbol.asyncIterator in outputs);
  return yield* isMany ? (outputs as AsyncIterable<Output, void>) : [outputs as Output];
}

/** Each link goes to the first rule that it passes. */
function* applyRules(rules: readonly Rule<AnyCallbacks>[], page: Page<AnyCallbacks>): Iterable<Request> {
  if (!syntaxOf(page)) return;
  const taken = new Set<string>();
  for (const [at, { parse: _parse, follow: _follow, options, within, ...linkRules }] of rules.entries()) {
    const links = page.links({ ...linkRules, within: typeof within === 'function' ? within(page) : within });
    const fresh = links.filter(({ url }) => !taken.has(url));
    for (const { url } of fresh) taken.add(url);
    const requests = page.followAtLarge(fresh, { ...options, callback: `rule:${at + 1}`, data: page.data });
    yield* withOwnLinks(rules[at]!, requests);
  }
}

/**
 * A rule that picks its links by their text or place, or hands those of a pattern to a callback, names them, and they
 * are never taken for barren. A link that acts must be singled out: by its text, its word, or a place that has no other.
 */
function withOwnLinks({ allow = [], text, within, parse }: Rule<AnyCallbacks>, requests: Request[]): Request[] {
  const patterns = [allow]
    .flat()
    .join(' ')
    .toLowerCase()
    .replaceAll(/[^a-z]/g, '');
  const isNaming = text !== undefined || within !== undefined || (parse !== undefined && [allow].flat().length > 0);
  const namesAll = text !== undefined || (within !== undefined && requests.every(({ acts }) => acts));
  return requests.map((request) => {
    const { atLarge: _atLarge, acts, label: _label, nofollow: _nofollow, ...own } = request;
    const isOwn = acts ? namesAll || patterns.includes(acts.replaceAll(/[^a-z]/g, '')) : isNaming;
    return isOwn ? own : request;
  });
}

/** The source of a callback or, for a rule's, of the function that the user wrote. */
export function sourceOf(callback: (Callback & { wrapped?: Callback }) | undefined): string {
  return String(callback?.wrapped ?? callback);
}

export function isRuleSpider({ parse }: Spider): boolean {
  return parse !== undefined && 'wrapped' in parse;
}

/** A spider that finds its way by rules about links. Its own `parse`, if it has one, gets the start pages. */
export function defineRuleSpider<
  Callbacks = NoCallbacks,
  A = unknown,
  B = unknown,
  C = unknown,
  D = unknown,
  E = unknown,
  F = unknown,
  G = unknown,
>(definition: NoInfer<RuleSpiderDefinition<Callbacks>> & WithPipelines<Callbacks, A, B, C, D, E, F, G>): Spider {
  const subject = subjectOf(definition);
  const { rules, ...basics } = definition as unknown as RuleSpiderDefinition<AnyCallbacks>;
  if (!Array.isArray(rules) || rules.length === 0) {
    throw new UsageError(`${subject}: rules must be a list such as [{ allow: '/product/', parse(page) {…} }].`);
  }
  rules.forEach((rule, at) => checkShape(rule, RULE, `${subject}, rule ${at + 1}`));

  const callback = (parse: Callback | undefined, follow: boolean): Callback => {
    const wrapper: Callback = async function* (page) {
      const returned = parse ? yield* outputsOf(parse(page)) : undefined;
      if (follow) yield* applyRules(rules, page);
      return returned;
    };
    return Object.assign(wrapper, { wrapped: parse });
  };
  const own = defineSpider<AnyCallbacks>({ ...basics, parse: basics.parse ?? (() => {}) });
  const named = (rules as readonly Rule<AnyCallbacks>[]).map(({ parse, follow = !parse }, at): [string, Callback] => [
    `rule:${at + 1}`,
    callback(parse, follow),
  ]);
  return defineSpider<AnyCallbacks>({
    ...own,
    parse: callback(own.parse, true),
    callbacks: { ...own.callbacks, ...Object.fromEntries(named) },
  });
}
