// Runs two crawls of an endless loopback site, blocks it, and prints how much later its last request arrived.
// It takes [--runs N] [--emulator URL], and docs/internals/figures.md says more.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { isolatedEnvironment } from '../src/devtools/emulator/environment.ts';
import { pollInParallel } from '../test/support/parallel-poller.ts';
import { PROGRAM } from './program.ts';

const WARM_UP_REQUESTS = 30;
const IMAGE = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');

const { values } = parseArgs({ options: { runs: { type: 'string', default: '5' }, emulator: { type: 'string' } } });
const { emulator } = values;
const folder = mkdtempSync(join(tmpdir(), 'dragline-block-'));
const backendFlags = emulator ? ['--backend', 'aws', '--stack', 'Dragline'] : [];
const env = emulator ? isolatedEnvironment(emulator) : process.env;
const dragline = (...args: string[]) =>
  promisify(execFile)(process.execPath, [PROGRAM, ...args, ...backendFlags], { cwd: folder, env });
const stopPolling = emulator ? await pollInParallel(emulator, 'Dragline') : undefined;

let seen = { pages: 0, pictures: 0, lastAt: 0 };
const server = createServer(({ url = '' }, response) => {
  const isImage = url.endsWith('.gif');
  seen[isImage ? 'pictures' : 'pages']++;
  seen.lastAt = Date.now();
  const links = [1, 2, 3].map((n) => `<a href="/${3 * (Number(url.slice(1)) || 0) + n}">more</a>`).join('');
  response.writeHead(200, { 'content-type': isImage ? 'image/gif' : 'text/html' }).end(isImage ? IMAGE : links);
}).listen(0, '127.0.0.1');

try {
  await once(server, 'listening');
  const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  writeFileSync(join(folder, 'pictures.txt'), Array.from({ length: 1000 }, (_, n) => `${site}${n}.gif\n`).join(''));
  for (let run = 0; run < Number(values.runs); run++) {
    seen = { pages: 0, pictures: 0, lastAt: 0 };
    const crawls = Promise.all([
      dragline('crawl', site, '-s', 'delayMs=50'),
      dragline('crawl', 'download', '--file', 'pictures.txt', '-s', 'delayMs=50'),
    ]);
    while (Math.min(seen.pages, seen.pictures) < WARM_UP_REQUESTS) await Promise.race([crawls, sleep(50)]);
    // Workers look at the list at intervals, so the moment matters.
    await sleep(Math.random() * 2000);
    const typedAt = Date.now();
    await dragline('block', site);
    const returnedAt = Date.now();
    await crawls;
    // Set just before the block is written, once the program has loaded.
    const [{ since }] = JSON.parse((await dragline('blocks', '--json')).stdout) as [{ since: string }];
    const figures = {
      afterTypingMs: seen.lastAt - typedAt,
      afterBlockMs: seen.lastAt - Date.parse(since),
      afterReturnMs: seen.lastAt - returnedAt,
    };
    console.log(JSON.stringify({ ...figures, pages: seen.pages, pictures: seen.pictures }));
    await dragline('unblock', site);
  }
} finally {
  await stopPolling?.();
  server.close();
  rmSync(folder, { recursive: true, force: true });
}
