// Sends one request over HTTP/1.1 or HTTP/2, and reads its response within the limits of time and size.
import type { TLSSocket } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../backend/ports.ts';
import type { Response } from '../../spider/response.ts';
import type { Settings } from '../../spider/settings/index.ts';
import { BackendError, codeOf, RequestError } from '../../util/errors.ts';
import { withoutUserinfo } from '../credentials.ts';
import { Deadline, spellDuration } from '../deadline.ts';
import { asOutage, explainFailure, isConnectionLevel } from '../network/failures.ts';
import type { OutageDetector } from '../network/outage.ts';
import { ProxyFailure, type Proxy } from '../proxies/proxy.ts';
import type { WireRequest } from '../wire.ts';
import { BodyReader, inTurn } from './bodies.ts';
import { bodyBudget } from './budget.ts';
import type { Connection } from './connection.ts';
import { CUT_SHORT, mayNeedDecompressing } from './decompress.ts';
import type { Dialer } from './dialer.ts';
import { Exchange, type BodyLimit, type ExchangeEvents, type Head } from './exchange.ts';
import { Http1Connection } from './http1.ts';
import { Http2Connection } from './http2.ts';
import { ConnectionPool } from './pool.ts';

export interface Fetch {
  wire: WireRequest;
  limit: BodyLimit;
  timeoutMs: number;
  signal: AbortSignal;
  events: ExchangeEvents;
  /** Whether the body of a response with this status matters. If not, the status counts even when the body fails. */
  needsBody(status: number): boolean;
}

/** A compressed body of this size waits its turn to be decompressed. */
const WAITING_BYTES = 8000;
const SAFE_TO_REPEAT = new Set(['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE']);

/** Carries one request to a server, and brings back its response or a RequestError. */
export class Transport {
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #dialer: Dialer;
  readonly #outages: OutageDetector;
  readonly #pool: ConnectionPool;
  readonly #bodies = new BodyReader();
  /** Origins whose HTTP/2 has failed. */
  readonly #http1Only = new LRUCache<string, true>({ max: 1000 });

  constructor(settings: Settings, clock: Clock, dialer: Dialer, outages: OutageDetector) {
    this.#settings = settings;
    this.#clock = clock;
    this.#dialer = dialer;
    this.#outages = outages;
    this.#pool = new ConnectionPool(clock, settings.maxIdleConnections ?? Math.max(128, 2 * settings.concurrency));
  }

