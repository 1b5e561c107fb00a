import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Duration, RemovalPolicy, Size } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { RESOURCE_NAMES, type AwsResources } from '../src/backend/aws/resources.ts';
import { withBundle, type FunctionName } from './bundle.ts';
import { MATCH_SIZE, scheduleMatching } from './match.ts';
import { publishOutputs } from './outputs.ts';
import { addSharp } from './sharp.ts';
import { Storage } from './storage.ts';

export interface DraglineProps {
  /** Every file under it whose default export is a spider is deployed. */
  spidersFolder: string;
  /** For the fetch and keeper functions. The default is 1,024. */
  memoryMb?: number;
  /** The default is arm64. */
  architecture?: lambda.Architecture;
  /** How many fetch functions run at once, from 2 to 1,000. The default is 6. */
  maxConcurrency?: number;
  /** If false, neither queue nor schedule starts a function, and `dragline work` must do the work. */
  eventSources?: boolean;
  /** The database drivers for the keeper, of pg, mysql2, mongodb and ioredis. The default is those installed. */
  drivers?: readonly string[];
  /**
   * Adds the match function, and sharp (about 20 MB, which npm fetches if need be) for thumbnails and hashes.
   * `local` adds this machine's copy, for an emulator. The default is false.
   */
  pictures?: boolean | 'local';
}

const TIMEOUT = Duration.seconds(120);
/** AWS advises six times the timeout, against throttling. But a crash freezes its hosts for this long. */
const VISIBILITY_TIMEOUT = TIMEOUT.plus(Duration.seconds(30));
/** With the scheduled rounds these stay within 10, which is all the concurrency that a new account may have. */
const DEFAULT_FETCH_CONCURRENCY = 6;
const TIMER_CONCURRENCY = 2;
/** Large downloads wait on disk until their hash is known. */
const DOWNLOAD_SPACE = Size.gibibytes(2);

/** A whole crawler. A stack holds at most one, since the command line finds it by the stack's name. */
export class Dragline extends Construct {
  readonly storage: Storage;
  readonly fetch: lambda.Function;
  readonly keeper: lambda.Function;
  /** Only with `pictures`. */
  readonly match: lambda.Function | undefined;

  constructor(scope: Construct, id: string, props: DraglineProps) {
    super(scope, id);
    const { eventSources: enabled = true, maxConcurrency = DEFAULT_FETCH_CONCURRENCY } = props;
    const cpu = props.architecture?.name === lambda.Architecture.X86_64.name ? 'x64' : 'arm64';
    const sharpTarget = props.pictures === true ? cpu : props.pictures;
    this.storage = new Storage(this, 'Storage', { visibilityTimeout: VISIBILITY_TIMEOUT });
    const { fetch, keeper, match, spiders } = withBundle(props, (folder, spiders) => {
      if (sharpTarget) {
        addSharp(join(folder, 'fetch'), sharpTarget);
        cpSync(join(folder, 'fetch/node_modules'), join(folder, 'match/node_modules'), { recursive: true });
      }
      const code = (name: FunctionName): lambda.Code => lambda.Code.fromAsset(join(folder, name));
      return {
        fetch: this.#addFunction('Fetch', code('fetch'), props),
        keeper: this.#addFunction('Keeper', code('keeper'), props),
        match: sharpTarget ? this.#addFunction('Match', code('match'), props) : undefined,
        spiders,
      };
    });
    this.fetch = fetch;
    this.keeper = keeper;
    this.match = match;
    if (match) scheduleMatching(this, match, this.storage, enabled);

    this.fetch.addEventSource(new SqsEventSource(this.storage.queue, { batchSize: 10, maxConcurrency, enabled }));
    this.keeper.addEventSource(
      new SqsEventSource(this.storage.timerQueue, { batchSize: 10, maxConcurrency: TIMER_CONCURRENCY, enabled }),
    );
    new Rule(this, 'EveryMinute', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(this.keeper)],
      enabled,
    });

    publishOutputs(this, {
      resources: this.storage.resources,
      spiders,
      eventSources: enabled,
      pictures: Boolean(sharpTarget),
    });
  }

  #addFunction(id: 'Fetch' | 'Keeper' | 'Match', code: lambda.Code, props: DraglineProps): lambda.Function {
    const logGroup = new LogGroup(this, `${id}Logs`, {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    // The default role could write to every log group in the account.
    const role = new Role(this, `${id}Role`, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    logGroup.grantWrite(role);
    this.storage.grantUse(role);

    return new lambda.Function(this, id, {
      code,
      handler: `index.${id.toLowerCase()}`,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: props.architecture ?? lambda.Architecture.ARM_64,
      memorySize: props.memoryMb ?? 1024,
      timeout: TIMEOUT,
      ephemeralStorageSize: id === 'Fetch' ? DOWNLOAD_SPACE : undefined,
      // A crawl feeds its own queue, and Lambda would cut that loop after about 16 rounds.
      recursiveLoop: lambda.RecursiveLoop.ALLOW,
      environment: {
        ...environmentOf(this.storage.resources),
        DRAGLINE_FUNCTION_TIMEOUT_MS: String(TIMEOUT.toMilliseconds()),
        NODE_OPTIONS: '--enable-source-maps',
      },
      logGroup,
      role,
      ...(id === 'Match' && MATCH_SIZE),
    });
  }
}

function environmentOf(resources: AwsResources): Record<string, string> {
  return Object.fromEntries(
    Object.entries(RESOURCE_NAMES).map(([name, { variable }]) => [variable, resources[name as keyof AwsResources]]),
  );
}
