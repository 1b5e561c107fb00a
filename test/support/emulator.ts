import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { CloudFormationClient, DeleteStackCommand, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { DescribeStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import { GetFunctionConfigurationCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetObjectCommand, paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import { PurgeQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { expect, vi } from 'vitest';
import type { ScheduleProps } from '../../infra/props.ts';
import { ROOT } from '../../scripts/lib/project.mjs';
import { clientConfig } from '../../src/backend/aws/config.ts';
import { collectResources } from '../../src/backend/aws/resources.ts';
import { BOOTSTRAP, DEPLOY, runCdk } from '../../src/devtools/emulator/deploy.ts';
import { isolatedEnvironment } from '../../src/devtools/emulator/environment.ts';
import { recordCalls } from './aws-calls.ts';
import { CALLERS, refused, statementsOf, type Caller } from './iam.ts';

export const emulator = process.env.DRAGLINE_TEST_EMULATOR || undefined;

/** The whole environment for a child process. It leads to the emulator, and to no real account. */
export function awsEnvironment(endpoint = emulator): Record<string, string> {
  return isolatedEnvironment(endpoint!);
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

/**
 * Deploys what is in dist/, which `npm test` builds first. MiniStack enforces no policy, so each function's calls are
 * recorded, and those of any command that has `env`. `destroy` fails if the template does not allow them all.
 */
export async function deployStack(options: DeployOptions = {}) {
  const name = `Test${randomBytes(5).toString('hex')}`;
  const recorders = Object.fromEntries(
    await Promise.all(CALLERS.map(async (caller) => [caller, await recordCalls(emulator!)] as const)),
  );
  const endpoints = Object.fromEntries(CALLERS.map((caller) => [caller, recorders[caller]!.endpoint]));
  const stopRecording = () => Object.values(recorders).forEach(({ close }) => close());
  let { outputs, template } = await deploy(name, endpoints, options).catch((error) => {
    stopRecording();
    throw error;
  });

  /** What a caller has called so far, and what it may. */
  async function accessOf(caller: Caller) {
    const parts = await partsOf(name);
    const physicalId = (id: string) => parts.find((part) => part.LogicalResourceId === id)!.PhysicalResourceId!;
    return { calls: recorders[caller]!.calls(), statements: statementsOf(template, caller, name, physicalId) };
  }

  const functionOf = async (job: string) =>
    (await partsOf(name)).find(
      ({ ResourceType, LogicalResourceId }) =>
        ResourceType === 'AWS::Lambda::Function' && LogicalResourceId!.includes(job),
    )!.PhysicalResourceId!;

  const resources = collectResources(({ output }) => outputs[output]!);
  const queues = [resources.queueUrl, resources.timerQueueUrl];
  const sqs = new SQSClient({ ...emulatorConfig(), useQueueUrlAsEndpoint: false });
  return {
    name,
    env: { ...awsEnvironment(endpoints.operator), DRAGLINE_STACK: name } as Record<string, string>,
    resources,
    outputs,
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
    /** Sends a function what its every-minute rule does. The emulator checks no signature. */
    async tick(job: 'Keeper' | 'Match') {
      const id = await functionOf(job);
      const body = JSON.stringify({ source: 'aws.events', 'detail-type': 'Scheduled Event' });
      const response = await fetch(`${emulator}/2015-03-31/functions/${id}/invocations`, { method: 'POST', body });
      expect([response.status, response.headers.get('x-amz-function-error')], await response.text()).toEqual([
        200,
        null,
      ]);
    },
    /** What Lambda would give the console's function. */
    async consoleVariables() {
      const FunctionName = await functionOf('Console');
      const { Environment } = await new LambdaClient(emulatorConfig()).send(
        new GetFunctionConfigurationCommand({ FunctionName }),
      );
      return { ...awsEnvironment(), ...Environment!.Variables, AWS_LAMBDA_FUNCTION_NAME: FunctionName };
    },
    async deployAgain(changes: DeployOptions) {
      ({ outputs, template } = await deploy(name, endpoints, { ...options, ...changes }));
    },
    accessOf,
    async destroy() {
      const forbidden: string[] = [];
      try {
        for (const caller of CALLERS) {
          const { calls, statements } = await accessOf(caller);
          forbidden.push(...refused(calls, statements).map((call) => `${caller}: ${call}`));
        }
        await new CloudFormationClient(emulatorConfig()).send(new DeleteStackCommand({ StackName: name }));
      } finally {
        stopRecording();
      }
      expect(forbidden, 'Calls that AWS would have refused. See infra/access.ts').toEqual([]);
    },
  };
}

interface DeployOptions {
  spidersFolder?: string;
  eventSources?: boolean;
  pictures?: false | 'local';
  render?: boolean;
  /** More of what follows `-c`. */
  flags?: Record<string, string>;
  /** A folder to make, with the code of the console's function. */
  keepConsoleIn?: string;
  /** For every function. */
  environment?: Record<string, string>;
  schedules?: Record<string, ScheduleProps>;
  secrets?: Record<string, { parameter: string } | { secret: string; field: string }>;
}

async function deploy(name: string, endpoints: object, options: DeployOptions) {
  const { spidersFolder, eventSources = true, pictures = false, render = false, schedules, secrets } = options;
  const scratch = mkdtempSync(join(tmpdir(), 'dragline-deploy-'));
  const read = (file: string) => JSON.parse(readFileSync(join(scratch, file), 'utf8'));
  try {
    mkdirSync(join(scratch, 'spiders'));
    await bootstrap(scratch);
    const spiders = resolve(ROOT, spidersFolder ?? join(scratch, 'spiders'));
    const test = JSON.stringify({ endpoints, schedules, secrets, environment: options.environment });
    const context = { stack: name, spiders, eventSources, pictures, render, test, ...options.flags };
    const args = [
      ...DEPLOY,
      ...['--app', `"${process.execPath}" test/support/stack-app.mjs`, '--output', join(scratch, 'out')],
      ...['--outputs-file', join(scratch, 'outputs.json')],
      ...Object.entries(context).flatMap(([key, value]) => ['--context', `${key}=${value}`]),
    ];
    await runCdk(emulator!, args, { quiet: true });
    const template = read(`out/${name}.template.json`);
    if (options.keepConsoleIn) {
      const { Metadata } = Object.values<any>(template.Resources).find(
        (one) => one.Properties?.Handler === 'index.console',
      );
      renameSync(join(scratch, 'out', Metadata['aws:asset:path']), options.keepConsoleIn);
    }
    return { outputs: read('outputs.json')[name] as Record<string, string>, template };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function partsOf(StackName: string) {
  const client = new CloudFormationClient(emulatorConfig());
  return (await client.send(new DescribeStackResourcesCommand({ StackName }))).StackResources ?? [];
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
      return await runCdk(emulator!, BOOTSTRAP, { cwd, quiet: true });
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
async function functionLogs(stack: string) {
  const lines: string[] = [];
  for (const { ResourceType, PhysicalResourceId: id } of await partsOf(stack)) {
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
