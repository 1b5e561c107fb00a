import type { Harvest } from '../engine/handler.ts';
import { isOversized, MAX_REQUEST_BYTES, OWN_CALLBACK } from '../engine/rows.ts';
import { DraglineError, messageOf, RequestError } from '../errors.ts';
import { didYouMean } from '../nearest.ts';
import { checkUrl, isRequest } from '../spider/build-request.ts';
import type { Spider } from '../spider/definition.ts';
import type { Request } from '../spider/request.ts';
import type { Settings } from '../spider/settings/index.ts';

/** What a request takes up besides its URL, roughly. */
const REQUEST_BYTES = 200;

/** Checks and collects what one callback gives. */
export class Basket implements Harvest {
  readonly items: string[] = [];
  readonly requests: Request[] = [];
  readonly #spider: Spider;
  readonly #settings: Settings;
  #bytes = 0;

  constructor(spider: Spider, settings: Settings) {
    this.#spider = spider;
    this.#settings = settings;
  }

  readonly take = (output: unknown): true => {
    if (isRequest(output)) {
      this.requests.push(this.checked(output));
      this.#bytes += output.url.length + REQUEST_BYTES;
    } else {
      // At once, since the spider may go on to change the object.
      const item = this.#serialised(output);
      this.items.push(item);
      this.#bytes += item.length;
    }
    if (this.#bytes <= this.#settings.maxOutputBytes) return true;
    this.requests.length = 0;
    throw new RequestError(
      'too-much-output',
      `The callback gave more than maxOutputBytes (${this.#settings.maxOutputBytes}).`,
    );
  };

  checked(request: Request): Request {
    const { callback, onError } = request;
    const { callbacks, errorCallbacks } = this.#spider;
    if (callback && !callback.startsWith(OWN_CALLBACK)) checkName('callback', callback, callbacks);
    if (onError) checkName('error callback', onError, errorCallbacks);
    if (isOversized(request)) {
      throw new RequestError(
        'request-too-large',
        `A request, with its body and data, may have up to ${MAX_REQUEST_BYTES / 1000} kB.`,
      );
    }
    // A spread can put any text in a request's URL.
    return /^https?:\/\/[^/@\s]+\//.test(request.url) && URL.canParse(request.url)
      ? request
      : { ...request, url: checkUrl(request.url) };
  }

  #serialised(output: unknown): string {
    if (typeof output !== 'object')
      throw new DraglineError(`A callback gave a ${typeof output}. An item is an object.`);
    if (output instanceof Promise) throw new DraglineError('A callback yielded a promise. Add await.');
    if (Symbol.iterator in output! || Symbol.asyncIterator in output!) {
      throw new DraglineError(
        'A callback yielded a list. Write yield* to yield each entry, as in yield* page.follow(…).',
      );
    }
    let json: string | undefined;
    try {
      json = JSON.stringify(output, withoutLoss);
    } catch (cause) {
      throw new RequestError('bad-item', `An item cannot be stored as JSON: ${messageOf(cause)}`, { cause });
    }
    if (!json?.startsWith('{')) throw new RequestError('bad-item', 'An item must be an object with fields.');
    const { maxItemBytes } = this.#settings;
    if (json.length * 3 <= maxItemBytes || Buffer.byteLength(json) <= maxItemBytes) return json;
    throw new RequestError('item-too-large', `An item is larger than maxItemBytes (${maxItemBytes}).`);
  }
}

/** JSON would turn each of these into `{}` without a word. */
function withoutLoss(field: string, value: unknown): unknown {
  if (typeof value !== 'object') return value;
  if (value instanceof Promise) throw new Error(`"${field}" is a promise. Add await.`);
  if (value instanceof Set) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}

export function checkName(kind: string, name: string, known: object): void {
  if (name in known) return;
  const hint = didYouMean(name, Object.keys(known));
  throw new RequestError('unknown-callback', `The spider has no ${kind} named "${name}".${hint}`);
}
