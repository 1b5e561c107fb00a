// The storage of a stack and its outputs, without its functions. It takes a second, where a deployment takes a minute.
import { randomBytes } from 'node:crypto';
import * as formation from '@aws-sdk/client-cloudformation';
import { clientConfig } from '../../src/backend/aws/config.ts';
import * as names from '../../src/backend/aws/resources.ts';
import { FORMAT } from '../../src/backend/format.ts';

export const configFor = (endpoint: string) => ({
  ...clientConfig(),
  maxAttempts: 3,
  endpoint,
  region: 'us-east-1',
  credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
  useQueueUrlAsEndpoint: false,
});

/** Gives the variables that a function of that stack has. */
export async function createStorage(
  emulator: string,
  spiders: { name: string; codeHash: string }[] = [],
): Promise<Record<string, string>> {
  const StackName = `cost${randomBytes(5).toString('hex')}`;
  const Resources = {
    table: {
      Type: 'AWS::DynamoDB::Table',
      Properties: {
        AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
        KeySchema: [
          { AttributeName: 'pk', KeyType: 'HASH' },
          { AttributeName: 'sk', KeyType: 'RANGE' },
        ],
        BillingMode: 'PAY_PER_REQUEST',
      },
    },
    bucket: { Type: 'AWS::S3::Bucket' },
    queueUrl: { Type: 'AWS::SQS::Queue', Properties: { QueueName: `${StackName}.fifo`, FifoQueue: true } },
    timerQueueUrl: { Type: 'AWS::SQS::Queue' },
  };
  const parts = ['stack', ...Object.keys(Resources)].map((part) => ({
    ...names.RESOURCE_NAMES[part as keyof names.AwsResources],
    Value: part === 'stack' ? StackName : { Ref: part },
  }));
  const Outputs = {
    ...Object.fromEntries(parts.map(({ output, Value }) => [output, { Value }])),
    [names.FORMAT_OUTPUT]: { Value: String(FORMAT) },
    [names.EVENT_SOURCES_OUTPUT]: { Value: 'off' },
    [`${names.SPIDERS_OUTPUT}1`]: { Value: spiders.map(({ name, codeHash }) => `${name}=${codeHash}`).join('&') },
  };

  const client = new formation.CloudFormationClient(configFor(emulator));
  await client.send(
    new formation.CreateStackCommand({ StackName, TemplateBody: JSON.stringify({ Resources, Outputs }) }),
  );
  const waiting = { client, maxWaitTime: 120, minDelay: 0.2, maxDelay: 1 };
  await formation.waitUntilStackCreateComplete(waiting, { StackName });
  const { Stacks } = await client.send(new formation.DescribeStacksCommand({ StackName }));
  client.destroy();
  const made = new Map(Stacks![0]!.Outputs!.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue!]));
  return Object.fromEntries(parts.map(({ variable, output }) => [variable, made.get(output)!]));
}
