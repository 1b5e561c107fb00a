import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { App, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Dragline } from '../../infra/dragline.ts';
import { addDraglineStack } from '../../infra/stack.ts';

const scratch = mkdtempSync(join(tmpdir(), 'dragline-synth-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const spider = (name: string) =>
  `import { defineSpider } from 'dragline';\nexport default defineSpider({ name: '${name}', *parse() {} });`;

function synth(files: Record<string, string>, props = {}) {
  const root = mkdtempSync(join(scratch, 'app-'));
  const [spidersFolder, outdir] = [join(root, 'spiders'), join(root, 'out')];
  mkdirSync(spidersFolder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(spidersFolder, name), text);
  const stack = new Stack(new App({ outdir }), 'Crawler');
  new Dragline(stack, 'Dragline', { spidersFolder, ...props });
  return { template: Template.fromStack(stack), outdir };
}

let template: Template;
let outdir: string;
beforeAll(() => {
  ({ template, outdir } = synth({ 'a.ts': spider('shop'), 'helper.ts': 'export const one = 1;' }));
});
const all = (type: string, from = template) => Object.values(from.findResources(type)).map((each) => each.Properties);

it('lets both functions loop, on Node.js 24 and arm64, within the quotas of a new account', () => {
  const expected = { Runtime: 'nodejs24.x', Architectures: ['arm64'], Timeout: 120, RecursiveLoop: 'Allow' };
  const unreserved = { ...expected, ReservedConcurrentExecutions: Match.absent() };
  template.resourcePropertiesCountIs('AWS::Lambda::Function', unreserved, 2);
  expect(all('AWS::Lambda::EventSourceMapping').map((each) => each.ScalingConfig.MaximumConcurrency)).toEqual([6, 2]);
  template.hasResourceProperties('AWS::Events::Rule', { ScheduleExpression: 'rate(1 minute)', State: 'ENABLED' });
  template.resourcePropertiesCountIs('AWS::Logs::LogGroup', { RetentionInDays: 30 }, 2);
});

it('has encrypted queues that keep messages for 14 days, each with a dead-letter queue', () => {
  const count = (properties: object, times: number) =>
    template.resourcePropertiesCountIs('AWS::SQS::Queue', properties, times);
  count({ MessageRetentionPeriod: 14 * 86_400, SqsManagedSseEnabled: true }, 4);
  count({ VisibilityTimeout: 150, RedrivePolicy: { maxReceiveCount: 5 } }, 2);
  count({ FifoQueue: true }, 2);
  count({ DeduplicationScope: 'messageGroup', FifoThroughputLimit: 'perMessageGroupId' }, 1);
});

it('keeps data private, and keeps it when the stack goes', () => {
  const kept = { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' };
  template.hasResource('AWS::DynamoDB::Table', { ...kept, Properties: { BillingMode: 'PAY_PER_REQUEST' } });
  template.hasResource('AWS::S3::Bucket', { ...kept, Properties: { BucketEncryption: Match.anyValue() } });
  expect(Object.values(all('AWS::S3::Bucket')[0].PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
});

it('allows each function the calls it makes, on its own resources alone', () => {
  expect(all('AWS::IAM::Role').map((role) => role.ManagedPolicyArns)).toEqual([undefined, undefined]);
  const policies = all('AWS::IAM::Policy').map((policy) => policy.PolicyDocument.Statement as any[]);
  expect(policies).toHaveLength(2);
  for (const statements of policies) {
    const shared = statements.filter(({ Action }) => Action !== 's3:DeleteObject');
    expect(shared.flatMap(({ Action }) => Action).toSorted((a, b) => (a < b ? -1 : 1))).toEqual(
      `dynamodb:BatchGetItem dynamodb:BatchWriteItem dynamodb:DeleteItem dynamodb:GetItem dynamodb:PutItem dynamodb:Query
       dynamodb:UpdateItem logs:CreateLogStream logs:PutLogEvents s3:GetObject s3:ListBucket s3:PutObject
       secretsmanager:GetSecretValue sqs:ChangeMessageVisibility sqs:DeleteMessage sqs:GetQueueAttributes
       sqs:GetQueueUrl sqs:ReceiveMessage sqs:SendMessage ssm:GetParameter`.split(/\s+/),
    );
    expect(statements.flatMap(({ Resource }) => Resource)).not.toContain('*');
    expect(JSON.stringify(statements)).toMatch(/:parameter\/Crawler\/secrets\/\*.*:secret:Crawler\/secrets\/\*/);
  }
});

it('lets the keeper delete only crawls’ blobs, and a worker only the HTTP cache', () => {
  const deleters = Object.entries(template.findResources('AWS::IAM::Policy')).flatMap(([id, { Properties }]) =>
    (Properties.PolicyDocument.Statement as any[])
      .filter(({ Action }) => Action === 's3:DeleteObject')
      .map(({ Resource }) => `${id} ${JSON.stringify(Resource)}`),
  );
  expect(deleters).toEqual([
    expect.stringMatching(/Fetch.*"\/cache\/\*"/),
    expect.stringMatching(/Keeper.*"\/crawls\/\*"/),
  ]);
});

it('publishes the spiders with their code hashes', () => {
  template.hasOutput('DraglineSpiders1', { Value: Match.stringLikeRegexp('^shop=[0-9a-f]{64}$') });
});

/** Each function's file, by the name of the handler that it exports once loaded. */
function bundlesIn(folder: string) {
  const script = 'console.log(Object.keys(await import(process.argv[1])).join())';
  const load = (file: string) =>
    execFileSync(process.execPath, ['--input-type=module', '-e', script, pathToFileURL(file).href])
      .toString()
      .trim();
  const assets = readdirSync(folder).filter((name) => name.startsWith('asset.'));
  const files = assets.map((asset) => join(folder, asset, 'index.mjs'));
  return Object.fromEntries(files.map((file) => [load(file), file]));
}

function driversIn(file: string) {
  const { sources } = JSON.parse(readFileSync(`${file}.map`, 'utf8'));
  const names = ['pg', 'mysql2', 'mongodb', 'ioredis', 'libsql'];
  return names.filter((name) => sources.some((source: string) => source.includes(`node_modules/${name}/`)));
}

it('builds bundles that load away from any node_modules, with the database drivers in the keeper alone', () => {
  const bundles = bundlesIn(outdir);
  expect(Object.keys(bundles).sort()).toEqual(['fetch', 'keeper']);
  expect(driversIn(bundles.fetch!)).toEqual([]);
  expect(driversIn(bundles.keeper!)).toEqual(['pg', 'mysql2', 'mongodb', 'ioredis']);
});

it('keeps the fetch bundle under 3 MB', () => {
  expect(readFileSync(bundlesIn(outdir).fetch!).length).toBeLessThan(3_000_000);
});

it('takes the functions’ size and number from the command line', () => {
  const spiders = mkdtempSync(join(scratch, 'spiders-'));
  const context = { spiders, drivers: '', memoryMb: '256', maxConcurrency: '50' };
  const small = Template.fromStack(Stack.of(addDraglineStack(new App({ outdir: `${spiders}-out`, context }))));
  small.resourcePropertiesCountIs('AWS::Lambda::Function', { MemorySize: 256 }, 2);
  small.hasResourceProperties('AWS::Lambda::EventSourceMapping', { ScalingConfig: { MaximumConcurrency: 50 } });
});

it('has no browser unless it is asked for', () => {
  expect(readFileSync(bundlesIn(outdir).fetch!, 'utf8')).not.toMatch(/playwright-core|ghostery|requestPaused/);
  expect(template.findOutputs('DraglineRenderQueueUrl')).toEqual({});
});

it('adds a render function on x86_64 with a FIFO queue of its own, within the same quotas', () => {
  const { template: rendering } = synth({}, { render: true });
  const size = { Handler: 'index.render', Architectures: ['x86_64'], MemorySize: 3008, RecursiveLoop: 'Allow' };
  rendering.hasResourceProperties('AWS::Lambda::Function', size);
  rendering.resourcePropertiesCountIs('AWS::SQS::Queue', { DeduplicationScope: 'messageGroup' }, 2);
  const sources = all('AWS::Lambda::EventSourceMapping', rendering);
  expect(sources.reduce((sum, { ScalingConfig }) => sum + ScalingConfig.MaximumConcurrency, 0)).toBe(8);
  expect(sources.map((source) => JSON.stringify(source))).toContainEqual(
    expect.stringMatching(/Renders.*DraglineRender/),
  );
  for (const { PolicyDocument } of all('AWS::IAM::Policy', rendering)) {
    const sending = PolicyDocument.Statement.find(({ Action }: any) => Action === 'sqs:SendMessage');
    expect(JSON.stringify(sending.Resource)).toContain('Renders');
  }
});

it('lets the deployer choose the drivers', () => {
  expect(driversIn(bundlesIn(synth({}, { drivers: ['pg'] }).outdir).keeper!)).toEqual(['pg']);
  expect(() => synth({}, { drivers: ['mysql'] })).toThrow(/no driver "mysql".*mysql2/);
});

it('can leave the work to a fleet', () => {
  const idle = synth({}, { eventSources: false }).template;
  idle.resourcePropertiesCountIs('AWS::Lambda::EventSourceMapping', { Enabled: false }, 2);
  idle.hasResourceProperties('AWS::Events::Rule', { State: 'DISABLED' });
});

it('refuses a spider that does not compile, and two of one name', () => {
  expect(() => synth({ 'a.ts': 'export default {' })).toThrow(/a\.ts:1:\d+: the spider does not compile/);
  expect(() => synth({ 'a.ts': spider('x'), 'b.ts': spider('x') })).toThrow(/a\.ts and .*b\.ts both define .* x\./);
});
