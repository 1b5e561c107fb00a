import { once } from 'node:events';
import { resolve } from 'node:path';
import { DEFAULT_STACK } from '../../../../backend/aws/resources.ts';
import { deployToEmulator } from '../../../../devtools/emulator/deploy.ts';
import { emulatorEndpoint, emulatorVariables } from '../../../../devtools/emulator/environment.ts';
import { startEmulator } from '../../../../devtools/emulator/server.ts';
import { attempt, DraglineError } from '../../../../util/errors.ts';
import { shellWord } from '../../../../util/text/display.ts';
import { print, say } from '../../terminal.ts';

export async function start({ port }: { port: number }): Promise<void> {
  let hasStarted = false;
  const signals = new EventTarget();
  const interrupted = once(signals, 'stop');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // The emulator has a process group of its own. An exit ends it, and death by a signal would not.
    process.on(signal, () => (hasStarted ? signals.dispatchEvent(new Event('stop')) : process.exit(1)));
  }
  const emulator = await startEmulator({ port });
  hasStarted = true;
  say(`MiniStack is running at ${emulator.endpoint}. Ctrl-C stops it and discards all that it holds.`);
  say(['\nNext, in another terminal:', ...pointAt(emulator.endpoint), 'npx dragline emulator deploy'].join('\n  '));
  if (!(await Promise.race([interrupted, emulator.ended]))) {
    throw new DraglineError(`The emulator stopped by itself. Its log is ${emulator.logFile}.`);
  }
  await emulator.stop();
}

interface DeployFlags {
  endpoint?: string;
  stack: string;
  context?: Record<string, string>;
  spiders?: string;
  pictures?: string;
  eventSources: boolean;
}

export async function deploy(flags: DeployFlags): Promise<void> {
  const endpoint = emulatorEndpoint(flags.endpoint);
  // npm runs a script in the project's root, but a path means what it meant where it was typed.
  const typedIn = process.env.npm_lifecycle_event === 'deploy:emulator' ? process.env.INIT_CWD : undefined;
  const context = {
    stack: flags.stack,
    ...(flags.spiders && { spiders: resolve(typedIn ?? '.', flags.spiders) }),
    ...(!flags.eventSources && { eventSources: 'false' }),
    ...flags.context,
  };
  // The emulator runs functions on this machine's processor, whatever the template says.
  const pictures = flags.pictures ?? flags.context?.pictures?.replace(/^(true|on|yes|1)$/i, 'local') ?? 'local';
  say(`Deploying ${context.stack} to ${endpoint}…`);
  await deployToEmulator(endpoint, { ...context, pictures });

  const isDefault = context.stack === (process.env.DRAGLINE_STACK ?? DEFAULT_STACK);
  const crawl = `npx dragline crawl <spider> --backend emulator${isDefault ? '' : ` --stack ${context.stack}`}`;
  say(['\nDeployed. Add --backend emulator to any command:', ...pointAt(endpoint), crawl].join('\n  '));
  say('\nFor your own programs and for AWS’s tools, these lines lead a shell to the emulator:\n');
  // A profile would take the place of the dummy keys, and a service's own address that of the emulator.
  const addresses = Object.keys(process.env).filter((name) => name.startsWith('AWS_ENDPOINT_URL_'));
  print(['unset AWS_PROFILE AWS_SESSION_TOKEN', ...addresses.map(shellWord)].join(' '));
  const variables = { ...emulatorVariables(endpoint), DRAGLINE_STACK: context.stack };
  for (const [name, value] of Object.entries(variables)) print(`export ${name}=${shellWord(value)}`);
}

/** What a shell needs first, if the commands would look for the emulator elsewhere. */
function pointAt(endpoint: string): string[] {
  return attempt(emulatorEndpoint) === endpoint ? [] : [`export AWS_ENDPOINT_URL=${shellWord(endpoint)}`];
}
