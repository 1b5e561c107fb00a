// The benchmark's jobs with only undici and cheerio/slim. Its one argument is a Job of bench/compare/crawlers.ts.
// It has no retries and no state on disk, and takes the first host's Disallow lines to hold for all.
import { createWriteStream } from 'node:fs';
import { load } from 'cheerio/slim';
import { Agent, request } from 'undici';
import { ITEMS } from './cheerio-items.mjs';

const job = JSON.parse(process.argv[2]);
const dispatcher = new Agent({ connections: job.perHost });
const output = createWriteStream(job.output);
const origins = new Set(job.hosts.map((host) => `http://${host}:${new URL(job.start).port}`));
const robots = await (await request(new URL('/robots.txt', job.start), { dispatcher })).body.text();
const forbidden = Array.from(robots.matchAll(/^Disallow: (\S+)/gm), (match) => match[1]);
const found = new Set([job.start]);
const queue = [job.start];
let [started, ended] = [0, 0];

async function crawl(url) {
  const { statusCode, body } = await request(url, { dispatcher });
  const $ = load(await body.text());
  output.write(`${JSON.stringify(ITEMS[job.spider]($, url, statusCode))}\n`);
  for (const { attribs } of $(job.links)) {
    const link = URL.parse(attribs.href.split('#')[0], url);
    if (!link || found.has(link.href)) continue;
    found.add(link.href);
    if (origins.has(link.origin) && !forbidden.some((path) => link.pathname.startsWith(path))) queue.push(link.href);
  }
  ended++;
  proceed();
}

function proceed() {
  while (started < queue.length && started - ended < job.concurrency) void crawl(queue[started++]);
  if (ended < queue.length) return;
  output.end();
  void dispatcher.close();
}

proceed();
