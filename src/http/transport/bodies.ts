import { hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Response } from '../../spider/response.ts';
import { RequestError } from '../../util/errors.ts';
import type { DecodeLimit } from './codecs.ts';
import { CUT_SHORT, decompress } from './decompress.ts';
import type { Spool } from './spool.ts';

/** A body as it was sent. */
export interface Received extends Pick<Response, 'url' | 'headers' | 'body'> {
  spool: Spool | undefined;
  /** What ended it, if it stopped between two chunks and the last never came. */
  brokenOffBy: unknown;
}

let line = Promise.resolve();

/**
 * Resolves for one caller in each turn of the event loop. Bodies that arrive together so wait while they are small,
 * and each is parsed and done with before the next is decompressed.
 */
export function inTurn(): Promise<void> {
  return (line = line.then(() => nextTurn()));
}

/**
 * Decompresses bodies. Some servers never close their chunks or their compressed stream, which browsers pass over.
 * A body that was cut looks just the same, so such a one is accepted only if its content shows it to be whole.
 */
export class BodyReader {
  /** Digests of the unclosed texts that have come, each with its URL. */
  readonly #unmarked = new LRUCache<string, true>({ max: 10_000 });

  async read(received: Received, limit: DecodeLimit): Promise<Buffer> {
    const { headers, body, spool } = received;
    let fault = received.brokenOffBy;
    if (!fault) {
      try {
        return await decompress(body, headers, limit);
      } catch (error) {
        if (!(error instanceof RequestError) || error.reason !== CUT_SHORT) throw error;
        fault = error;
      }
    }
    const content = spool ? body : await decompress(body, headers, { ...limit, partial: true });
    if (await this.#isWhole({ ...received, body: content }, limit)) return content;
    spool?.discard();
    throw fault;
  }

  async #isWhole({ url, headers, body, spool }: Received, { maxBytes }: DecodeLimit): Promise<boolean> {
    const { endingOf, TAIL_BYTES } = await import('./end-marks.ts');
    const large = spool && { size: spool.size, tail: spool.tail(TAIL_BYTES) };
    const ending = endingOf({ headers, body, large }, maxBytes);
    if (ending !== 'unmarked') return ending === 'whole';
    // An accident does not cut a text twice in the same place.
    const digest = hash('sha256', url + hash('sha256', body));
    const hasComeBefore = this.#unmarked.has(digest);
    this.#unmarked.set(digest, true);
    return hasComeBefore;
  }
}
