import { Stack, type App } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { checkStackName, DEFAULT_STACK } from '../src/backend/aws/resources.ts';
import { readTypedReach } from '../src/http/network/reach.ts';
import { DraglineError, UsageError } from '../src/util/errors.ts';
import { Dragline } from './dragline.ts';
import type { ConsoleProps, DraglineProps } from './props.ts';

/**
 * Adds a stack that holds one Dragline. A flag such as `-c pictures=true` wins over `options`.
 * As a function, they are given the stack, in which to make or import a bucket, a key or a secret.
 */
export function addDraglineStack(
  app: App,
  options: Partial<DraglineProps> | ((stack: Stack) => Partial<DraglineProps>) = {},
): Dragline {
  /** `npx cdk deploy -c name=value` gives text, and cdk.json may give any JSON. */
  const context = (name: string): string | undefined =>
    (app.node.tryGetContext(name) as string | boolean | undefined)?.toString();

  function isOn(name: string): boolean | undefined {
    const value = context(name);
    if (value === undefined) return undefined;
    if (/^(true|on|yes|1)$/i.test(value)) return true;
    if (/^(false|off|no|0)$/i.test(value)) return false;
    throw new UsageError(`${name} is ${JSON.stringify(value)}. Write -c ${name}=true or -c ${name}=false.`);
  }
  const isOnOrLocal = (name: string): boolean | 'local' | undefined =>
    context(name) === 'local' ? 'local' : isOn(name);

  /** The construct checks the number, and so refuses NaN. */
  function wholeNumber(name: string): number | undefined {
    const value = context(name);
    return value === undefined ? undefined : /^\d+$/.test(value) ? Number(value) : NaN;
  }

  function imported<Resource>(name: string, form: RegExp, example: string, make: (value: string) => Resource) {
    const value = context(name);
    if (value === undefined) return undefined;
    if (form.test(value)) return make(value);
    throw new UsageError(`${name} is ${JSON.stringify(value)}. Write it as in -c ${name}=${example}`);
  }

  const list = (name: string): string[] | undefined =>
    context(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);

  function picturesOption(inCode: DraglineProps['pictures']): DraglineProps['pictures'] {
    const [flag, memoryMb] = [isOnOrLocal('pictures'), wholeNumber('matchMemoryMb')];
    if (memoryMb === undefined || flag === false) return flag ?? inCode;
    if (flag === 'local') throw new UsageError('matchMemoryMb cannot go with pictures=local. Use maxMemoryMb.');
    return { memoryMb };
  }

  function consoleOption(inCode: DraglineProps['console']): DraglineProps['console'] {
    // As in `slack=hooks.slack.com,api=a.example,b.example`.
    const secrets = context('consoleSecrets');
    const flags = Object.entries({
      operator: context('consoleOperator'),
      issuer: context('consoleIssuer'),
      clientId: context('consoleClientId'),
      trustEmails: isOn('consoleTrustEmails'),
      privateRanges: list('consolePrivateRanges'),
      secrets:
        secrets === undefined ? undefined : readTypedReach([], secrets.split(/;|,(?=[^,;]*=)/).filter(Boolean)).secrets,
      memoryMb: wholeNumber('consoleMemoryMb'),
      // The construct refuses it, and says where it belongs.
      clientSecret: context('consoleClientSecret'),
    } satisfies Record<keyof ConsoleProps | 'clientSecret', unknown>).filter(([, value]) => value !== undefined);
    const flag = isOn('console');
    if (flag === false) return false;
    if (!flag && flags.length === 0) return inCode;
    if (!flag && !inCode) throw new UsageError('The options of the console need a console. Add -c console=true.');
    return { ...(typeof inCode === 'object' && inCode), ...Object.fromEntries(flags) };
  }

  try {
    const name = checkStackName(context('stack') ?? (process.env.DRAGLINE_STACK || DEFAULT_STACK));
    const stack = new Stack(app, name, { description: 'Dragline, a serverless web crawler' });
    const props = typeof options === 'function' ? options(stack) : options;
    const bucket = imported('bucket', /^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/, 'my-bucket', (bucketName) =>
      Bucket.fromBucketName(stack, 'NamedBucket', bucketName),
    );
    const key = imported(
      'encryptionKey',
      /^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/,
      'arn:aws:kms:REGION:ACCOUNT:key/ID',
      (arn) => Key.fromKeyArn(stack, 'NamedKey', arn),
    );
    const topic = imported(
      'alarmTopic',
      /^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/,
      'arn:aws:sns:REGION:ACCOUNT:NAME',
      (arn) => Topic.fromTopicArn(stack, 'NamedTopic', arn),
    );
    return new Dragline(stack, 'Dragline', {
      ...props,
      spidersFolder: context('spiders') ?? props.spidersFolder ?? 'spiders',
      memoryMb: wholeNumber('memoryMb') ?? props.memoryMb,
      maxMemoryMb: wholeNumber('maxMemoryMb') ?? props.maxMemoryMb,
      maxConcurrency: wholeNumber('maxConcurrency') ?? props.maxConcurrency,
      eventSources: isOn('eventSources') ?? props.eventSources,
      pictures: picturesOption(props.pictures),
      render: isOn('render') ?? props.render,
      console: consoleOption(props.console),
      logRetentionDays: wholeNumber('logRetentionDays') ?? props.logRetentionDays,
      crawlRetentionDays: wholeNumber('crawlRetentionDays') ?? props.crawlRetentionDays,
      bucket: bucket ?? props.bucket,
      bucketPrefix: context('bucketPrefix') ?? props.bucketPrefix,
      encryptionKey: key ?? props.encryptionKey,
      fixedAddress: isOn('fixedAddress') ?? props.fixedAddress,
      alarmTopic: topic ?? props.alarmTopic,
      alarmEmail: context('alarmEmail') ?? props.alarmEmail,
      drivers: list('drivers') ?? props.drivers,
    });
  } catch (error) {
    if (!(error instanceof DraglineError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
