import type { Clock } from '../../backend/ports.ts';
import { MAX_IDLE_MS, type Connection } from './connection.ts';

/** Of every pool in this thread, the longest unused first. */
const everyIdle = new Map<Connection, ConnectionPool>();
let maxIdleInAll = Infinity;

/** For a process with few descriptors, which may serve any number of crawls. */
export function limitIdleConnections(most: number): void {
  maxIdleInAll = most;
}

/**
 * Keeps a bounded number of idle connections over all hosts, and closes the longest unused first.
 * Connections under one key are interchangeable.
 */
export class ConnectionPool {
  readonly #clock: Clock;
  readonly #maxIdle: number;
  readonly #open = new Set<Connection>();
  readonly #idle = new Map<Connection, { key: string; since: number }>();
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
    if (this.#closed) this.discard(connection);
    return connection;
  }

  take(key: string): Connection | undefined {
    for (;;) {
      const connection = this.#idleByKey.get(key)?.at(-1);
      if (!connection) return undefined;
      const idleMs = this.#clock.now() - this.#idle.get(connection)!.since;
      this.#removeIdle(connection);
      if (connection.isOpen && idleMs < MAX_IDLE_MS) return connection;
      this.discard(connection);
    }
  }

  release(key: string, connection: Connection): void {
    if (!connection.isOpen) return this.discard(connection);
    this.#idle.set(connection, { key, since: this.#clock.now() });
    const peers = this.#idleByKey.get(key);
    if (peers) peers.push(connection);
    else this.#idleByKey.set(key, [connection]);
    everyIdle.set(connection, this);
    if (this.#idle.size > this.#maxIdle) this.discard(this.#idle.keys().next().value!);
    if (everyIdle.size <= maxIdleInAll) return;
    const [oldest, itsPool] = everyIdle.entries().next().value!;
    itsPool.discard(oldest);
  }

  discard(connection: Connection): void {
    this.#open.delete(connection);
    this.#removeIdle(connection);
    connection.destroy();
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#open) this.discard(connection);
  }

  #removeIdle(connection: Connection): void {
    const key = this.#idle.get(connection)?.key;
    if (key === undefined) return;
    this.#idle.delete(connection);
    everyIdle.delete(connection);
    const peers = this.#idleByKey.get(key)!;
    if (peers.length === 1) this.#idleByKey.delete(key);
    else peers.splice(peers.lastIndexOf(connection), 1);
  }
}
