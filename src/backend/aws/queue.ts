import { decode, encode } from '../format.ts';
import { MAX_DELAY_MS, type Delivery, type Message, type Queue } from '../ports.ts';
import type { AwsResources } from './resources.ts';
import type { Outgoing, Sqs } from './sqs.ts';

/** SQS can hand a message to a poll that its caller has left, so polls are short and always run to their end. */
const POLL_SECONDS = 1;

/** A FIFO queue cannot delay one message, so a delayed one first waits in a standard queue, in an envelope. */
export class SqsQueue implements Queue {
  readonly #sqs: Sqs;
  readonly #queueUrl: string;
  readonly #timerQueueUrl: string;
  /** Runs beside the polls of the FIFO queue, so that it never holds up a delivery. */
  #timerPoll: Promise<void> | undefined;
  #timerFailure: unknown;

  constructor(sqs: Sqs, resources: AwsResources) {
    this.#sqs = sqs;
    this.#queueUrl = resources.queueUrl;
    this.#timerQueueUrl = resources.timerQueueUrl;
  }

  async send(messages: readonly Message[]): Promise<void> {
    const delayed = messages.filter(isDelayed);
    await this.#sendInOrder(messages.filter((message) => !isDelayed(message)));
    await this.#sqs.send(this.#timerQueueUrl, delayed.map(toEnvelope));
  }

  /** Passes messages from the timer queue on to their groups. They keep their ids, so a repeat adds no copy. */
  async forward(envelopes: readonly string[]): Promise<void> {
    await this.#sendInOrder(envelopes.map((envelope) => decode<Message>(envelope, 'A delayed message')));
  }

  async receive({ waitMs, signal }: { waitMs: number; signal?: AbortSignal }): Promise<Delivery[]> {
    const deadline = performance.now() + waitMs;
    const seconds = waitMs > 0 ? POLL_SECONDS : 0;
    while (!signal?.aborted) {
      this.#throwTimerFailure();
      this.#timerPoll ??= this.#pollTimers(signal);
      const deliveries = await this.#sqs.receive(this.#queueUrl, seconds, signal).catch((error: unknown) => {
        if (signal?.aborted) return [];
        throw error;
      });
      if (signal?.aborted) await this.#sqs.release(this.#queueUrl, deliveries);
      else if (deliveries.length > 0 || performance.now() >= deadline) return deliveries;
    }
    return [];
  }

  acknowledge(deliveries: readonly Delivery[]): Promise<void> {
    return this.#sqs.delete(this.#queueUrl, deliveries);
  }

  /** SQS cannot pick messages out. Workers drop those of a crawl that has ended. */
  async discard(): Promise<void> {}

  async close(): Promise<void> {
    await this.#timerPoll;
    this.#sqs.close();
  }

  /** One message of each group at a time, because an entry that fails and is sent again would lose its place. */
  async #sendInOrder(messages: readonly Message[]): Promise<void> {
    const rounds: Outgoing[][] = [];
    const placed = new Map<string, number>();
    for (const { group, id, body } of messages) {
      const round = placed.get(group) ?? 0;
      placed.set(group, round + 1);
      (rounds[round] ??= []).push({ MessageGroupId: group, MessageDeduplicationId: id, MessageBody: body });
    }
    for (const round of rounds) await this.#sqs.send(this.#queueUrl, round);
  }

  async #pollTimers(signal: AbortSignal | undefined): Promise<void> {
    try {
      const due = await this.#sqs.receive(this.#timerQueueUrl, POLL_SECONDS, signal);
      await this.forward(due.map(({ body }) => body));
      await this.#sqs.delete(this.#timerQueueUrl, due);
    } catch (error) {
      if (!signal?.aborted) this.#timerFailure = error;
    } finally {
      this.#timerPoll = undefined;
    }
  }

  #throwTimerFailure(): void {
    const failure = this.#timerFailure;
    this.#timerFailure = undefined;
    if (failure) throw failure;
  }
}

function isDelayed({ delayMs = 0 }: Message): boolean {
  return delayMs > 0;
}

function toEnvelope({ delayMs = 0, ...message }: Message): Outgoing {
  return { MessageBody: encode(message), DelaySeconds: Math.ceil(Math.min(delayMs, MAX_DELAY_MS) / 1000) };
}
