import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { AccountRootPrincipal, PolicyStatement, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withImplied } from '../../infra/props.ts';
import { ROOT } from '../../scripts/lib/project.mjs';
import { CALLERS, refused, statementsOf, type Caller } from '../support/iam.ts';
import { scratch, spider, synth, synthApp, type Synthesized } from './support.ts';

const KEY_ARN = 'arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab';
const CFN_LINT = join(ROOT, '.tools/cfn-lint', process.platform === 'win32' ? 'Scripts' : 'bin', 'cfn-lint');

/** The defaults; every option that makes something; and every one that takes something that exists. */
let plain: Synthesized, full: Synthesized, borrowing: Synthesized;
/** The console with its own user pool. That of `full` has a company's issuer. */
let shared: Synthesized;
let template: Template;
let outdir: string;

beforeAll(() => {
  plain = synth({ 'a.ts': spider('shop'), 'helper.ts': 'export const one = 1;' });
  ({ template, outdir } = plain);
  const files = {
    'a.ts': spider('shop'),
    'news.yaml': 'name: news\nstartUrls: [https://example.com/]\nsteps: { page: { fields: { title: h1 } } }',
  };
  shared = synthApp({}, { console: 'true', consoleOperator: 'Olga@example.com', pictures: 'local' }, () => ({
    drivers: [],
  }));
  const reach = {
    consolePrivateRanges: '10.1.0.0/16',
    consoleSecrets: 'db=db.example,b.example,slack=hooks.slack.com',
  };
  full = synthApp(files, { stack: 'Full', ...reach }, (stack) => ({
    console: { issuer: 'https://id.example.com', clientId: 'dragline' },
    architecture: Architecture.X86_64,
    pictures: 'local',
    render: true,
    drivers: ['pg'],
    logRetentionDays: 7,
    crawlRetentionDays: 90,
    encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
    fixedAddress: true,
    alarmEmail: 'ops@example.com',
    secrets: {
      'team/token': StringParameter.fromSecureStringParameterAttributes(stack, 'Token', { parameterName: '/a/token' }),
      login: Secret.fromSecretNameV2(stack, 'Login', 'login'),
      db: {
        secret: Secret.fromSecretAttributes(stack, 'Db', {
          secretCompleteArn: 'arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf',
          encryptionKey: Key.fromKeyArn(stack, 'DbKey', KEY_ARN),
        }),
        field: 'password',
      },
    },
    schedules: {
      nightly: {
        spider: 'shop',
        cron: '30 2 * * *',
        seeds: ['example.com'],
        databases: ['postgres://app:{secret:db}@db/crawls'],
      },
      news: { spider: 'news', every: '1h', settings: { maxPages: 5 }, keep: 2 },
    },
  }));
  const flags = {
    stack: 'Borrowing',
    drivers: '',
    memoryMb: '256',
    maxConcurrency: '50',
    eventSources: 'false',
    bucket: 'ours',
    encryptionKey: KEY_ARN,
    alarmTopic: 'arn:aws:sns:us-east-1:123456789012:alarms',
  };
  borrowing = synthApp({}, flags, (stack) => ({
    vpc: Vpc.fromVpcAttributes(stack, 'Vpc', {
      vpcId: 'vpc-0123456789abcdef0',
      availabilityZones: ['us-east-1a'],
      privateSubnetIds: ['subnet-0123456789abcdef0'],
      privateSubnetRouteTableIds: ['rtb-0123456789abcdef0'],
    }),
  }));
}, 300_000);
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const all = (type: string, from = template) => Object.values(from.findResources(type)).map((each) => each.Properties);
/** Resources go by their logical ids, less the hash. */
const policyOf = (caller: Caller, { template, stack } = full) =>
  statementsOf(template.toJSON(), caller, stack.stackName, (id) => id.replace(/^Dragline(Storage)?|[\dA-F]{8}$/g, ''));
const grantsOf = (caller: Caller, action: string, from = full) =>
  policyOf(caller, from)
    .filter(({ Action, Effect }) => Effect === 'Allow' && [Action].flat().includes(action))
    .flatMap(({ Resource }) => Resource)
    .map((arn) => arn.replace(/^arn:aws:[\w-]+:(us-east-1)?:\d*:/, ''));

it('lets both functions loop, on Node.js 24 and arm64, within the quotas of a new account', () => {
  const expected = { Runtime: 'nodejs24.x', Architectures: ['arm64'], Timeout: 180, RecursiveLoop: 'Allow' };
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
  count({ VisibilityTimeout: 210, RedrivePolicy: { maxReceiveCount: 5 } }, 2);
  count({ FifoQueue: true }, 2);
  count({ DeduplicationScope: 'messageGroup', FifoThroughputLimit: 'perMessageGroupId' }, 1);
});

