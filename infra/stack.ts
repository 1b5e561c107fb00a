import { Stack, type App } from 'aws-cdk-lib';
import { checkStackName, DEFAULT_STACK } from '../src/backend/aws/resources.ts';
import { DraglineError, UsageError } from '../src/errors.ts';
import { Dragline, type DraglineProps } from './dragline.ts';

/** Adds a stack that holds one Dragline. A flag such as `-c pictures=true` wins over `props`. */
export function addDraglineStack(app: App, props: Partial<DraglineProps> = {}): Dragline {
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

  function wholeNumber(name: string, least: number, most: number): number | undefined {
    const value = context(name);
    if (value === undefined) return undefined;
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new UsageError(`${name} is ${JSON.stringify(value)}. Write a whole number from ${least} to ${most}.`);
  }

  try {
    const name = checkStackName(context('stack') ?? (process.env.DRAGLINE_STACK || DEFAULT_STACK));
    const stack = new Stack(app, name, { description: 'Dragline, a serverless web crawler' });
    return new Dragline(stack, 'Dragline', {
      ...props,
      spidersFolder: context('spiders') ?? props.spidersFolder ?? 'spiders',
      memoryMb: wholeNumber('memoryMb', 128, 10_240) ?? props.memoryMb,
      maxConcurrency: wholeNumber('maxConcurrency', 2, 1000) ?? props.maxConcurrency,
      eventSources: isOn('eventSources') ?? props.eventSources,
      pictures: isOnOrLocal('pictures') ?? props.pictures,
      render: isOn('render') ?? props.render,
      drivers: context('drivers')?.match(/[^\s,]+/g) ?? (context('drivers') === undefined ? props.drivers : []),
    });
  } catch (error) {
    if (!(error instanceof DraglineError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
