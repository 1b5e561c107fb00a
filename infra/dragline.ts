import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Duration, RemovalPolicy, Size } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { RESOURCE_NAMES, type AwsResources } from '../src/backend/aws/resources.ts';
import { withBundle, type FunctionName } from './bundle.ts';
import { MATCH_SIZE, scheduleMatching } from './match.ts';
import { publishOutputs } from './outputs.ts';
import { addBrowser, findChromiumPackage, RENDER_SIZE } from './render.ts';
import { addSharp } from './sharp.ts';
import { Storage } from './storage.ts';

export interface DraglineProps {
  /** Every file under it whose default export is a spider is deployed. */
  spidersFolder: string;
  /** For the fetch and keeper functions. The default is 1,024. */
  memoryMb?: number;
  /** The default is arm64. */
  architecture?: lambda.Architecture;
  /** How many fetch functions run at once, from 2 to 1,000. The default is 6, or 4 with `render`. */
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
  /**
   * Adds the render function and its queue, for crawls that use a browser. It needs @sparticuz/chromium, and runs
   * on x86_64, by default with 3,008 MB and two at once. The default is false.
   */
  render?: boolean | { memoryMb?: number; maxConcurrency?: number };
}

const TIMEOUT = Duration.seconds(120);
/** AWS advises six times the timeout, against throttling. But a crash freezes its hosts for this long. */
const VISIBILITY_TIMEOUT = TIMEOUT.plus(Duration.seconds(30));
/** With the scheduled rounds these stay within 10, which is all the concurrency that a new account may have. */
const DEFAULT_FETCH_CONCURRENCY = 6;
const DEFAULT_RENDER_CONCURRENCY = 2;
const TIMER_CONCURRENCY = 2;
/** Large downloads wait on disk until their hash is known, and the browser is unpacked there. */
const DOWNLOAD_SPACE = Size.gibibytes(2);

/** A whole crawler. A stack holds at most one, since the command line finds it by the stack's name. */
export class Dragline extends Construct {
  readonly storage: Storage;
  readonly fetch: lambda.Function;
  readonly keeper: lambda.Function;
  /** Only with `pictures`. */
  readonly match: lambda.Function | undefined;
  /** Only with `render`. */
  readonly render: lambda.Function | undefined;

  constructor(scope: Construct, id: string, props: DraglineProps) {
    super(scope, id);
    const rendering = props.render === true ? {} : props.render || undefined;
    const usualConcurrency = DEFAULT_FETCH_CONCURRENCY - (rendering ? DEFAULT_RENDER_CONCURRENCY : 0);
    const { eventSources: enabled = true, maxConcurrency = usualConcurrency } = props;
    if (rendering) findChromiumPackage();
    const cpu = props.architecture?.name === lambda.Architecture.X86_64.name ? 'x64' : 'arm64';
    const sharpTarget = props.pictures === true ? cpu : props.pictures;
    this.storage = new Storage(this, 'Storage', { visibilityTimeout: VISIBILITY_TIMEOUT, render: Boolean(rendering) });
    const { fetch, keeper, match, render, spiders } = withBundle(props, (folder, spiders) => {
      if (sharpTarget) {
        addSharp(join(folder, 'fetch'), sharpTarget);
        cpSync(join(folder, 'fetch/node_modules'), join(folder, 'match/node_modules'), { recursive: true });
      }
      if (rendering) addBrowser(join(folder, 'render'));
      // It makes all the requests of a crawl that renders, pictures included.
      if (rendering && sharpTarget) addSharp(join(folder, 'render'), sharpTarget === 'local' ? 'local' : 'x64');
      const renderSize = { ...RENDER_SIZE, memorySize: rendering?.memoryMb ?? RENDER_SIZE.memorySize };
      const code = (name: FunctionName): lambda.Code => lambda.Code.fromAsset(join(folder, name));
      return {
        fetch: this.#addFunction('Fetch', code('fetch'), props),
        keeper: this.#addFunction('Keeper', code('keeper'), props),
        match: sharpTarget ? this.#addFunction('Match', code('match'), props, MATCH_SIZE) : undefined,
        render: rendering && this.#addFunction('Render', code('render'), props, renderSize),
        spiders,
      };
    });
    this.fetch = fetch;
    this.keeper = keeper;
    this.match = match;
    this.render = render;
    // It removes the old runs of a schedule.
    const oldRuns = this.storage.bucket.arnForObjects('crawls/*');
    keeper.addToRolePolicy(new PolicyStatement({ actions: ['s3:DeleteObject'], resources: [oldRuns] }));
    // The HTTP cache replaces its entries.
    const cached = this.storage.bucket.arnForObjects('cache/*');
    for (const worker of [fetch, render]) {
      worker?.addToRolePolicy(new PolicyStatement({ actions: ['s3:DeleteObject'], resources: [cached] }));
    }
    if (match) scheduleMatching(this, match, this.storage, enabled);

    this.fetch.addEventSource(new SqsEventSource(this.storage.queue, { batchSize: 10, maxConcurrency, enabled }));
    const renderLimit = rendering?.maxConcurrency ?? DEFAULT_RENDER_CONCURRENCY;
    render?.addEventSource(
      new SqsEventSource(this.storage.renderQueue!, { batchSize: 10, maxConcurrency: renderLimit, enabled }),
    );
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

  #addFunction(
    id: 'Fetch' | 'Keeper' | 'Match' | 'Render',
    code: lambda.Code,
    props: DraglineProps,
    size: Partial<lambda.FunctionProps> = {},
  ): lambda.Function {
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
      ephemeralStorageSize: id === 'Fetch' || id === 'Render' ? DOWNLOAD_SPACE : undefined,
      // A crawl feeds its own queue, and Lambda would cut that loop after about 16 rounds.
      recursiveLoop: lambda.RecursiveLoop.ALLOW,
      environment: {
        ...environmentOf(this.storage.resources),
        DRAGLINE_FUNCTION_TIMEOUT_MS: String(TIMEOUT.toMilliseconds()),
        NODE_OPTIONS: '--enable-source-maps',
      },
      logGroup,
      role,
      ...size,
    });
  }
}

function environmentOf(resources: AwsResources): Record<string, string> {
  return Object.fromEntries(
    Object.entries(RESOURCE_NAMES).flatMap(([name, { variable }]) => {
      const value = resources[name as keyof AwsResources];
      return value ? [[variable, value]] : [];
    }),
  );
}
