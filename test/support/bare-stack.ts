import { randomBytes } from 'node:crypto';
import { CloudFormationClient, CreateStackCommand, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { EVENT_SOURCES_OUTPUT, FORMAT_OUTPUT, RESOURCE_NAMES } from '../../src/backend/aws/resources.ts';
import { FORMAT } from '../../src/backend/format.ts';
import { checkLoopback } from '../../src/devtools/emulator/environment.ts';
import { awsEnvironment, emulator, emulatorConfig } from './emulator.ts';
import { until } from './program.ts';

const FIFO = { FifoQueue: 'true', DeduplicationScope: 'messageGroup', FifoThroughputLimit: 'perMessageGroupId' };

/**
 * A stack with storage and no functions, made in a moment and without the CDK. Its queues and its bucket may be on
 * another emulator than the rest.
 */
export async function bareStack(queuesAndBucket = emulator!) {
  const name = `Bare${randomBytes(5).toString('hex')}`;
  const config = { ...emulatorConfig(), endpoint: checkLoopback(queuesAndBucket) };
  const sqs = new SQSClient({ ...config, useQueueUrlAsEndpoint: false });
  const s3 = new S3Client({ ...config, forcePathStyle: true });
  const dynamo = new DynamoDBClient(emulatorConfig());
  const queue = async (QueueName: string, Attributes = {}) =>
    (await sqs.send(new CreateQueueCommand({ QueueName, Attributes }))).QueueUrl!;
  const resources = {
    stack: name,
    table: name,
    bucket: name.toLowerCase(),
    queueUrl: await queue(`${name}.fifo`, FIFO),
    timerQueueUrl: await queue(name),
  };
  await s3.send(new CreateBucketCommand({ Bucket: resources.bucket }));
  await dynamo.send(
    new CreateTableCommand({
      TableName: resources.table,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [
        { AttributeName: 'pk', KeyType: 'HASH' },
        { AttributeName: 'sk', KeyType: 'RANGE' },
      ],
    }),
  );
  await publish(name, [
    ...Object.entries(resources).map(([key, value]) => [RESOURCE_NAMES[key as keyof typeof resources].output, value]),
    [FORMAT_OUTPUT, String(FORMAT)],
    [EVENT_SOURCES_OUTPUT, 'off'],
  ]);

  const endpoints = { AWS_ENDPOINT_URL_SQS: queuesAndBucket, AWS_ENDPOINT_URL_S3: queuesAndBucket };
  const env: Record<string, string> = { ...awsEnvironment(), ...endpoints, DRAGLINE_STACK: name };
  return { name, resources, endpoints, env, sqs, s3, dynamo };
}

async function publish(StackName: string, outputs: string[][]) {
  const client = new CloudFormationClient(emulatorConfig());
  const TemplateBody = JSON.stringify({
    // A template must hold something.
    Resources: { Filler: { Type: 'AWS::SSM::Parameter', Properties: { Type: 'String', Value: '-' } } },
    Outputs: Object.fromEntries(outputs.map(([key, Value]) => [key, { Value }])),
  });
  await client.send(new CreateStackCommand({ StackName, TemplateBody }));
  const status = async () => (await client.send(new DescribeStacksCommand({ StackName }))).Stacks![0]!.StackStatus!;
  await until(async () => !(await status()).endsWith('IN_PROGRESS'));
}
