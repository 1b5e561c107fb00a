// npm run deploy:emulator [-- --endpoint URL --stack NAME --spiders FOLDER --no-event-sources --pictures true|false]
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './lib/build.mjs';
import { BOOTSTRAP, DEPLOY, runCdk } from './lib/emulator-cdk.mjs';
import { checkLoopback, DEFAULT_PORT, emulatorAnswers, emulatorVariables } from './lib/emulator.mjs';
import { main } from './lib/project.mjs';

await main(async () => {
  const { values } = parseArgs({
    options: {
      endpoint: { type: 'string', default: process.env.AWS_ENDPOINT_URL || `http://127.0.0.1:${DEFAULT_PORT}` },
      stack: { type: 'string', default: process.env.DRAGLINE_STACK || undefined },
      spiders: { type: 'string' },
      pictures: { type: 'string' },
      'no-event-sources': { type: 'boolean' },
    },
  });
  const endpoint = checkLoopback(values.endpoint);
  if (!(await emulatorAnswers(endpoint))) {
    throw new Error(`No emulator answers at ${endpoint}. Start one with "npm run emulator" or "docker compose up".`);
  }
  const context = [
    values.stack && `stack=${values.stack}`,
    values.spiders && `spiders=${resolve(process.env.INIT_CWD ?? '.', values.spiders)}`,
    // The emulator runs functions on this machine's processor, whatever the template says.
    `pictures=${values.pictures ?? 'local'}`,
    values['no-event-sources'] && 'eventSources=false',
  ].flatMap((pair) => (pair ? ['--context', pair] : []));

  build();
  // Away from cdk.json, so that the app is not built and bundled twice.
  await runCdk(endpoint, BOOTSTRAP, { cwd: tmpdir() });
  await runCdk(endpoint, [...DEPLOY, ...context]);

  const variables = { ...emulatorVariables(endpoint), ...(values.stack && { DRAGLINE_STACK: values.stack }) };
  console.error('\nDeployed. To use "--backend aws" with the emulator, run this in your shell:\n');
  // A profile would take the place of the dummy keys.
  console.log('unset AWS_PROFILE AWS_SESSION_TOKEN');
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${value}`);
  return 0;
});
