import type { Spider } from '../../spider/definition.ts';
import { LeftOut, type Drop } from '../../spider/items/item.ts';
import { checkUrl, hasCheckedUrl, isRequest } from '../../spider/request/build.ts';
import { isOversized, MAX_REQUEST_BYTES, type Request } from '../../spider/request/request.ts';
import type { Settings } from '../../spider/settings/index.ts';
import { withoutIdleRoute } from '../../spider/settings/render.ts';
import { DraglineError, messageOf, RequestError } from '../../util/errors.ts';
import { didYouMean } from '../../util/text/nearest.ts';
import type { CallbackOutcome } from '../handler.ts';
import { OWN_CALLBACK } from '../ledger/rows.ts';
import { described } from './guarded.ts';
import { itemJson, Unstorable } from './item-json.ts';

/** What a request takes up besides its URL, roughly. */
const REQUEST_BYTES = 200;

/** Checks and collects what one callback gives. */
export class OutputCollector implements CallbackOutcome {
  readonly items: string[] = [];
  readonly requests: Request[] = [];
  readonly drops: Drop[] = [];
  /** What each item goes through first. The callback waits for it. */
  refine: ((item: object) => Promise<{ item: object } | { drop: Drop }>) | undefined;
  readonly #spider: Spider;
  readonly #settings: Settings;
  #bytes = 0;

  constructor(spider: Spider, settings: Settings) {
    this.#spider = spider;
    this.#settings = settings;
  }

  readonly take = (output: unknown): true | Promise<true> => {
    if (isRequest(output)) {
      this.requests.push(this.checked(output));
      return this.#weigh(output.url.length + REQUEST_BYTES);
    }
    if (output instanceof LeftOut) return this.#addDrop(output.drop);
    const item = checkedItem(output);
    if (!this.refine) return this.#addItem(item);
    return this.refine(item).then((end) => ('drop' in end ? this.#addDrop(end.drop) : this.#addItem(end.item)));
  };

  /** Takes what another thread has collected, and so has checked. */
  adopt({ items, requests, drops }: Pick<OutputCollector, 'items' | 'requests' | 'drops'>): void {
    for (const item of items) this.items.push(item);
    for (const request of requests) this.requests.push(request);
    for (const drop of drops) this.drops.push(drop);
  }

  checked(request: Request): Request {
    checkCallbacks(request, this.#spider);
    if (isOversized(request)) {
      throw new RequestError(
        'request-too-large',
        `A request, with its body and data, may have up to ${MAX_REQUEST_BYTES / 1000} kB.`,
      );
    }
    const { url } = request;
    const isTidy = hasCheckedUrl(request) || (/^https?:\/\/[^/@\s]+\//.test(url) && URL.canParse(url));
    return withoutIdleRoute(isTidy ? request : { ...request, url: checkUrl(url) }, this.#settings);
  }

  /** At once, since the spider may go on to change the object. */
  #addItem(item: object): true {
    let json: string | undefined;
    try {
      json = itemJson(item);
    } catch (cause) {
      if (cause instanceof Unstorable) return this.#addDrop({ reason: 'unstorable', detail: cause.message });
      throw new RequestError('bad-item', `An item cannot be stored as JSON: ${messageOf(cause)}`, { cause });
    }
    if (!json?.startsWith('{')) throw new RequestError('bad-item', 'An item must be an object with fields.');
    const { maxItemBytes } = this.#settings;
    if (json.length * 3 > maxItemBytes && Buffer.byteLength(json) > maxItemBytes) {
      throw new RequestError('item-too-large', `An item is larger than maxItemBytes (${maxItemBytes}).`);
    }
    this.items.push(json);
    return this.#weigh(json.length);
  }

  #addDrop(drop: Drop): true {
    this.drops.push(drop);
    return this.#weigh(drop.reason.length + (drop.detail?.length ?? 0));
  }

  #weigh(bytes: number): true {
    this.#bytes += bytes;
    if (this.#bytes <= this.#settings.maxOutputBytes) return true;
    this.requests.length = 0;
    throw new RequestError(
      'too-much-output',
      `The callback gave more than maxOutputBytes (${this.#settings.maxOutputBytes}).`,
    );
  }
}

function checkedItem(output: unknown): object {
  if (typeof output !== 'object') throw new DraglineError(`A callback gave a ${typeof output}. An item is an object.`);
  if (output instanceof Promise) throw new DraglineError('A callback yielded a promise. Add await.');
  if (Symbol.iterator in output! || Symbol.asyncIterator in output!) {
    throw new DraglineError(
      'A callback yielded a list. Write yield* to yield each entry, as in yield* page.follow(…). `dragline check` shows the line.',
    );
  }
  return output!;
}

export function checkCallbacks({ callback, onError }: Request, { callbacks, errorCallbacks }: Spider): void {
  if (callback && !callback.startsWith(OWN_CALLBACK)) checkName('callback', callback, callbacks);
  if (onError) checkName('error callback', onError, errorCallbacks);
}

export function checkName(kind: string, name: string, known: object): void {
  if (name in known) return;
  const hint = didYouMean(name, Object.keys(known));
  const cause = new DraglineError(`The spider has no ${kind} named "${name}".${hint}`);
  throw new RequestError('unknown-callback', described(cause), { cause });
}