  fetch(fetch: Fetch, proxy: Proxy | undefined): Promise<Response> {
    const { ceiling } = bodyBudget;
    if (!ceiling || fetch.limit.maxBytes <= ceiling.bytes) return this.#fetch(fetch, proxy);
    return this.#fetch(
      { ...fetch, limit: { ...fetch.limit, maxBytes: ceiling.bytes, refusal: ceiling.refusal } },
      proxy,
    );
  }

  close(): void {
    this.#pool.close();
  }

  async #fetch(fetch: Fetch, proxy: Proxy | undefined): Promise<Response> {
    const { url } = fetch.wire;
    const attempt: { exchange?: Exchange } = {};
    const deadlineOf = (): Deadline =>
      new Deadline(this.#clock, fetch.signal, fetch.timeoutMs, () => timedOut(fetch, attempt.exchange));
    let deadline = deadlineOf();
    try {
      let body = await this.#exchange(fetch, proxy, deadline, attempt);
      const { head, wasCut, brokenOffBy, spool } = attempt.exchange!;
      this.#outages.answered(url.hostname);
      if (brokenOffBy || (!spool && mayNeedDecompressing(body, head!.headers))) {
        if (!brokenOffBy && body.length >= WAITING_BYTES) {
          // The wait is no fault of the server's.
          deadline.clear();
          await inTurn();
          fetch.signal.throwIfAborted();
          deadline = deadlineOf();
        }
        const received = { url: url.href, headers: head!.headers, body, spool, brokenOffBy };
        const reading = this.#bodies.read(received, { ...fetch.limit, partial: wasCut });
        // It may be the deadline that broke it off.
        body = await (brokenOffBy ? reading : deadline.race(reading));
      }
      return spool ? { ...responseOf(url, head!, body), large: spool } : responseOf(url, head!, body);
    } catch (error) {
      fetch.signal.throwIfAborted();
      if (error instanceof BackendError) throw error;
      const head = attempt.exchange?.head;
      if (!head) throw await this.#explain(error, fetch, proxy);
      if (!fetch.needsBody(head.status)) return responseOf(url, head, Buffer.alloc(0));
      if (error instanceof RequestError) throw error;
      throw new RequestError(CUT_SHORT, `The body from ${url.host} broke off before its end.`, { retryable: true });
    } finally {
      deadline.clear();
    }
  }

  async #exchange(
    { wire, limit, events }: Fetch,
    proxy: Proxy | undefined,
    deadline: Deadline,
    attempt: { exchange?: Exchange },
  ): Promise<Buffer> {
    const { url, method, body } = wire;
    const { origin } = url;
    const key = proxy ? `${origin} ${proxy.key}` : origin;
    const isForwarded = proxy !== undefined && proxy.kind !== 'socks' && url.protocol === 'http:';
    const request = isForwarded
      ? { method, body, path: origin + wire.path, headers: [...wire.headers, ...proxy.headers] }
      : { method, body, path: wire.path, headers: wire.headers };

    const isRepeatable = SAFE_TO_REPEAT.has(method);
    // Some proxies close after every answer without saying so, which a request that cannot be repeated must not risk.
    let reused = isForwarded && !isRepeatable ? undefined : this.#pool.take(key);

    for (; ; reused = undefined) {
      const connection = reused ?? (await this.#connect(url, proxy, deadline));
      const exchange = (attempt.exchange = new Exchange(limit, events));
      try {
        const received = await exchange.run(connection, request, deadline);
        if (isForwarded && (await this.#isLoginRefused(proxy, exchange.head!, deadline))) {
          attempt.exchange = undefined;
          throw ProxyFailure.refusedLogin(proxy);
        }
        if (exchange.wasCut || exchange.brokenOffBy) this.#pool.discard(connection);
        else this.#pool.release(key, connection);
        return received;
      } catch (error) {
        this.#pool.discard(connection);
        if (error instanceof RequestError) throw error;
        deadline.throwIfExpired();
        // A server may close an idle connection just as we write to it, which says nothing of its health.
        const { head, wasWritten } = exchange;
        if (reused && (!wasWritten || (isRepeatable && !head && !connection.hasHeard))) continue;
        if (connection.isHttp2) this.#http1Only.set(origin, true);
        if (head || !connection.hasHeard) throw error;
        throw new RequestError('bad-response', `${url.host} sent no complete HTTP head.`, { retryable: true });
      }
    }
  }

  /** Some proxies refuse a login with 401, as a site would. Asking the proxy itself tells the two apart. */
  async #isLoginRefused(proxy: Proxy, { status }: Head, deadline: Deadline): Promise<boolean> {
    if (status !== 401 || !proxy.login) return status === 407;
    return (await this.#dialer.ping(proxy, deadline.signal)) === 401;
  }

  async #connect(url: URL, proxy: Proxy | undefined, deadline: Deadline): Promise<Connection> {
    const { http2, maxHeaderBytes } = this.#settings;
    const socket = await this.#dialer.open(url, proxy, http2 && !this.#http1Only.has(url.origin), deadline);
    const Kind = (socket as TLSSocket).alpnProtocol === 'h2' ? Http2Connection : Http1Connection;
    return this.#pool.adopt(new Kind(url.origin, socket, maxHeaderBytes));
  }

  async #explain(error: unknown, { wire: { url }, signal }: Fetch, proxy: Proxy | undefined): Promise<RequestError> {
    const failure = explainFailure(error, url.host);
    if (proxy || !isConnectionLevel(failure)) return failure;
    const wait = new Deadline(this.#clock, signal, 60_000, () => failure);
    const isOutage = await wait.race(this.#outages.isOutage(url.hostname, codeOf(error))).finally(() => wait.clear());
    return isOutage ? asOutage(failure, 'Our own network or resolver seems to be down.') : failure;
  }
}

function responseOf(url: URL, { status, headers, setCookies }: Head, body: Buffer): Response {
  return { url: withoutUserinfo(url.href), status, headers, setCookies, body };
}

function timedOut({ wire, timeoutMs }: Fetch, exchange: Exchange | undefined): RequestError {
  const what = exchange?.head ? 'did not finish its answer' : exchange ? 'did not answer' : 'could not be reached';
  const message = `${wire.url.host} ${what} within ${spellDuration(timeoutMs)}. The setting timeoutMs allows more.`;
  return new RequestError('timeout', message, { retryable: true });
}
