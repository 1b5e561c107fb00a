import { join } from 'node:path';
import { Duration, RemovalPolicy, Size, Stack, Validations, type CfnResource } from 'aws-cdk-lib';
import { Policy, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { RESOURCE_NAMES, TRUST_EMAILS_VARIABLE, type AwsResources } from '../src/backend/aws/resources.ts';
import { REACH_VARIABLE } from '../src/http/network/reach.ts';
import { backendUse, WHY_WILDCARDS } from './access.ts';
import type { FunctionName } from './bundle.ts';
import { letLogsUse } from './encryption.ts';
import { letJoinVpc, networkFor } from './network.ts';
import { consoleOf, MATCH_MEMORY_MB, reachOf, USUAL_MEMORY_MB, type DraglineProps } from './props.ts';
import { BATCH_TIMEOUT } from './queues.ts';
import type { Storage } from './storage.ts';

export type Functions = Record<'fetch' | 'keeper', lambda.Function> &
  Record<'match' | 'render' | 'console', lambda.Function | undefined>;

/** The most that a new account may allow. */
const RENDER_MEMORY_MB = 3008;
/** Large downloads wait on disk until their hash is known, and the browser is unpacked there. */
const DOWNLOAD_SPACE = Size.gibibytes(2);

/** `codeFolder` has a folder for each function. */
export function addFunctions(scope: Construct, codeFolder: string, storage: Storage, props: DraglineProps): Functions {
  const { encryptionKey, pictures, render, crawlRetentionDays } = props;
  const network = networkFor(scope, props);
  if (encryptionKey) letLogsUse(Stack.of(scope), encryptionKey);

  function add(name: FunctionName, own: Partial<lambda.FunctionProps>): lambda.Function {
    const id = name[0]!.toUpperCase() + name.slice(1);
    const logGroup = addLogGroup(scope, `${id}Logs`, props);
    // The default role could write to every log group in the account.
    const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    logGroup.grantWrite(role);
    // In a policy of its own, so that the reason covers no wildcard that someone else grants the function.
    const backend = new Policy(role, 'Backend', { roles: [role], statements: backendUse(name, storage, props) });
    Validations.of(backend).acknowledge({ id: 'AwsSolutions-IAM5', reason: WHY_WILDCARDS });
    if (network) letJoinVpc(role);

    const handler = new lambda.Function(scope, id, {
      code: lambda.Code.fromAsset(join(codeFolder, name)),
      handler: `index.${name}`,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: props.architecture ?? lambda.Architecture.ARM_64,
      timeout: BATCH_TIMEOUT,
      // A crawl feeds its own queue, and Lambda would cut that loop after about 16 rounds.
      recursiveLoop: lambda.RecursiveLoop.ALLOW,
      logGroup,
      role,
      ...network,
      ...own,
      memorySize: Math.min(own.memorySize ?? props.memoryMb ?? USUAL_MEMORY_MB, props.maxMemoryMb ?? Infinity),
      environment: {
        ...environmentOf(storage.resources),
        DRAGLINE_FUNCTION_TIMEOUT_MS: String(BATCH_TIMEOUT.toMilliseconds()),
        NODE_OPTIONS: '--enable-source-maps',
        ...own.environment,
      },
    });
    explainToCheckers(handler);
    return handler;
  }

  const site = consoleOf(props);
  const reach = site && { [REACH_VARIABLE]: reachOf(site) };
  const memoryOf = (option: DraglineProps['pictures'], usual: number): number =>
    (typeof option === 'object' ? option.memoryMb : undefined) ?? usual;
  return {
    fetch: add('fetch', { ephemeralStorageSize: DOWNLOAD_SPACE }),
    keeper: add('keeper', {
      environment: {
        // Lambda keeps Amazon's authorities up to date, those of RDS among them, but loads them only if told to.
        NODE_EXTRA_CA_CERTS: '/var/runtime/ca-cert.pem',
        ...(pictures && { DRAGLINE_HAS_MATCH_FUNCTION: 'true' }),
        ...(crawlRetentionDays && { DRAGLINE_CRAWL_RETENTION_DAYS: String(crawlRetentionDays) }),
        ...reach,
      },
    }),
    // It holds the catalogue in memory, and needs time to gather a large crawl's finds.
    match: pictures
      ? add('match', { memorySize: memoryOf(pictures, MATCH_MEMORY_MB), timeout: Duration.minutes(15) })
      : undefined,
    render: render
      ? add('render', {
          memorySize: memoryOf(render, RENDER_MEMORY_MB),
          // @sparticuz/chromium ships for x86_64 alone.
          architecture: lambda.Architecture.X86_64,
          ephemeralStorageSize: DOWNLOAD_SPACE,
        })
      : undefined,
    // The gateway gives a call 30 s. The rest of the time is for long work.
    console: site
      ? add('console', {
          memorySize: site.memoryMb ?? USUAL_MEMORY_MB,
          timeout: Duration.minutes(15),
          ephemeralStorageSize: DOWNLOAD_SPACE,
          environment: {
            ...(pictures && { DRAGLINE_HAS_MATCH_FUNCTION: 'true' }),
            ...reach,
            ...(site.trustEmails && { [TRUST_EMAILS_VARIABLE]: 'true' }),
            // Reading the map would add to each cold start, which here a person waits for.
            NODE_OPTIONS: '',
          },
        })
      : undefined,
  };
}

export function addLogGroup(scope: Construct, id: string, props: DraglineProps): LogGroup {
  const { logRetentionDays: retention = 30, encryptionKey } = props;
  return new LogGroup(scope, id, { retention, encryptionKey, removalPolicy: RemovalPolicy.DESTROY });
}

function explainToCheckers(handler: lambda.Function): void {
  Validations.of(handler).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'Node.js 24 is supported, and is the newest release that Dragline is tested on.',
  });
  // The CDK makes a function wait for its role's policies, and names the role once more among them.
  (handler.node.defaultChild as CfnResource).addMetadata('cfn-lint', { config: { ignore_checks: ['W3005'] } });
}

function environmentOf(resources: AwsResources): Record<string, string> {
  return Object.fromEntries(
    Object.entries(RESOURCE_NAMES).flatMap(([name, { variable }]) => {
      const value = resources[name as keyof AwsResources];
      return value ? [[variable, value]] : [];
    }),
  );
}
