import { App, Stack } from 'aws-cdk-lib';
import { checkStackName, DEFAULT_STACK } from '../src/backend/aws/resources.ts';
import { DraglineError, UsageError } from '../src/errors.ts';
import { Dragline } from './dragline.ts';

const app = new App();

/** `npx cdk deploy -c name=value` gives text, and cdk.json may give any JSON. */
function context(name: string): string | undefined {
  return (app.node.tryGetContext(name) as string | boolean | undefined)?.toString();
}

function isOn(name: string, usually = true): boolean {
  const value = context(name) ?? String(usually);
  if (/^(true|on|yes|1)$/i.test(value)) return true;
  if (/^(false|off|no|0)$/i.test(value)) return false;
  throw new UsageError(`${name} is ${JSON.stringify(value)}. Write -c ${name}=true or -c ${name}=false.`);
}

try {
  const name = checkStackName(context('stack') ?? (process.env.DRAGLINE_STACK || DEFAULT_STACK));
  const stack = new Stack(app, name, { description: 'Dragline, a serverless web crawler' });
  new Dragline(stack, 'Dragline', {
    spidersFolder: context('spiders') ?? 'spiders',
    eventSources: isOn('eventSources'),
    pictures: context('pictures') === 'local' ? 'local' : isOn('pictures', false),
    drivers: context('drivers')
      ?.split(/[\s,]+/)
      .filter(Boolean),
  });
} catch (error) {
  if (!(error instanceof DraglineError)) throw error;
  console.error(error.message);
  process.exit(1);
}
