// Pictures downloaded and stored for each CPU second of the whole program.
// It takes [count] [-s setting=value]..., and docs/internals/figures.md says more.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { photograph } from './match-scenes.ts';
import { PROGRAM } from './program.ts';

const SCENES = 12;
const ON_A_PAGE = 10;

const [count = '2000', ...settings] = process.argv.slice(2);
const pages = Math.ceil(Number(count) / ON_A_PAGE);

const jpegs = await Promise.all(Array.from({ length: SCENES }, (_, seed) => photograph(seed)));
const sent = { pictures: 0, bytes: 0 };
const server = createServer(({ url = '' }, response) => {
  const number = Number(/\d+/.exec(url)?.[0] ?? 0);
  if (url === '/robots.txt') return void response.writeHead(404).end();
  if (url.endsWith('.jpg')) {
    // Bytes after the end make each picture a file of its own.
    const body = Buffer.concat([jpegs[number % SCENES]!, Buffer.from(url)]);
    sent.pictures++;
    sent.bytes += body.length;
    return void response.setHeader('content-type', 'image/jpeg').end(body);
  }
  const images = Array.from({ length: ON_A_PAGE }, (_, at) => `<img src="/${number * ON_A_PAGE + at}.jpg" alt="View">`);
  const links = [1, 2, 3].map((at) => number * 3 + at).filter((page) => page < pages);
  response
    .setHeader('content-type', 'text/html')
    .end(images.join('') + links.map((page) => `<a href="/${page}"></a>`).join(''));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const folder = mkdtempSync(join(tmpdir(), 'dragline-bench-'));
try {
  const [meter, usageFile] = [join(folder, 'meter.mjs'), join(folder, 'usage.json')];
  writeFileSync(
    meter,
    `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage())));`,
  );
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const args = ['crawl', url, '--state', join(folder, 'state'), '-s', 'downloadImages=true', ...settings];
  const program = spawn(process.execPath, ['--import', pathToFileURL(meter).href, PROGRAM, ...args], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const [status] = (await once(program, 'exit')) as [number];
  if (status !== 0) throw new Error(`The crawl ended with status ${status}.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, 'utf8')) as NodeJS.ResourceUsage;
  const rate = sent.pictures / ((userCPUTime + systemCPUTime) / 1e6);
  const size = sent.bytes / sent.pictures / 1000;
  console.log(
    `${sent.pictures} pictures of ${size.toFixed(0)} kB: ${rate.toFixed(0)} a CPU second, ${(maxRSS / 1024).toFixed(0)} MB at most`,
  );
} finally {
  server.close();
  rmSync(folder, { recursive: true, force: true });
}
