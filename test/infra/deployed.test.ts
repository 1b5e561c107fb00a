import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkLoopback } from '../../scripts/lib/emulator.mjs';
import { PROGRAM } from '../../scripts/lib/project.mjs';
import { deployStack, emulator, emulatorConfig } from '../support/emulator.ts';

const run = promisify(execFile);

const SPIDER = `import { defineSpider, secret } from 'dragline';
export default defineSpider({
  name: 'probe',
  *parse(page) {
    if (page.url.endsWith('/broken')) throw new Error('bang');
    yield { path: new URL(page.url).pathname };
    yield* page.follow('a', { headers: { 'x-key': secret('key') } });
  },
});`;

it.each(['http://127.0.0.1.invalid:4566', 'http://localhost@emulator.invalid', 'localhost:4566'])(
  'does not take %s for an emulator',
  (endpoint) => {
    expect(() => checkLoopback(endpoint)).toThrow(/is not an emulator on this machine/);
  },
);

describe.skipIf(!emulator)('the deployed functions', () => {
  it('crawl with a secret and a retry, and name the line of a spider that throws', { timeout: 300_000 }, async () => {
    const folder = mkdtempSync(join(tmpdir(), 'dragline-deployed-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    mkdirSync(join(folder, 'spiders'));
    writeFileSync(join(folder, 'spiders/probe.ts'), SPIDER);
    const stack = await deployStack({ spidersFolder: join(folder, 'spiders') });
    onTestFinished(() => stack.destroy());
    const parameter = { Name: `/${stack.name}/secrets/key`, Value: 'open-sesame', Type: 'SecureString' as const };
    await new SSMClient(emulatorConfig()).send(new PutParameterCommand(parameter));

    let flakyTries = 0;
    const site = createServer(({ url, headers }, response) => {
      response.setHeader('content-type', 'text/html');
      if (url === '/') response.end('<a href="/flaky">a</a><a href="/broken">b</a>');
      else if (headers['x-key'] !== parameter.Value) response.writeHead(404).end();
      else response.writeHead(url === '/flaky' && flakyTries++ === 0 ? 500 : 200).end('<p>page</p>');
    });
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => site.close().closeAllConnections());

    const dragline = (...args: string[]) =>
      run(process.execPath, [PROGRAM, ...args, '--backend', 'aws'], { cwd: folder, env: stack.env });
    const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/`;
    await expect(dragline('crawl', url, '-s', 'render=true')).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cdk deploy -c render=true'),
    });
    await dragline('seed', 'probe', url);
    const status = async () => (await dragline('status', 'probe')).stdout;
    await expect.poll(status, { timeout: 200_000, interval: 2000 }).toContain('finished');
    await dragline('export', 'probe', '-o', 'items.jsonl');

    const items = readFileSync(join(folder, 'items.jsonl'), 'utf8').trim().split('\n');
    expect(new Set(items)).toEqual(new Set(['{"path":"/"}', '{"path":"/flaky"}']));
    await expect.poll(stack.functionLogs, { timeout: 60_000 }).toContain('spiders/probe.ts:5');
    const everything = await stack.dumpEverything();
    expect(everything).toContain('/flaky');
    expect(everything).not.toContain(parameter.Value);
  });
});
