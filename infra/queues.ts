import { Duration, Names } from 'aws-cdk-lib';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { DraglineProps } from './props.ts';

export interface Queues {
  requests: Queue;
  timers: Queue;
  /** Only with the render function. */
  renders: Queue | undefined;
  /** All of the above. */
  live: Queue[];
  dead: Queue[];
}

/** How long a function may take over a batch. */
export const BATCH_TIMEOUT = Duration.seconds(180);
/** AWS advises six times the timeout, against throttling. But a crash freezes its hosts for this long. */
export const VISIBILITY_TIMEOUT = BATCH_TIMEOUT.plus(Duration.seconds(30));
const MAX_RECEIVES = 5;

export function addQueues(scope: Construct, { encryptionKey, render }: DraglineProps): Queues {
  const common: QueueProps = {
    retentionPeriod: Duration.days(14),
    enforceSSL: true,
    ...(encryptionKey ? { encryptionMasterKey: encryptionKey } : { encryption: QueueEncryption.SQS_MANAGED }),
  };
  // Emulators know a FIFO queue only by the ending of its name.
  const name = Names.uniqueResourceName(scope, { maxLength: 56, separator: '-', allowedSpecialCharacters: '-' });
  const deadRequests = new Queue(scope, 'DeadRequests', { ...common, queueName: `${name}-dead.fifo` });
  const deadTimers = new Queue(scope, 'DeadTimers', common);
  const failingTo = (dead: Queue): QueueProps => ({
    ...common,
    visibilityTimeout: VISIBILITY_TIMEOUT,
    deadLetterQueue: { queue: dead, maxReceiveCount: MAX_RECEIVES },
  });
  const fifo: QueueProps = {
    ...failingTo(deadRequests),
    deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
    fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
  };
  const requests = new Queue(scope, 'Requests', { ...fifo, queueName: `${name}-requests.fifo` });
  const timers = new Queue(scope, 'Timers', failingTo(deadTimers));
  const renders = render ? new Queue(scope, 'Renders', { ...fifo, queueName: `${name}-renders.fifo` }) : undefined;
  const live = renders ? [requests, timers, renders] : [requests, timers];
  return { requests, timers, renders, live, dead: [deadRequests, deadTimers] };
}
