import { expect, it } from 'vitest';
import { emulator } from '../../support/emulator.ts';
import { project } from '../../support/program.ts';
import { serveSite } from '../../support/site.ts';
import { linkPackages } from './support.ts';

it('deploying says what is missing, and refuses an emulator that is not on this machine', async () => {
  const site = await serveSite({});
  const { run, write, folder } = project();
  const refusal = async (endpoint: string) => {
    const { status, stderr } = await run('emulator', 'deploy', '--endpoint', endpoint);
    expect(status).not.toBe(0);
    return stderr;
  };
  expect(await refusal('https://emulator.invalid')).toContain('is not an emulator on this machine');
  expect(await refusal(site.url)).toMatch(/cdk\.json is missing.*dragline init/);
  write('cdk.json', '{}');
  expect(await refusal(site.url)).toMatch(/npm install --save-dev .*aws-cdk@.*aws-cdk-lib@.*constructs@/);
  linkPackages(folder, ['aws-cdk', 'aws-cdk-lib', 'constructs']);
  expect(await refusal(site.url)).toContain(`No emulator answers at ${site.url}`);
});

it('the emulator says that it needs Python', async () => {
  const { status, stderr } = await project({}, { ...process.env, PATH: '' }).run('emulator');
  expect([status, stderr]).toEqual([1, expect.stringContaining('Install Python 3.10 or later')]);
});

it.skipIf(!emulator)('the emulator says that its port is in use, before it installs anything', async () => {
  const { port } = new URL((await serveSite({})).url);
  const { status, stderr } = await project().run('emulator', '--port', port);
  expect([status, stderr]).toEqual([
    1,
    `dragline: Port ${port} is in use, perhaps by an emulator. Choose another with --port.\n`,
  ]);
});
