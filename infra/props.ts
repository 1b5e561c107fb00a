import type { IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Architecture } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IParameter } from 'aws-cdk-lib/aws-ssm';
import { MB_FOR_A_CORE } from '../src/backend/prices.ts';
import { checkReach } from '../src/http/network/reach.ts';
import type { Settings } from '../src/spider/settings/index.ts';

export interface DraglineProps {
  /** Every file under it whose default export is a spider is deployed. */
  spidersFolder: string;
  /** For the fetch and keeper functions, from 128 to 10,240. The default is 512. */
  memoryMb?: number;
  /** No function gets more, whatever the other options say. For an account that allows only so much. */
  maxMemoryMb?: number;
  /** The default is arm64. */
  architecture?: Architecture;
  /** Fetch functions at once, from 2 to 1,000. The default is 6, less what `pictures`, `render` and `console` need. */
  maxConcurrency?: number;
  /** If false, neither queue nor schedule starts a function, and `dragline work` must do the work. */
  eventSources?: boolean;
  /** The database drivers for the keeper, of pg, mysql2, mongodb and ioredis. The default is those installed. */
  drivers?: readonly string[];
  /**
   * Adds the match function, by default with 1,769 MB, and sharp (about 20 MB, which npm fetches if need be) for
   * thumbnails and hashes. `local` adds this machine's copy, for an emulator. The default is false.
   */
  pictures?: boolean | 'local' | { memoryMb?: number };
  /**
   * Adds the render function and its queue, for crawls that use a browser. It needs @sparticuz/chromium, and runs
   * on x86_64, by default with 3,008 MB and two at once. The default is false.
   */
  render?: boolean | { memoryMb?: number; maxConcurrency?: number };
  /** Serves the console at an address of its own, to people who sign in. It turns `pictures` on, unless that is false. */
  console?: boolean | ConsoleProps;
  /** How long the functions' logs are kept: one of CloudWatch's periods. The default is 30. */
  logRetentionDays?: number;
  /** The keeper deletes a crawl this long after its end, as `dragline delete` would. The default is never. */
  crawlRetentionDays?: number;
  /** An existing bucket, in place of a new one. The stack changes none of its settings. */
  bucket?: IBucket;
  /** The folder of `bucket` that the stack keeps to. The default is the stack's name. */
  bucketPrefix?: string;
  /** Encrypts all that the stack makes to hold data, and opens secrets that are under it. */
  encryptionKey?: IKey;
  /** Runs the functions in a new VPC, from which every request leaves by one address. It adds a NAT gateway. */
  fixedAddress?: boolean;
  /** Runs the functions in this VPC. */
  vpc?: IVpc;
  /** Subnets of `vpc` that have a way out. The default is its private ones with egress. */
  vpcSubnets?: SubnetSelection;
  /** Existing secrets, by the name that `secret('name')` and `{secret:name}` use. */
  secrets?: Record<string, SecretSource>;
  /** By name. Each deployment adds, changes and removes them. */
  schedules?: Record<string, ScheduleProps>;
  /** Where the alarms go. The default is a new topic. */
  alarmTopic?: ITopic;
  /** Subscribed to the alarms' topic. */
  alarmEmail?: string;
}

export interface ConsoleProps {
  /** The e-mail address of a person who is made an operator, and invited. Leaving it out later removes nobody. */
  operator?: string;
  /**
   * A company's own OpenID Connect issuer, in place of a new Cognito user pool. If its client has a secret, store
   * that as the stack's secret `console-client-secret`.
   */
  issuer?: string;
  /** What `issuer` knows the console by. */
  clientId?: string;
  /** Takes an address for verified if `issuer` says nothing either way. Only if nobody can choose their own there. */
  trustEmails?: boolean;
  /** Private addresses that the console's crawls and messages may reach, as in `10.1.0.0/16`. The default is none. */
  privateRanges?: string[];
  /** The secrets that they may use, each with the hosts that it may be sent to. The default is none. */
  secrets?: Record<string, string[]>;
  /** From 512 to 10,240. The default is 512. */
  memoryMb?: number;
}

/** With `field`, the secret is a JSON object, as those of RDS are. */
export type SecretSource = ISecret | IParameter | { secret: ISecret; field: string };

/** What `dragline schedule add` takes. */
export interface ScheduleProps {
  /** The name of a built-in spider, or of one in `spidersFolder`. */
  spider: string;
  /** An interval such as `6h`, from a minute to a year. Give this or `cron`. */
  every?: string;
  /** Minute, hour, day, month and weekday, as in `30 2 * * mon-fri`. */
  cron?: string;
  /** For `cron`. The default is UTC. */
  timeZone?: string;
  /** Seeds, in place of the spider's own. */
  seeds?: readonly string[];
  /** A file of seeds, which is read when you deploy. */
  seedFile?: string;
  args?: Record<string, string>;
  settings?: Partial<Settings>;
  /** The URLs of databases for each run's items. A password must be a `{secret:NAME}`. */
  databases?: readonly string[];
  /** Whom to tell of each run: e-mail addresses and webhooks' URLs. Keep a URL's token in a `{secret:NAME}`. */
  notify?: readonly string[];
  /** Deletes all but this many runs that have ended. */
  keep?: number;
}

/** The most that some new accounts allow. */
export const USUAL_MEMORY_MB = 512;
/** Only the decoder has other threads, so more than a whole core's worth would cost more and be little faster. */
export const MATCH_MEMORY_MB = MB_FOR_A_CORE;

export function consoleOf({ console }: DraglineProps): ConsoleProps | undefined {
  return console === true ? {} : console || undefined;
}

/** As JSON, which is how the functions are given it. */
export function reachOf({ privateRanges, secrets }: ConsoleProps): string {
  return JSON.stringify(checkReach({ privateRanges, secrets }));
}

/** The console is there to review finds, so it brings the match function, at a size that every account allows. */
export function withImplied(props: DraglineProps): DraglineProps {
  return props.console ? { ...props, pictures: props.pictures ?? { memoryMb: USUAL_MEMORY_MB } } : props;
}
