// Times each feature through the command line and the client, on a small and a large input, in CPU seconds.
//
//   --folder DIR   saved pages, for the ways of reading a page. Without it those are left out.
//   --items N      the large number of items, seeds and requests. 100,000 by default, and the small one is 100.
//   --only TEXT    only the lines whose name has this
//   database...    of sqlite, postgres, mysql, mongodb, redis and opensearch. By default, sqlite.
//
// The scripts console, finds, pictures and render cover the rest. On Linux only.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startDatabase, type DatabaseName } from '../test/support/databases.ts';
import { measure } from './compare/measure.ts';
import { serveSavedPages } from './compare/saved-pages.ts';
import { PROGRAM } from './program.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: 'string' },
    items: { type: 'string', default: '100000' },
    only: { type: 'string', default: '' },
  },
});

const ITEMS_A_PAGE = 100;
const ENDINGS = ['jsonl', 'json', 'csv', 'tsv', 'xml', 'parquet', 'csv.gz'];
const READINGS = {
  'title alone': 'page.title',
  CSS: `[page.css('h1, h2').texts(), page.css('.title, [class*=author]').text(), page.css('a::attr(href)').getAll()]`,
  XPath: `[page.xpath('//h1 | //h2').texts(), page.xpath('//*[contains(@class, "author")]').text(), page.xpath('//a/@href').getAll()]`,
  $: `[page.$('h1, h2').text(), page.$('.title, [class*=author]').text(), page.$('a').toArray().map((a) => a.attribs.href)]`,
  'images()': 'page.images()',
  'content()': 'page.content()',
};
const DATA_SPIDER = {
  name: 'data',
  settings: { delayMs: 0 },
  steps: {
    page: { fields: { title: 'h1', author: '[class*=author]', links: { select: 'a', take: 'link', all: true } } },
  },
};

const productSpider = (shop: string, items: number): string => `
import { defineSpider } from 'dragline';

export default defineSpider({
  name: 'products',
  settings: { maxPages: ${items} },
  *start({ request }) {
    for (let first = 0; first < ${items}; first += ${ITEMS_A_PAGE}) yield request('${shop}/' + first, { data: { first } });
  },
  *parse({ data: { first } }) {
    for (let id = first; id < first + ${ITEMS_A_PAGE}; id++) {
      const price = { amount: id / 100, currency: 'EUR' };
      yield { id, title: 'Café chair no. ' + id + ', "classic"', price, inStock: id % 3 > 0, tags: ['range-' + (id % 97)] };
    }
  },
});`;

const table: Record<string, Record<string, string>> = {};

/** Each step runs in one folder, and is timed if it has a name. */
async function atSize(size: string, work: (step: Step, folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-width-'));
  const step: Step = async (name, ...args) => {
    if (name !== undefined && !name.includes(values.only)) return;
    const { cpuSeconds, peakMb } = await measure([process.execPath, ...args], folder);
    if (name !== undefined) (table[name] ??= {})[size] = `${cpuSeconds.toFixed(1)} s, ${Math.round(peakMb)} MB`;
  };
  await work(step, folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}

type Step = (name: string | undefined, ...args: string[]) => Promise<void>;

async function readPages(step: Step, folder: string, count: number): Promise<void> {
  const site = await serveSavedPages(values.folder!, count);
  const crawl = (name: string, file: string, text: string): Promise<void> => {
    writeFileSync(join(folder, file), text);
    return step(name, PROGRAM, 'crawl', file, '--file', site.start, '-o', 'items.jsonl');
  };
  try {
    for (const [at, [name, reading]] of Object.entries(READINGS).entries()) {
      const spider = `{ name: 'reading-${at}', settings: { delayMs: 0 }, parse: (page) => ({ found: ${reading} }) }`;
      await crawl(
        name,
        'spider.js',
        `import { defineSpider } from 'dragline'; export default defineSpider(${spider});`,
      );
    }
    await crawl('a data spider', 'data.json', JSON.stringify(DATA_SPIDER));
  } finally {
    await site.close();
  }
}

async function moveItems(step: Step, folder: string, shop: string, count: number): Promise<void> {
  writeFileSync(join(folder, 'products.js'), productSpider(shop, count));
  await step(undefined, PROGRAM, 'crawl', 'products.js', '-o', 'crawled.jsonl');
  for (const ending of ENDINGS)
    await step(`export to .${ending}`, PROGRAM, 'export', 'products', '-o', `items.${ending}`);
  for (const name of (positionals.length > 0 ? positionals : ['sqlite']) as DatabaseName[]) {
    if (!`export to ${name}`.includes(values.only)) continue;
    const database = await startDatabase(name);
    await step(`export to ${name}`, PROGRAM, 'export', 'products', '-o', database.url).finally(() => database.remove());
  }
  const client = JSON.stringify(pathToFileURL(resolve('dist/src/apps/client/index.js')));
  const program = `for await (const item of (await import(${client})).readItems('products'));`;
  await step('the client’s readItems', '--input-type=module', '--eval', program);
}

/** Half of the requests fail, and a tenth as many are made as there are seeds. */
async function readCrawl(step: Step, folder: string, shop: string, count: number): Promise<void> {
  const seeds = (length: number): string =>
    Array.from({ length }, (_, at) => `${shop}/${at % 2 ? 'gone' : 'here'}/${at}\n`).join('');
  writeFileSync(join(folder, 'seeds.txt'), seeds(count));
  await step('seed', PROGRAM, 'seed', 'site', '--file', 'seeds.txt', '-s', `maxPages=${count}`, '--state', 'seeded');
  writeFileSync(join(folder, 'seeds.txt'), seeds(count / 10));
  const commands = ['status', 'failed', 'coverage', 'left-out'].filter((name) => name.includes(values.only));
  if (commands.length === 0) return;
  await step(undefined, PROGRAM, 'crawl', 'site', '--file', 'seeds.txt', '-s', 'sitemaps=false', '-o', 'pages.jsonl');
  for (const command of commands) await step(command, PROGRAM, command, 'site');
}

const server = createServer(({ url }, response) => {
  response
    .writeHead(url!.startsWith('/gone') ? 404 : 200, { 'content-type': 'text/html' })
    .end(`<title>${url}</title>`);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
try {
  const shop = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const [size, pages, items] of [
    ['small', 10, 100],
    ['large', 1000, Number(values.items)],
  ] as const) {
    await atSize(size, async (step, folder) => {
      if (values.folder) await readPages(step, folder, pages);
      await moveItems(step, folder, shop, items);
      await readCrawl(step, folder, shop, items);
    });
  }
} finally {
  server.close();
}
console.table(table);
