import type { Socket } from 'node:net';
import Client from 'undici/lib/dispatcher/client.js';
import { connectionLost, MAX_IDLE_MS, type Connection, type Outgoing, type Receiver } from './connection.ts';
import { HeadReader } from './head.ts';

/** An undici client that is tied to one socket. */
export class Http1Connection implements Connection {
  readonly socket: Socket;
  readonly isHttp2 = false;
  readonly #head: HeadReader;
  readonly #client: Client;

  constructor(origin: string, socket: Socket, maxHeaderBytes: number) {
    this.socket = socket;
    this.#head = new HeadReader(socket, maxHeaderBytes);
    let handedOver = false;
    this.#client = new Client(origin, {
      // undici must not open sockets of its own, which neither the guard nor a proxy would see.
      connect: (_options, callback) =>
        process.nextTick(() => {
          if (handedOver || socket.destroyed) callback(connectionLost(), null);
          else callback(null, socket);
          handedOver = true;
        }),
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: MAX_IDLE_MS,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      maxHeaderSize: maxHeaderBytes,
    });
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  get hasHeard(): boolean {
    return this.#head.heard;
  }

  send(request: Outgoing, receiver: Receiver): void {
    this.#client.dispatch(request, {
      onRequestStart: (controller) => {
        this.#head.expect();
        receiver.onWritten(controller);
      },
      onResponseStart: (_controller, status, headers) => receiver.onHead(status, headers),
      onResponseData: (_controller, chunk) => receiver.onData(chunk),
      // undici takes a reset for the end of a body that has no stated length.
      onResponseEnd: () => (this.socket.errored ? receiver.onError(this.socket.errored) : receiver.onEnd()),
      onResponseError: (_controller, error) => receiver.onError(error),
    });
  }

  destroy(): void {
    this.#client.destroy(null, () => {});
    this.socket.destroy();
  }
}
