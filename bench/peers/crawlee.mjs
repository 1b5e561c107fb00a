// The benchmark's jobs in Crawlee. It takes a Job of bench/compare/crawlers.ts as JSON, and the folder with Crawlee.
// For speed it has no slow start, sessions or browser-like headers, and keeps its queue in memory.
// Crawlee has no limit on the requests open to one host.
import { createWriteStream } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ITEMS } from './cheerio-items.mjs';

const job = JSON.parse(process.argv[2]);
const { CheerioCrawler, Configuration, log } = createRequire(join(process.argv[3], 'index.js'))('@crawlee/cheerio');
const onOurHosts = new RegExp(`^http://(${job.hosts.join('|').replaceAll('.', '\\.')}):${new URL(job.start).port}/`);
const output = createWriteStream(job.output);
log.setLevel(log.LEVELS.ERROR);

const options = {
  minConcurrency: job.concurrency,
  maxConcurrency: job.concurrency,
  respectRobotsTxtFile: true,
  useSessionPool: false,
  persistCookiesPerSession: false,
  preNavigationHooks: [(_, gotOptions) => void (gotOptions.useHeaderGenerator = false)],
  async requestHandler({ $, request, response, enqueueLinks }) {
    output.write(`${JSON.stringify(ITEMS[job.spider]($, request.url.split('#')[0], response.statusCode))}\n`);
    await enqueueLinks({ selector: job.links, regexps: [onOurHosts] });
  },
};
await new CheerioCrawler(options, new Configuration({ persistStorage: false })).run([job.start]);
output.end();
