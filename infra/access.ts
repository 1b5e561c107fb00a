import { Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { TEMPORARY } from '../src/apps/console/tasks/limits.ts';
import { CLIENT_SECRET, EVENT_SOURCE } from '../src/backend/aws/resources.ts';
import { heldFolderOf } from '../src/features/copies/snapshots/index.ts';
import { PACKS_FOLDER, waitingKeyOf } from '../src/features/images/index.ts';
import type { FunctionName } from './bundle.ts';
import { keyUse } from './encryption.ts';
import { consoleOf, type DraglineProps } from './props.ts';
import { secretReading } from './secrets.ts';
import type { Storage } from './storage.ts';

/** What sets one user of the backend apart from the others. */
interface Needs {
  /** Keys of the bucket. */
  writes: string[];
  deletes: string[];
  /** It runs spiders or logs in to databases, and so reads secrets, and it may be the one to finish a crawl. */
  runsCrawls: boolean;
  sendsMail?: true;
}

const KEPT_FILES = ['images/*', 'thumbnails/*', 'snapshots/*'];
/** The HTTP cache replaces its entries. */
const WORKER: Needs = {
  writes: ['crawls/*', 'seeds/*', 'cache/*', `${PACKS_FOLDER}*`, ...KEPT_FILES],
  deletes: ['cache/*'],
  runsCrawls: true,
};

const NEEDS: Record<FunctionName | 'operator', Needs> = {
  fetch: WORKER,
  render: WORKER,
  // It stores the seeds of the stack's schedules, and deletes old crawls.
  keeper: { writes: ['crawls/*', 'seeds/*'], deletes: ['crawls/*', 'seeds/*'], runsCrawls: true, sendsMail: true },
  // It carries an older catalogue over, and keeps each run's report.
  match: {
    writes: [...KEPT_FILES, 'catalogue/segments/*', 'crawls/*/coverage/*', 'reports/*'],
    deletes: [waitingKeyOf('*', '*'), `${heldFolderOf('*')}*`],
    runsCrawls: false,
  },
  // It starts and deletes crawls, fills the catalogue and writes reports. Browsers upload with its signature.
  console: {
    writes: ['crawls/*', 'seeds/*', 'catalogue/*', 'reports/*', `${TEMPORARY}*`],
    deletes: ['crawls/*', 'seeds/*', `${TEMPORARY}*`],
    runsCrawls: true,
    sendsMail: true,
  },
  // Commands do all that the functions do, and fill the catalogue.
  operator: {
    writes: [...WORKER.writes, 'catalogue/*', 'reports/*', `${TEMPORARY}*`],
    deletes: ['crawls/*', 'seeds/*', 'cache/*', `${TEMPORARY}*`],
    runsCrawls: true,
    sendsMail: true,
  },
};

const TABLE_ACTIONS = ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'].map(
  (action) => `dynamodb:${action}`,
);

export const WHY_WILDCARDS =
  'Objects and secrets are named at run time, so each wildcard stands for one folder of this stack’s own.';

export function allow(actions: string[], resources: string[]): PolicyStatement {
  return new PolicyStatement({ actions, resources });
}

export function arnsOf(queues: IQueue[]): string[] {
  return queues.map((queue) => queue.queueArn);
}

/** Allows the calls that this user makes to the backend, apart from taking messages. */
export function backendUse(user: keyof typeof NEEDS, storage: Storage, props: DraglineProps): PolicyStatement[] {
  const { writes, deletes, runsCrawls, sendsMail } = NEEDS[user];
  const { table, bucket, prefix, queues } = storage;
  const stack = Stack.of(storage);
  const secrets = user === 'console' ? consoleSecrets(props) : undefined;
  const objects = (keys: string[]): string[] => keys.map((key) => bucket.arnForObjects(prefix + key));
  return [
    allow(TABLE_ACTIONS, [table.tableArn]),
    allow(['s3:GetObject'], objects(['*'])),
    allow(['s3:PutObject', 's3:AbortMultipartUpload'], objects(writes)),
    allow(['s3:DeleteObject'], objects(deletes)),
    // Also what makes S3 answer 404 for a missing key, rather than 403, so it has no condition on the prefix.
    allow(['s3:ListBucket'], [bucket.bucketArn]),
    allow(['sqs:SendMessage'], arnsOf(queues.live)),
    ...keyUse(stack, [props, bucket], ['kms:Decrypt', 'kms:GenerateDataKey'], ['dynamodb', 's3', 'sqs', 'logs']),
    ...(runsCrawls ? [...secretReading(stack, props, secrets), eventSending(stack)] : []),
    ...(sendsMail ? mailSending(storage, props) : []),
  ];
}

/** It may subscribe e-mail addresses, and nothing else. */
function mailSending({ mailTopic }: Storage, props: DraglineProps): PolicyStatement[] {
  const resources = [mailTopic.topicArn];
  const conditions = { StringEquals: { 'sns:Protocol': 'email' } };
  return [
    allow(['sns:Publish', 'sns:ListSubscriptionsByTopic'], resources),
    new PolicyStatement({ actions: ['sns:Subscribe'], resources, conditions }),
    ...keyUse(Stack.of(mailTopic), [props], ['kms:Decrypt', 'kms:GenerateDataKey'], ['sns']),
  ];
}

function consoleSecrets(props: DraglineProps): string[] {
  const { secrets = {}, issuer } = consoleOf(props)!;
  return [...Object.keys(secrets), ...(issuer ? [CLIENT_SECRET] : [])];
}

function eventSending(stack: Stack): PolicyStatement {
  return new PolicyStatement({
    actions: ['events:PutEvents'],
    resources: [stack.formatArn({ service: 'events', resource: 'event-bus/default' })],
    conditions: { StringEquals: { 'events:source': EVENT_SOURCE } },
  });
}
