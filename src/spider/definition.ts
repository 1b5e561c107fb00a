import type { Page, SpiderContext } from './context.ts';
import type { Contract } from './contracts.ts';
import type { Extension } from './extensions.ts';
import type { Checks } from './items/checks.ts';
import type { Item } from './items/item.ts';
import type { PipelineStep } from './items/pipeline.ts';
import type { Login } from './login.ts';
import type { Middleware } from './middleware.ts';
import type { AnyCallbacks, DataOf, NoCallbacks } from './request/options.ts';
import type { Tab } from './request/rendering.ts';
import type { Request } from './request/request.ts';
import type { Settings } from './settings/index.ts';
import type { Statistics } from './statistics.ts';

export type Output = Item | Request;

type Outputs = Output | Iterable<Output, void> | AsyncIterable<Output, void> | undefined | void;

/** A callback may be a generator, or return nothing, an item, a request or a list of them. It may be async. */
export type CallbackResult = Outputs | Promise<Outputs>;

export interface Argument {
  default?: string;
  required?: boolean;
  description?: string;
}

/** What an error callback hears of a request that failed for good. */
export interface Failure<Callbacks = NoCallbacks> extends SpiderContext<Callbacks> {
  readonly url: string;
  readonly data: unknown;
  /** A short fixed label, such as `timeout`. */
  readonly reason: string;
  readonly message: string;
  /** The status and the page, if the server answered. */
  readonly status?: number;
  readonly page?: Page<Callbacks>;
}

export interface Closing extends Omit<SpiderContext, 'request'> {
  readonly reason: string;
  readonly statistics: Statistics;
}

export interface StepContext extends Omit<SpiderContext, 'request'> {
  /** The `data` of the request. */
  readonly data: unknown;
}

/** Drives a page before its callback gets it. What it returns becomes `page.rendered.result`. */
export type RenderStep = (tab: Tab, context: StepContext) => unknown;

/** What every kind of spider may declare. */
export interface SpiderBasics<Callbacks = NoCallbacks> {
  /** Letters, digits, `-` and `_`, up to 64 of them. */
  name: string;
  startUrls?: readonly string[];
  /** Requests to other domains than these and their subdomains are dropped. */
  allowedDomains?: readonly string[];
  /** Keep each seed to its own site. */
  stayOnSite?: boolean;
  /** The arguments that `-a name=value` may give. */
  args?: Readonly<Record<string, Argument>>;
  settings?: Partial<Settings>;
  /** Makes the first requests, where `startUrls` is not enough. */
  start?(context: SpiderContext<Callbacks>): CallbackResult;
  /** Each is named by a request's `onError`. */
  errorCallbacks?: Readonly<Record<string, (failure: Failure<Callbacks>) => CallbackResult>>;
  closed?(closing: Closing): void | Promise<void>;
  middleware?: readonly Middleware[];
  login?: Login;
  /** Each drives a page in the browser, and is named by a request's `render.step`. */
  steps?: Readonly<Record<string, RenderStep>>;
  extensions?: readonly Extension[];
  /** Of the items that agree in this field, or in all of these, the crawl keeps one. */
  uniqueBy?: string | readonly string[];
  checks?: Checks;
  /** Sample pages, and what must come of each. `dragline check` runs them. */
  contracts?: readonly Contract<Callbacks>[];
}

export type NamedCallbacks<Callbacks> = {
  [Name in Exclude<keyof Callbacks, 'parse'>]: (page: Page<Callbacks, Callbacks[Name]>) => CallbackResult;
};

/** `callbacks` must be there exactly when the type argument names some. */
export type CallbacksField<Callbacks> = [Exclude<keyof Callbacks, 'parse'>] extends [never]
  ? { callbacks?: Record<string, never> }
  : { callbacks: NamedCallbacks<Callbacks> };

export type SpiderDefinition<Callbacks = NoCallbacks> = SpiderBasics<Callbacks> &
  CallbacksField<Callbacks> & {
    /** Gets the page of each request that names no callback. */
    parse?: (page: Page<Callbacks, DataOf<Callbacks, 'parse'>>) => CallbackResult;
  };

export type Callback = (page: Page<AnyCallbacks>) => CallbackResult;

/** A checked spider, as the engine sees it. The maps have no prototype, so any name is safe to look up. */
export interface Spider extends Readonly<SpiderBasics<AnyCallbacks>> {
  readonly startUrls: readonly string[];
  readonly args: Readonly<Record<string, Argument>>;
  readonly settings: Partial<Settings>;
  readonly parse?: Callback;
  readonly callbacks: Readonly<Record<string, Callback>>;
  readonly errorCallbacks: Readonly<Record<string, (failure: Failure<AnyCallbacks>) => CallbackResult>>;
  readonly middleware: readonly Middleware[];
  readonly extensions: readonly Extension[];
  readonly pipelines: readonly PipelineStep[];
}
