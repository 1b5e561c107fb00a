// The peak memory of the built fetch function on many large pages, on the emulator.
// It takes [case ...] [--memory MB] [--set name=value].
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { DeleteMessageCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { isolatedEnvironment } from '../src/devtools/emulator/environment.ts';
import { startEmulator } from '../src/devtools/emulator/server.ts';
import { Functions } from './cost/functions.ts';
import { configFor, createStorage } from './cost/stack.ts';
import { bundleFunctions, PROGRAM } from './program.ts';

/** It waits, as a callback that asks a database does, so that many pages are in hand at once. */
const SPIDER = `import { defineSpider } from 'dragline';
export default defineSpider({
  name: 'large',
  async *parse(page) {
    const isJson = page.url.includes('json');
    const found = isJson ? page.json() : page.css('p');
    await new Promise((resolve) => setTimeout(resolve, 100));
    yield { found: found.length, characters: page.text.length, images: isJson ? 0 : page.images().length };
    if (page.url.includes('output')) for (const one of found) yield { text: one.text() };
    if (!isJson) yield* page.follow('a');
  },
});`;

const SITEMAP_SPIDER = `import { defineSitemapSpider } from 'dragline';
export default defineSitemapSpider({ name: 'sitemaps', sitemapUrls: ({ args }) => args.urls.split(' '), filter: () => false, parse() {} });`;

const fill = (unit: string, mb: number): string => unit.repeat((mb * 1e6) / Buffer.byteLength(unit));
const card = `<div class="card wide" data-id="12345"><img src="/a.jpg" alt="A chair"><p class="name">${'Teak – '.repeat(20)}</p></div>\n`;
const prose = `<p>${'Words – and more words. '.repeat(400)}</p>`;
const record = '{"id":12345,"name":"A chair of teak","tags":["wood","seat"],"price":{"amount":12.5}},';
const listed = `<url><loc>/not-followed</loc>${'<image:image><image:loc>http://127.0.0.1:1/pictures/a-chair-of-teak.jpg</image:loc></image:image>'.repeat(10)}</url>`;

const CASES: Record<string, { pages: number; body(this: void): string | Buffer | string[]; isZipped?: true }> = {
  'cards-200kb': { pages: 600, body: () => fill(card, 0.2) },
  'cards-2mb': { pages: 100, body: () => fill(card, 2) },
  'cards-13mb': { pages: 16, body: () => fill(card, 13), isZipped: true },
  'dense-3mb': { pages: 16, body: () => '<p>a</p> '.repeat(330_000), isZipped: true },
  'prose-26mb': { pages: 32, body: () => fill(prose, 26) },
  'json-15mb': { pages: 16, body: () => `[${fill(record, 15)}0]`, isZipped: true },
  'output-17mb': { pages: 8, body: () => fill(prose, 17) },
  'sitemap-50mb': { pages: 8, body: () => `<urlset>${fill(listed, 52)}</urlset>`, isZipped: true },
  'sitemap-file-50mb': { pages: 8, body: () => gzipSync(`<urlset>${fill(listed, 52)}</urlset>`) },
  // Some or all of these cannot fit in 512 MB.
  'cards-25mb': { pages: 32, body: () => fill(card, 25), isZipped: true },
  'prose-63mb': { pages: 32, body: () => fill(prose, 63), isZipped: true },
  mixed: { pages: 18, body: () => [fill(card, 13), fill(prose, 26), fill(prose, 53)], isZipped: true },
  'output-26mb': { pages: 4, body: () => fill(prose, 26) },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { memory: { type: 'string', default: '512' }, set: { type: 'string', multiple: true, default: [] } },
});
const memoryMb = Number(values.memory);
const folder = mkdtempSync(join(tmpdir(), 'dragline-memory-'));
const code = join(folder, 'code');
mkdirSync(join(folder, 'spiders'));
writeFileSync(join(folder, 'spiders/large.ts'), SPIDER);
writeFileSync(join(folder, 'spiders/sitemaps.ts'), SITEMAP_SPIDER);
const spiders = await bundleFunctions(folder, code);
const emulator = await startEmulator();
const sqs = new SQSClient(configFor(emulator.endpoint));

async function measure(name: string): Promise<boolean> {
  if (!CASES[name]) throw new Error(`There is no case ${name}. Choose from ${Object.keys(CASES).join(', ')}.`);
  const { pages, body, isZipped } = CASES[name];
  const bodies = [body()].flat().map((one) => (isZipped ? gzipSync(one) : Buffer.from(one)));
  let served = 0;
  const headers = {
    'content-type':
      { json: 'application/json', sitemap: 'application/xml' }[name.split('-')[0]!] ?? 'text/html; charset=utf-8',
    ...(isZipped && { 'content-encoding': 'gzip' }),
  };
  const server = createServer((_, response) => response.writeHead(200, headers).end(bodies[served++ % bodies.length]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stack = await createStorage(emulator.endpoint, spiders);
  const env = { ...isolatedEnvironment(emulator.endpoint), ...stack };
  const fetchers = new Functions(code, 'fetch', memoryMb, env);
  const dragline = async (...args: string[]): Promise<string> => {
    const line = [PROGRAM, ...args, '--backend', 'aws'];
    return (await promisify(execFile)(process.execPath, line, { cwd: folder, env })).stdout;
  };
  try {
    const { port } = server.address() as AddressInfo;
    const seeds = Array.from({ length: pages }, (_, page) => `http://127.0.0.1:${port}/${name}/${page}`);
    const settings = [
      'perHostConcurrency=32',
      'obeyRobots=false',
      'autoThrottle=false',
      'logLevel=error',
      ...values.set,
    ];
    const [spider, ...start] = name.includes('sitemap')
      ? ['sitemaps', '-a', `urls=${seeds.join(' ')}`]
      : ['large', ...seeds];
    await dragline('seed', spider, ...start, ...settings.flatMap((setting) => ['-s', setting]));
    for (const QueueUrl = stack.DRAGLINE_QUEUE_URL; ;) {
      const [message] =
        (await sqs.send(new ReceiveMessageCommand({ QueueUrl, VisibilityTimeout: 600 }))).Messages ?? [];
      if (!message) break;
      await fetchers.invoke({ Records: [{ body: message.Body }] });
      await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
    }
    const status = JSON.parse(await dragline('status', spider, '--json'));
    const peakMb = Math.round(Math.max(...fetchers.invocations.map((one) => one.peakMb)));
    const cpuMs = Math.round(fetchers.invocations.reduce((sum, one) => sum + one.cpuMs, 0) / pages);
    const failed = JSON.stringify(status.failed);
    console.log(`${name}: ${peakMb} MB, ${cpuMs} ms of CPU a page, ${status.state}, of ${pages} failed ${failed}`);
    return peakMb < memoryMb;
  } catch (error) {
    console.log(`${name}: ${(error as Error).message}`);
    return false;
  } finally {
    fetchers.close();
    server.close().closeAllConnections();
  }
}

try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
    if (!(await measure(name))) process.exitCode = 1;
  }
} finally {
  sqs.destroy();
  await emulator.stop();
  rmSync(folder, { recursive: true });
}
