// All that a spider's author works with, and nothing of how a crawl is run. This file checks a definition, whose type
// is in definition.ts, and page.ts makes what a callback is given. See docs/guides/spiders.md.
import { UsageError } from '../util/errors.ts';
import { checkContracts } from './contracts.ts';
import type { Spider, SpiderDefinition } from './definition.ts';
import { checkChecks, UNIQUE_BY } from './items/checks.ts';
import { checkSteps } from './items/pipeline.ts';
import type { WithPipelines } from './items/typed-steps.ts';
import { checkLogin } from './login.ts';
import type { NoCallbacks } from './request/options.ts';
import { checkSettings } from './settings/index.ts';
import {
  BOOLEAN,
  checkShape,
  FUNCTION,
  isFunction,
  isListOf,
  isPlainObject,
  isString,
  OBJECT,
  STRING,
  STRINGS,
  type Field,
  type Shape,
} from './shape.ts';

const BRAND = Symbol.for('dragline.spider');
const NAME = /^[\w-]{1,64}$/;

const FUNCTIONS: Field = {
  expects: 'an object that maps names to functions',
  accepts: (value) => isPlainObject(value) && Object.values(value).every(isFunction),
};

const SPIDER: Shape = {
  fields: {
    name: STRING,
    startUrls: STRINGS,
    allowedDomains: STRINGS,
    stayOnSite: BOOLEAN,
    args: OBJECT,
    settings: OBJECT,
    start: FUNCTION,
    parse: FUNCTION,
    callbacks: FUNCTIONS,
    errorCallbacks: FUNCTIONS,
    closed: FUNCTION,
    middleware: { expects: 'a list of functions', accepts: (value) => isListOf(value, isFunction) },
    login: OBJECT,
    steps: FUNCTIONS,
    extensions: {
      expects: 'a list of objects',
      accepts: (value) => isListOf(value, (entry) => entry instanceof Object),
    },
    pipelines: { expects: 'a list', accepts: Array.isArray },
    uniqueBy: UNIQUE_BY,
    checks: OBJECT,
    contracts: { expects: 'a list', accepts: Array.isArray },
  },
  advice: {
    itempipelines: 'Use "pipelines".',
    schema: 'Put the schema in "pipelines".',
    dedupe: 'Use "uniqueBy".',
    render: 'Put it in "settings".',
    customsettings: 'Use "settings".',
    startrequests: 'Use "start".',
    errback: 'Use "errorCallbacks", and name one in a request’s "onError".',
    rules: 'Use defineRuleSpider.',
    sitemapurls: 'Use defineSitemapSpider.',
    sitemaprules: 'Use defineSitemapSpider.',
  },
};

const ARGUMENT: Shape = { fields: { default: STRING, required: BOOLEAN, description: STRING } };

/** The type argument maps the name of each callback to the data that its requests carry. Leave out the others. */
export function defineSpider<
  Callbacks = NoCallbacks,
  A = unknown,
  B = unknown,
  C = unknown,
  D = unknown,
  E = unknown,
  F = unknown,
  G = unknown,
>(definition: NoInfer<SpiderDefinition<Callbacks>> & WithPipelines<Callbacks, A, B, C, D, E, F, G>): Spider {
  const given = definition as unknown as Partial<Spider>;
  const subject = subjectOf(given);
  checkFunctionsAreInPlace(given, subject);
  checkShape(given, SPIDER, subject);
  for (const [name, argument] of Object.entries(given.args ?? {})) {
    if (!isPlainObject(argument)) {
      throw new UsageError(`${subject}: declare the argument as ${name}: { default: '…' } or { required: true }.`);
    }
    checkShape(argument, ARGUMENT, `${subject}, argument ${name}`);
  }
  if (given.login) checkLogin(given.login, subject);
  checkSteps(given.pipelines ?? [], subject);
  checkChecks(given.checks ?? {}, subject);
  checkContracts(given.contracts ?? [], subject);
  if (given.callbacks?.parse) throw new UsageError(`${subject}: move parse out of "callbacks", to stand beside it.`);
  if (!given.parse && (given.startUrls?.length || !given.start)) {
    throw new UsageError(`${subject}: add parse(page), which gets the pages of the start URLs.`);
  }
  return Object.freeze({
    ...given,
    [BRAND]: true,
    name: given.name!,
    startUrls: given.startUrls ?? [],
    args: withoutPrototype(given.args),
    settings: checkSettings(given.settings ?? {}),
    callbacks: withoutPrototype(given.callbacks),
    errorCallbacks: withoutPrototype(given.errorCallbacks),
    middleware: given.middleware ?? [],
    extensions: given.extensions ?? [],
    pipelines: given.pipelines ?? [],
  });
}

export function isSpider(value: unknown): value is Spider {
  return typeof value === 'object' && value !== null && BRAND in value;
}

/** How messages about this definition begin. It throws unless there is a right name. */
export function subjectOf(definition: unknown): string {
  const name = isPlainObject(definition) ? definition.name : undefined;
  if (isString(name) && NAME.test(name)) return `Spider "${name}"`;
  throw new UsageError('A spider needs a name of up to 64 letters, digits, "-" and "_", as in { name: "quotes" }.');
}

/** In Scrapy, callbacks are siblings of `parse`. */
function checkFunctionsAreInPlace(definition: object, subject: string): void {
  for (const [name, value] of Object.entries(definition)) {
    if (isFunction(value) && !(name in SPIDER.fields) && !/^(start|close|errback|pars?e?$)/i.test(name)) {
      throw new UsageError(`${subject}: there is no "${name}". If it is a callback, move it into "callbacks".`);
    }
  }
}

function withoutPrototype<Value>(map: Readonly<Record<string, Value>> | undefined): Record<string, Value> {
  return Object.assign(Object.create(null) as Record<string, Value>, map);
}

const hashes = new WeakMap<Spider, string>();

/** Whoever loads a spider says what it was made of, since a crawl may have begun with other code. */
export function withCodeHash<Loaded extends Spider>(spider: Loaded, codeHash: string): Loaded {
  hashes.set(spider, codeHash);
  return spider;
}

export function codeHashOf(spider: Spider): string | undefined {
  return hashes.get(spider);
}
