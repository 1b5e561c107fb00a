import { Duration, Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { secretPath, type AwsResources } from '../src/backend/aws/resources.ts';

const QUEUE_DEFAULTS = {
  retentionPeriod: Duration.days(14),
  encryption: QueueEncryption.SQS_MANAGED,
  enforceSSL: true,
};
const MAX_RECEIVES = 5;
const TABLE_ACTIONS = ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'];

/** The table and the bucket outlive the stack. The queues do not, since the keeper refills them from the table. */
export class Storage extends Construct {
  readonly table: Table;
  readonly bucket: Bucket;
  readonly queue: Queue;
  readonly timerQueue: Queue;
  /** Only with the render function. */
  readonly renderQueue: Queue | undefined;

  constructor(
    scope: Construct,
    id: string,
    { visibilityTimeout, render }: { visibilityTimeout: Duration; render: boolean },
  ) {
    super(scope, id);
    this.table = new Table(this, 'Table', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    this.bucket = new Bucket(this, 'Bucket', {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      // A function that dies while it stores a large file leaves parts, which are billed.
      lifecycleRules: [{ abortIncompleteMultipartUploadAfter: Duration.days(1) }],
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });

    // Emulators know a FIFO queue only by the ending of its name.
    const name = Names.uniqueResourceName(scope, { maxLength: 56, separator: '-', allowedSpecialCharacters: '-' });
    const deadRequests = new Queue(this, 'DeadRequests', { ...QUEUE_DEFAULTS, queueName: `${name}-dead.fifo` });
    const fifo = {
      ...QUEUE_DEFAULTS,
      deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
      fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
      visibilityTimeout,
      deadLetterQueue: { queue: deadRequests, maxReceiveCount: MAX_RECEIVES },
    };
    this.queue = new Queue(this, 'Requests', { ...fifo, queueName: `${name}-requests.fifo` });
    this.renderQueue = render ? new Queue(this, 'Renders', { ...fifo, queueName: `${name}-renders.fifo` }) : undefined;
    this.timerQueue = new Queue(this, 'Timers', {
      ...QUEUE_DEFAULTS,
      visibilityTimeout,
      deadLetterQueue: { queue: new Queue(this, 'DeadTimers', QUEUE_DEFAULTS), maxReceiveCount: MAX_RECEIVES },
    });
  }

  get resources(): AwsResources {
    return {
      stack: Stack.of(this).stackName,
      table: this.table.tableName,
      bucket: this.bucket.bucketName,
      queueUrl: this.queue.queueUrl,
      timerQueueUrl: this.timerQueue.queueUrl,
      renderQueueUrl: this.renderQueue?.queueUrl,
    };
  }

  /** Allows every call that the backend makes, apart from taking messages. */
  grantUse({ grantPrincipal }: IGrantable): void {
    const stack = Stack.of(this);
    const secrets = secretPath(stack.stackName, '*');
    const allow = (actions: string[], ...resources: string[]): void =>
      void grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources }));

    allow(
      TABLE_ACTIONS.map((action) => `dynamodb:${action}`),
      this.table.tableArn,
    );
    allow(['s3:GetObject', 's3:PutObject'], this.bucket.arnForObjects('*'));
    // Also what makes S3 answer 404 for a missing key, rather than 403.
    allow(['s3:ListBucket'], this.bucket.bucketArn);
    allow(
      ['sqs:SendMessage'],
      ...[this.queue, this.timerQueue, this.renderQueue].flatMap((queue) => queue?.queueArn ?? []),
    );
    allow(['ssm:GetParameter'], stack.formatArn({ service: 'ssm', resource: `parameter/${secrets}` }));
    allow(
      ['secretsmanager:GetSecretValue'],
      stack.formatArn({ service: 'secretsmanager', resource: `secret:${secrets}` }),
    );
  }
}
