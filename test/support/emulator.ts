import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { CloudFormationClient, DeleteStackCommand, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { DescribeStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import { PurgeQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { vi } from 'vitest';
import { BOOTSTRAP, DEPLOY, runCdk } from '../../scripts/lib/emulator-cdk.mjs';
import { isolatedEnvironment } from '../../scripts/lib/emulator.mjs';
import { ROOT } from '../../scripts/lib/project.mjs';
import { clientConfig } from '../../src/backend/aws/config.ts';
import { collectResources } from '../../src/backend/aws/resources.ts';

export const emulator = process.env.DRAGLINE_TEST_EMULATOR || undefined;

/** The whole environment for a child process. It leads to the emulator, and to no real account. */
export function awsEnvironment(endpoint = emulator): Record<string, string> {
  return isolatedEnvironment(endpoint);
}

/** The same for this process, until `vi.unstubAllEnvs()`. */
export function useAwsEnvironment(endpoint = emulator) {
  const safe = awsEnvironment(endpoint);
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(safe)])) {
    if (process.env[name] !== safe[name]) vi.stubEnv(name, safe[name]);
  }
}

export const emulatorConfig = () => ({
  ...clientConfig(),
  maxAttempts: 3,
  endpoint: awsEnvironment().AWS_ENDPOINT_URL,
  region: 'us-east-1',
  credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
});

/** Deploys what is in dist/, which `npm test` builds first. */
export async function deployStack({
  spidersFolder,
  eventSources = true,
  pictures = false,
  render = false,
}: DeployOptions = {}) {
  const name = `Test${randomBytes(5).toString('hex')}`;
  const scratch = mkdtempSync(join(tmpdir(), 'dragline-deploy-'));
  let outputs: Record<string, string>;
  try {
    mkdirSync(join(scratch, 'spiders'));
    await bootstrap(scratch);
    const context = [`stack=${name}`, `spiders=${resolve(ROOT, spidersFolder ?? join(scratch, 'spiders'))}`];
    const args = [
      ...DEPLOY,
      ...['--app', `"${process.execPath}" dist/infra/app.js`, '--output', join(scratch, 'out')],
      ...['--outputs-file', join(scratch, 'outputs.json')],
      ...[...context, `eventSources=${eventSources}`, `pictures=${pictures}`, `render=${render}`].flatMap((pair) => [
        '--context',
        pair,
      ]),
    ];
    await runCdk(emulator, args, { quiet: true });
    outputs = JSON.parse(readFileSync(join(scratch, 'outputs.json'), 'utf8'))[name];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }

  const resources = collectResources(({ output }) => outputs[output]!);
  const queues = [resources.queueUrl, resources.timerQueueUrl];
  const sqs = new SQSClient({ ...emulatorConfig(), useQueueUrlAsEndpoint: false });
  return {
    name,
    env: { ...awsEnvironment(), DRAGLINE_STACK: name } as Record<string, string>,
    resources: { ...resources, renderQueueUrl: outputs.DraglineRenderQueueUrl },
    async purgeQueue() {
      for (const QueueUrl of queues) await sqs.send(new PurgeQueueCommand({ QueueUrl }));
    },
    functionLogs: () => functionLogs(name),
    /** Of the queues it shows what a receive can see: up to ten messages of each that are due and not out. */
    async dumpEverything() {
      const peek = { MaxNumberOfMessages: 10, VisibilityTimeout: 0 };
      const messages = await Promise.all(
        queues.map(async (QueueUrl) => (await sqs.send(new ReceiveMessageCommand({ QueueUrl, ...peek }))).Messages),
      );
      const stored = [...(await tableItems(resources.table)), ...(await bucketObjects(resources.bucket))];
      return [...stored, JSON.stringify(messages), await functionLogs(name)].join('\n');
    },
    async destroy() {
      await new CloudFormationClient(emulatorConfig()).send(new DeleteStackCommand({ StackName: name }));
    },
  };
}

interface DeployOptions {
  spidersFolder?: string;
  eventSources?: boolean;
  pictures?: false | 'local';
  render?: boolean;
}

/** Of two test files that bootstrap at once, one may fail, and then finds the other's work. */
export async function bootstrap(cwd: string) {
  const client = new CloudFormationClient(emulatorConfig());
  const isDone = () =>
    client.send(new DescribeStacksCommand({ StackName: 'CDKToolkit' })).then(
      ({ Stacks }) => /^(CREATE|UPDATE)_COMPLETE$/.test(Stacks?.[0]?.StackStatus ?? ''),
      () => false,
    );
  for (let tries = 1; !(await isDone()); tries++) {
    try {
      return await runCdk(emulator, BOOTSTRAP, { cwd, quiet: true });
    } catch (error) {
      if (tries === 3) throw error;
    }
  }
}

async function tableItems(TableName: string) {
  const lines: string[] = [];
  for await (const { Items = [] } of paginateScan({ client: new DynamoDBClient(emulatorConfig()) }, { TableName })) {
    for (const item of Items)
      lines.push(JSON.stringify({ ...item, ...(item.json?.B && { json: inflateRawSync(item.json.B).toString() }) }));
  }
  return lines;
}

async function bucketObjects(Bucket: string) {
  const client = new S3Client({ ...emulatorConfig(), forcePathStyle: true });
  const texts: string[] = [];
  for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket })) {
    for (const { Key } of Contents) {
      const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
      texts.push(`${Key}\n${await Body!.transformToString()}`);
    }
  }
  return texts;
}

/** The emulator checks no signature, which spares the project a CloudWatch client. */
async function functionLogs(StackName: string) {
  const client = new CloudFormationClient(emulatorConfig());
  const { StackResources = [] } = await client.send(new DescribeStackResourcesCommand({ StackName }));
  const lines: string[] = [];
  for (const { ResourceType, PhysicalResourceId: id } of StackResources) {
    // An emulator may write to a function's default group whatever the template says.
    const logGroupName = { 'AWS::Logs::LogGroup': id, 'AWS::Lambda::Function': `/aws/lambda/${id}` }[ResourceType!];
    if (!logGroupName) continue;
    let nextToken: string | undefined;
    do {
      const response = await fetch(emulator!, {
        method: 'POST',
        headers: { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': 'Logs_20140328.FilterLogEvents' },
        body: JSON.stringify({ logGroupName, nextToken }),
      });
      const page = (await response.json()) as { events?: { message: string }[]; nextToken?: string };
      for (const { message } of page.events ?? []) lines.push(message);
      nextToken = page.nextToken;
    } while (nextToken);
  }
  return lines.join('\n');
}