it('keeps data private, and keeps it when the stack goes', () => {
  const kept = { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' };
  template.hasResource('AWS::DynamoDB::Table', { ...kept, Properties: { BillingMode: 'PAY_PER_REQUEST' } });
  template.hasResource('AWS::S3::Bucket', { ...kept, Properties: { BucketEncryption: Match.anyValue() } });
  expect(Object.values(all('AWS::S3::Bucket')[0].PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
});

it('publishes the spiders with their code hashes', () => {
  template.hasOutput('DraglineSpiders1', { Value: Match.stringLikeRegexp('^shop=[0-9a-f]{64}$') });
});

const loaded = new Map<string, Record<string, string>>();
const bundlesIn = (folder: string) => loaded.get(folder) ?? loaded.set(folder, loadBundles(folder)).get(folder)!;

/** Each function's file, by the name of the handler that it exports once loaded. */
function loadBundles(folder: string) {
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

it('keeps the fetch bundle under 3.5 MB', () => {
  expect(readFileSync(bundlesIn(outdir).fetch!).length).toBeLessThan(3_500_000);
});

it('has no browser unless it is asked for', () => {
  expect(readFileSync(bundlesIn(outdir).fetch!, 'utf8')).not.toMatch(/playwright-core|ghostery|requestPaused/);
  expect(template.findOutputs('DraglineRenderQueueUrl')).toEqual({});
});

it('takes the functions’ size and number from the command line, and can leave the work to a fleet', () => {
  const { template: idle } = borrowing;
  idle.resourcePropertiesCountIs('AWS::Lambda::Function', { MemorySize: 256 }, 2);
  idle.hasResourceProperties('AWS::Lambda::EventSourceMapping', { ScalingConfig: { MaximumConcurrency: 50 } });
  idle.resourcePropertiesCountIs('AWS::Lambda::EventSourceMapping', { Enabled: false }, 2);
  idle.hasResourceProperties('AWS::Events::Rule', { State: 'DISABLED' });
});

it('lets the deployer choose the drivers', () => {
  expect(driversIn(bundlesIn(full.outdir).keeper!)).toEqual(['pg']);
});

it('adds the render and match functions within the same quotas', () => {
  const has = (properties: object) => full.template.hasResourceProperties('AWS::Lambda::Function', properties);
  has({ Handler: 'index.render', Architectures: ['x86_64'], MemorySize: 3008, RecursiveLoop: 'Allow' });
  has({ Handler: 'index.match', Architectures: ['x86_64'], MemorySize: 1769, Timeout: 900 });
  const sources = all('AWS::Lambda::EventSourceMapping', full.template);
  expect(sources.map((source) => JSON.stringify(source))).toContainEqual(
    expect.stringMatching(/Renders.*DraglineRender/),
  );
  expect(sources.map(({ ScalingConfig }) => ScalingConfig.MaximumConcurrency).sort((a, b) => a - b)).toEqual([2, 2, 2]);
  full.template.resourcePropertiesCountIs('AWS::SQS::Queue', { DeduplicationScope: 'messageGroup' }, 2);
  full.template.resourcePropertiesCountIs(
    'AWS::Events::Rule',
    { ScheduleExpression: 'rate(1 minute)', State: 'ENABLED' },
    2,
  );
  const onlyOnce = { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 };
  full.template.resourcePropertiesCountIs('AWS::Lambda::EventInvokeConfig', onlyOnce, 2);
  for (const one of [plain, full, shared]) one.template.hasOutput('DraglineConcurrency', { Value: '10' });
});

it('puts all that holds data under the key, which functions can use only through those services', () => {
  const arn = { 'Fn::GetAtt': [Match.stringLikeRegexp('^Key'), 'Arn'] };
  const count = (type: string, properties: object, times: number) =>
    full.template.resourcePropertiesCountIs(`AWS::${type}`, properties, times);
  const byDefault = { BucketKeyEnabled: true, ServerSideEncryptionByDefault: { KMSMasterKeyID: arn } };
  count('DynamoDB::Table', { SSESpecification: { KMSMasterKeyId: arn } }, 1);
  count('S3::Bucket', { BucketEncryption: { ServerSideEncryptionConfiguration: [byDefault] } }, 1);
  count('SQS::Queue', { KmsMasterKeyId: arn }, 5);
  count('Logs::LogGroup', { KmsKeyId: arn, RetentionInDays: 7 }, 6);
  count('SNS::Topic', { KmsMasterKeyId: arn }, 2);
  expect(JSON.stringify(all('AWS::KMS::Key', full.template))).toMatch(/"logs\.".*"cloudwatch\.amazonaws\.com"/);
  for (const caller of CALLERS) {
    const use = policyOf(caller).find(({ Action }) => Action.includes('kms:GenerateDataKey'));
    const through = ['dynamodb', 's3', 'sqs', 'logs'].map((service) => `${service}.us-east-1.amazonaws.com`);
    expect(use).toMatchObject({ Resource: 'Key', Condition: { StringEquals: { 'kms:ViaService': through } } });
  }
});

it('sends every request out by one address, and reaches S3 and DynamoDB past it', () => {
  const address = Match.stringLikeRegexp('^DraglineAddress');
  full.template.resourceCountIs('AWS::EC2::NatGateway', 1);
  full.template.hasResourceProperties('AWS::EC2::NatGateway', {
    AllocationId: { 'Fn::GetAtt': [address, 'AllocationId'] },
  });
  full.template.hasOutput('DraglineAddress', { Value: { Ref: address } });
  const endpoints = all('AWS::EC2::VPCEndpoint', full.template).map((one) => [
    one.VpcEndpointType,
    one.ServiceName['Fn::Join'][1].at(-1),
  ]);
  expect(endpoints).toEqual(
    expect.arrayContaining([
      ['Gateway', '.s3'],
      ['Gateway', '.dynamodb'],
    ]),
  );
  const subnet = { Ref: Match.stringLikeRegexp('Private') };
  full.template.resourcePropertiesCountIs('AWS::Lambda::Function', { VpcConfig: { SubnetIds: [subnet, subnet] } }, 5);
  expect(grantsOf('fetch', 'ec2:CreateNetworkInterface')).toEqual(['*']);
  const fromCode = { action: 'ec2:DeleteNetworkInterface', resource: '*' };
  expect(refused([fromCode], policyOf('fetch'))).toHaveLength(1);

  template.resourceCountIs('AWS::EC2::SecurityGroup', 0);
  borrowing.template.resourcePropertiesCountIs(
    'AWS::Lambda::Function',
    { VpcConfig: { SubnetIds: ['subnet-0123456789abcdef0'] } },
    2,
  );
});

it('hands the keeper its schedules and its retention', () => {
  const declared = JSON.parse(readFileSync(join(bundlesIn(full.outdir).keeper!, '../schedules.json'), 'utf8'));
  expect(declared).toMatchObject([
    {
      name: 'nightly',
      seeds: [{ url: 'https://example.com/' }],
      timetable: { timeZone: 'UTC' },
      sinks: [{ table: 'shop' }],
    },
    { name: 'news', seeds: [], definition: { name: 'news' }, overrides: { maxPages: 5 }, keep: 2 },
  ]);
  const Environment = { Variables: { DRAGLINE_CRAWL_RETENTION_DAYS: '90' } };
  full.template.hasResourceProperties('AWS::Lambda::Function', { Handler: 'index.keeper', Environment });
});

it("has the keeper load Amazon's authorities, for RDS", () => {
  const Environment = { Variables: { NODE_EXTRA_CA_CERTS: '/var/runtime/ca-cert.pem' } };
  full.template.hasResourceProperties('AWS::Lambda::Function', { Handler: 'index.keeper', Environment });
});

it('shares no name between two stacks, nor a folder of an existing bucket', () => {
  const namesIn = ({ template }: Synthesized) =>
    Object.values<any>(template.toJSON().Resources).flatMap(({ Properties = {} }) =>
      Object.entries(Properties)
        .filter(([key]) => /^(Queue|Table|Bucket|Role|ManagedPolicy|LogGroup|Topic|Alarm|Dashboard)?Name$/.test(key))
        .map(([, name]) => JSON.stringify(name)),
    );
  for (const one of [plain, full]) {
    expect(namesIn(one).length).toBeGreaterThan(2);
    for (const name of namesIn(one)) expect(name).toContain(one.stack.stackName);
  }
  borrowing.template.resourceCountIs('AWS::S3::Bucket', 0);
  borrowing.template.resourceCountIs('AWS::S3::BucketPolicy', 0);
  for (const caller of ['fetch', 'keeper', 'operator'] as const) {
    const reached = ['Get', 'Put', 'Delete'].flatMap((verb) => grantsOf(caller, `s3:${verb}Object`, borrowing));
    expect(new Set(reached.map((arn) => arn.split('/', 2).join('/')))).toEqual(new Set(['ours/Borrowing']));
  }
});

describe('policies', () => {
  const KEPT = 'images/* thumbnails/* snapshots/*';
  it.each([
    ['fetch', `crawls/* seeds/* cache/* packs/* ${KEPT}`, 'cache/*', ['Requests']],
    ['render', `crawls/* seeds/* cache/* packs/* ${KEPT}`, 'cache/*', ['Renders']],
    ['keeper', 'crawls/* seeds/*', 'crawls/* seeds/*', ['Timers']],
    ['match', `${KEPT} catalogue/segments/* crawls/*/coverage/* reports/*`, 'crawls/*/unmatched/* crawls/*/held/*', []],
    ['console', 'crawls/* seeds/* catalogue/* reports/* temporary/*', 'crawls/* seeds/* temporary/*', []],
    [
      'operator',
      `crawls/* seeds/* cache/* packs/* ${KEPT} catalogue/* reports/* temporary/*`,
      'crawls/* seeds/* cache/* temporary/*',
      ['Requests', 'Timers', 'Renders'],
    ],
  ] as const)('let %s write, delete and receive only what it must', (caller, writes, deletes, queues) => {
    const keys = (action: string) => grantsOf(caller, action).join(' ').replaceAll('Bucket/', '');
    expect(['PutObject', 'AbortMultipartUpload', 'DeleteObject'].map((name) => keys(`s3:${name}`))).toEqual([
      writes,
      writes,
      deletes,
    ]);
    expect(grantsOf(caller, 'sqs:ReceiveMessage')).toEqual(queues);
    expect(grantsOf(caller, 'sqs:SendMessage')).toEqual(['Requests', 'Timers', 'Renders']);
  });

  it('hold no wildcard action, and reach beyond the stack only to read the quota', () => {
    expect(all('AWS::IAM::Role').map((role) => role.ManagedPolicyArns)).toEqual([undefined, undefined]);
    const statements = (['fetch', 'keeper', 'operator'] as const).flatMap((caller) => policyOf(caller, plain));
    expect(statements.flatMap(({ Action }) => Action).filter((action) => action.includes('*'))).toEqual([]);
    expect(statements.filter(({ Resource }) => Resource === '*').map(({ Action }) => Action)).toEqual([
      'lambda:GetAccountSettings',
    ]);
  });

  it('open the stack’s secrets and those that it was given, but not to the match function', () => {
    expect(grantsOf('fetch', 'ssm:GetParameter')).toEqual([
      'parameter/Full/secrets/*',
      'parameter/Full/secret-links/*',
      'parameter/a/token',
    ]);
    expect(grantsOf('keeper', 'secretsmanager:GetSecretValue')).toEqual([
      'secret:Full/secrets/*',
      'secret:login-??????',
      'secret:db-AbCdEf',
    ]);
    expect(grantsOf('keeper', 'kms:Decrypt')).toContain(KEY_ARN.split(':').at(-1));
    expect(JSON.stringify(policyOf('match'))).not.toMatch(/ssm|secretsmanager|events:/);
  });
});

describe('the console', () => {
  const consoleIn = ({ template }: Synthesized) =>
    all('AWS::Lambda::Function', template).find(({ Handler }) => Handler === 'index.console');

  it('has a throttled address, and is absent unless it is asked for', () => {
    shared.template.hasOutput('DraglineConsole', { Value: { 'Fn::GetAtt': [Match.anyValue(), 'ApiEndpoint'] } });
    const DefaultRouteSettings = { ThrottlingRateLimit: 25, ThrottlingBurstLimit: 50 };
    shared.template.hasResourceProperties('AWS::ApiGatewayV2::Stage', { StageName: '$default', DefaultRouteSettings });
    expect(JSON.stringify(template.toJSON())).not.toMatch(/ApiGateway|Cognito|CONSOLE/);
  });

  it('brings the match function, and both fit the smallest account', () => {
    expect(withImplied({ spidersFolder: '', console: true }).pictures).toEqual({ memoryMb: 512 });
    expect(withImplied({ spidersFolder: '', console: true, pictures: false }).pictures).toBe(false);
    expect(consoleIn(shared).MemorySize).toBe(512);
  });

  it('has a user pool that nobody can join, and in which nobody can change their address', () => {
    shared.template.hasResourceProperties('AWS::Cognito::UserPool', {
      AdminCreateUserConfig: { AllowAdminCreateUserOnly: true },
      Schema: [{ Name: 'email', Mutable: false, Required: true }],
      UsernameConfiguration: { CaseSensitive: false },
    });
    shared.template.hasResourceProperties('AWS::Cognito::UserPoolClient', {
      AllowedOAuthFlows: ['code'],
      AllowedOAuthScopes: ['openid', 'email'],
      SupportedIdentityProviders: ['COGNITO'],
    });
    full.template.resourceCountIs('AWS::Cognito::UserPool', 0);
  });

  it('reads only the secrets that are allowed for it, and its client’s', () => {
    const names = ['db', 'slack', 'console-client-secret'];
    expect(grantsOf('console', 'ssm:GetParameter')).toEqual(
      names.flatMap((name) => [`parameter/Full/secrets/${name}`, `parameter/Full/secret-links/${name}`]),
    );
    expect(grantsOf('console', 'secretsmanager:GetSecretValue')).toEqual([
      ...names.map((name) => `secret:Full/secrets/${name}-??????`),
      'secret:db-AbCdEf',
    ]);
    expect(JSON.stringify(policyOf('console', shared))).not.toMatch(/ssm|secretsmanager/);
    expect(JSON.parse(consoleIn(full).Environment.Variables.DRAGLINE_CONSOLE_REACH)).toEqual({
      privateRanges: ['10.1.0.0/16'],
      secrets: { db: ['db.example', 'b.example'], slack: ['hooks.slack.com'] },
    });
  });

  it('has its pages and the project’s data spiders beside a bundle with no editor, compiler or command', () => {
    const file = bundlesIn(full.outdir).console!;
    const { sources } = JSON.parse(readFileSync(`${file}.map`, 'utf8'));
    expect(sources.filter((path: string) => /editor\/(?!index)|\/esbuild\/|apps\/cli\//.test(path))).toEqual([]);
    expect(readdirSync(join(file, '../web/assets'))).toHaveLength(3);
    const { definitions } = JSON.parse(readFileSync(join(file, '../project.json'), 'utf8'));
    expect(definitions).toMatchObject([{ name: 'news' }]);
  });
});

describe('checkers', () => {
  const findingsIn = ({ stack }: Synthesized) =>
    new AwsSolutionsChecks()
      .validateScope(stack)
      .violations.flatMap(({ ruleName, violatingResources }) =>
        violatingResources.map((one) => `${ruleName} ${one.constructPath}`),
      );

  it('cdk-nag’s AWS Solutions rules find nothing that has no reason', () => {
    expect([plain, full, borrowing, shared].flatMap(findingsIn)).toEqual([]);
  });

  it('cdk-nag still reports a wildcard that someone adds, and grantOperate gives the operators’ policy', () => {
    const widened = synth({}, { drivers: [] }, (crawler) => {
      crawler.fetch.addToRolePolicy(
        new PolicyStatement({ actions: ['sqs:*'], resources: ['arn:aws:sqs:us-east-1:123456789012:q'] }),
      );
      crawler.grantOperate(new Role(crawler.node.scope!, 'Person', { assumedBy: new AccountRootPrincipal() }));
    });
    expect(findingsIn(widened)).toContainEqual(
      expect.stringMatching(/^AwsSolutions-IAM5\[Action::sqs:\*\] .*FetchRole/),
    );
    const { PolicyDocument } = all('AWS::IAM::ManagedPolicy', widened.template)[0];
    widened.template.hasResourceProperties('AWS::IAM::Policy', {
      PolicyDocument,
      Roles: [{ Ref: Match.stringLikeRegexp('^Person') }],
    });
  });

  it.skipIf(!existsSync(CFN_LINT))(
    'cfn-lint finds a fault only in a template that was given one',
    { timeout: 300_000 },
    () => {
      const faulty = JSON.stringify(template.toJSON()).replaceAll(
        '"VisibilityTimeout":210',
        '"VisibilityTimeout":50000',
      );
      writeFileSync(join(scratch, 'faulty.json'), faulty);
      const files = [plain, full, borrowing, shared].map(({ outdir, stack }) => join(outdir, stack.templateFile));
      const { stdout, stderr } = spawnSync(CFN_LINT, ['--format', 'json', '--', 'faulty.json', ...files], {
        cwd: scratch,
        encoding: 'utf8',
      });
      expect(stderr).toBe('');
      const findings = JSON.parse(stdout) as any[];
      const told = (isFaulty: boolean) =>
        findings
          .filter(({ Filename }) => (Filename === 'faulty.json') === isFaulty)
          .map(({ Rule, Message }) => `${Rule.Id} ${Message}`);
      expect(told(false)).toEqual([]);
      expect(told(true)).toContainEqual(expect.stringContaining('50000'));
    },
  );
});
