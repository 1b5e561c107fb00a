import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import Client from 'undici/lib/dispatcher/client.js';
import type { Clock } from '../../backend/ports.ts';
import { HeadReader } from './head.ts';

/** Routers forget a quiet connection without saying so, and a frozen Lambda misses its close. */
const MAX_IDLE_MS = 15_000;

/** One socket, which carries one request at a time. */
export class Connection {
  /** Connections with the same key are interchangeable. */
  readonly key: string;
  readonly socket: Socket;
  readonly client: Client;
  /** Undefined on HTTP/2. */
  readonly head: HeadReader | undefined;
  idleSince = 0;

  constructor(key: string, origin: string, socket: Socket, maxHeaderBytes: number) {
    this.key = key;
    this.socket = socket;
    this.head = (socket as TLSSocket).alpnProtocol === 'h2' ? undefined : new HeadReader(socket, maxHeaderBytes);
    let handedOver = false;
    this.client = new Client(origin, {
      // undici must not open sockets of its own, which neither the guard nor a proxy would see.
      connect: (_options, callback) =>
        process.nextTick(() => {
          if (handedOver || socket.destroyed) callback(Object.assign(new Error('Closed.'), { code: 'EPIPE' }), null);
          else callback(null, socket);
          handedOver = true;
        }),
      allowH2: true,
      headersTimeout: 0,
      bodyTimeout: 0,
      pingInterval: 0,
      keepAliveTimeout: MAX_IDLE_MS,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      maxHeaderSize: maxHeaderBytes,
    });
  }

  destroy(): void {
    this.client.destroy(null, () => {});
    this.socket.destroy();
  }
}

/** Keeps a bounded number of idle connections over all hosts, and closes the longest unused first. */
export class ConnectionPool {
  readonly #clock: Clock;
  readonly #maxIdle: number;
  readonly #open = new Set<Connection>();
  readonly #idle = new Set<Connection>();
  readonly #idleByKey = new Map<string, Connection[]>();
  #closed = false;

  constructor(clock: Clock, maxIdle: number) {
    this.#clock = clock;
    this.#maxIdle = maxIdle;
  }

  adopt(connection: Connection): Connection {
    this.#open.add(connection);
    connection.socket.once('close', () => {
      this.#open.delete(connection);
      this.#removeIdle(connection);
    });
    if (this.#closed) connection.destroy();
    return connection;
  }

  take(key: string): Connection | undefined {
    for (;;) {
      const connection = this.#idleByKey.get(key)?.at(-1);
      if (!connection) return undefined;
      this.#removeIdle(connection);
      if (!connection.socket.destroyed && this.#clock.now() - connection.idleSince < MAX_IDLE_MS) return connection;
      connection.destroy();
    }
  }

  release(connection: Connection): void {
    if (connection.socket.destroyed) return;
    connection.idleSince = this.#clock.now();
    this.#idle.add(connection);
    const peers = this.#idleByKey.get(connection.key);
    if (peers) peers.push(connection);
    else this.#idleByKey.set(connection.key, [connection]);
    if (this.#idle.size <= this.#maxIdle) return;
    const [oldest] = this.#idle;
    this.#removeIdle(oldest!);
    oldest!.destroy();
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#open) connection.destroy();
  }

  #removeIdle(connection: Connection): void {
    if (!this.#idle.delete(connection)) return;
    const peers = this.#idleByKey.get(connection.key)!;
    if (peers.length === 1) this.#idleByKey.delete(connection.key);
    else peers.splice(peers.lastIndexOf(connection), 1);
  }
}
