// Runs the deployed bundles in processes of their own, in parallel as AWS does and the emulator does not.
import { fork, type ChildProcess } from 'node:child_process';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { DeleteMessageBatchCommand, ReceiveMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { FunctionName } from '../../infra/bundle.ts';
import { BATCH_TIMEOUT, VISIBILITY_TIMEOUT } from '../../infra/queues.ts';
import type { Bill } from './bill.ts';

export interface Invocation {
  wallMs: number;
  /** A function's first includes its start. */
  cpuMs: number;
  /** Idle with no call to AWS open: waiting for a site, a delay or more work. */
  quietMs: number;
  /** What its calls would take on AWS, one after another. */
  callMs: number;
  /** Ready to run while other processes had the machine's cores. */
  crowdedMs: number;
  peakMb: number;
}

/** CloudWatch adds these to each line, and Lambda writes three lines of its own for each invocation. */
const BYTES_FOR_A_LINE = 26;
const BYTES_FOR_AN_INVOCATION = 400;

export class Functions {
  readonly invocations: Invocation[] = [];
  readonly name: FunctionName;
  readonly memoryMb: number;
  logBytes = 0;
  onStart: (child: ChildProcess) => void = () => {};
  readonly #start: () => ChildProcess;
  readonly #all: ChildProcess[] = [];
  readonly #warm: ChildProcess[] = [];

  constructor(code: string, name: FunctionName, memoryMb: number, env: Record<string, string>) {
    this.name = name;
    this.memoryMb = memoryMb;
    // Lambda sizes the heap by the function's memory.
    const heap = [
      `--max-semi-space-size=${Math.floor(memoryMb / 20)}`,
      `--max-old-space-size=${Math.floor(memoryMb * 0.9)}`,
    ];
    this.#start = () => {
      const child = fork(resolve('bench/cost/runtime.mjs'), [join(code, name, 'index.mjs'), name], {
        execArgv: ['--enable-source-maps', ...heap],
        env: {
          ...env,
          DRAGLINE_FUNCTION_TIMEOUT_MS: String(BATCH_TIMEOUT.toMilliseconds()),
          AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(memoryMb),
        },
        stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
      });
      // The metrics for CloudWatch would bury the report.
      createInterface(child.stdout!).on('line', (line) => {
        this.logBytes += Buffer.byteLength(line) + BYTES_FOR_A_LINE;
        if (!line.startsWith('{"_aws"')) console.error(line);
      });
      return child;
    };
  }

  /** With `laterMs`, the function's clock is that far ahead. */
  async invoke(event: object, laterMs = 0): Promise<void> {
    let child = this.#warm.pop();
    if (!child) {
      this.#all.push((child = this.#start()));
      this.onStart(child);
      await answerOf(child);
    }
    child.send({ event, laterMs });
    this.invocations.push((await answerOf(child)) as Invocation);
    this.logBytes += BYTES_FOR_AN_INVOCATION;
    this.#warm.push(child);
  }

  /** One of an event source's pollers. Empty polls are left off the bill, as an idle stack pays for them too. */
  async poll(sqs: SQSClient, QueueUrl: string, stop: AbortSignal, bill?: Bill, batchSize = 10): Promise<void> {
    const input = {
      QueueUrl,
      MaxNumberOfMessages: batchSize,
      WaitTimeSeconds: 2,
      VisibilityTimeout: VISIBILITY_TIMEOUT.toSeconds(),
    };
    while (!stop.aborted) {
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand(input));
      if (Messages.length === 0) continue;
      await this.invoke({ Records: Messages.map(({ Body }) => ({ body: Body })) });
      const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }));
      await sqs.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
      const chunks = Math.ceil(Buffer.byteLength(Messages.map(({ Body }) => Body).join('')) / 65_536);
      bill?.add('Event source', QueueUrl.endsWith('.fifo') ? 'fifoRequests' : 'timerRequests', chunks + 1);
    }
  }

  close(): void {
    for (const child of this.#all) child.kill('SIGKILL');
  }
}

function answerOf(child: ChildProcess): Promise<unknown> {
  return new Promise((answered, failed) => {
    const onExit = (): void => failed(new Error('A function has died.'));
    child.once('exit', onExit).once('message', (message) => {
      child.off('exit', onExit);
      answered(message);
    });
  });
}
