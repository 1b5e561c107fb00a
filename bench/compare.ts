// Runs Dragline, Scrapy, Crawlee, colly, spider and a bare Node loop side by side, and checks every item. Linux only.
//
//   --scenarios a,b   shop      a generated shop of 10,000 pages on 8 hosts
//                     host      the shop on one host, which is all that spider can crawl
//                     latency   the shop on 200 hosts that take 100 ms to answer
//                     docs      the PostgreSQL documentation, from Debian's postgresql-doc-15
//                     pages     the saved pages in --folder, gzipped, on 8 hosts. No link is followed.
//                     scale     Dragline alone: 20,000 pages, 200,000, and resuming those after a kill
//                     startup   Dragline alone: --version and one page, beside bare Node
//                     The first four by default, or pages if there is a folder.
//   --folder DIR      any folder of .html files
//   --crawlers a,b    of dragline, scrapy, crawlee, colly, spider and bare. All by default.
//   --pages N         in place of each scenario's own number
//   --runs N          3 by default, and 21 for startup
//   --markdown        tables for docs/internals/figures.md
//
// The peers are installed into .tools/ on first use. docs/internals/figures.md says what is measured and how.
import { existsSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { main } from '../scripts/lib/project.mjs';
import { CRAWLERS } from './compare/crawlers.ts';
import { DOCS, serveDocs } from './compare/docs-site.ts';
import { asMarkdown, asText, type Report } from './compare/report.ts';
import { serveSavedPages } from './compare/saved-pages.ts';
import { scale } from './compare/scale.ts';
import { sideBySide, type CrawlerName } from './compare/side-by-side.ts';
import { startup } from './compare/startup.ts';
import { SHOP_WORK, type Site, type Work } from './compare/trial.ts';
import { serveShop } from './shop-site.ts';

interface Choices {
  crawlers: CrawlerName[];
  folder: string | undefined;
  pages: number | undefined;
  runs: number | undefined;
}

const RUNS = 3;
const DOCS_WORK: Work = { spider: 'site', links: 'a[href], area[href]', concurrency: 8, perHost: 8 };

const compare = (title: string, site: Site, work: Work, { crawlers, runs = RUNS }: Choices): Promise<Report> =>
  sideBySide(title, site, work, crawlers, runs).finally(() => site.close());

const SCENARIOS = {
  shop: async (choices) => compare('The shop', await serveShop({ pages: choices.pages ?? 10_000 }), SHOP_WORK, choices),
  async host(choices) {
    const shop = await serveShop({ pages: choices.pages ?? 10_000, hosts: 1 });
    return compare('The shop on one host', shop, { ...SHOP_WORK, perHost: 64 }, choices);
  },
  async latency(choices) {
    const shop = await serveShop({ pages: choices.pages ?? 10_000, hosts: 200, latencyMs: 100 });
    return compare('The shop with 100 ms of latency', shop, { ...SHOP_WORK, concurrency: 512 }, choices);
  },
  async docs(choices) {
    const site = existsSync(DOCS) ? await serveDocs(choices.pages) : undefined;
    if (!site) console.error('It is left out: install postgresql-doc-15, from Debian 12.');
    return site && compare('The PostgreSQL documentation', site, DOCS_WORK, choices);
  },
  async pages(choices) {
    if (!choices.folder) throw new Error('The scenario pages needs --folder, with some .html files in it.');
    const site = await serveSavedPages(choices.folder, choices.pages);
    return compare('Saved pages', site, { ...SHOP_WORK, spider: 'pages' }, choices);
  },
  scale: ({ pages = 200_000, runs = RUNS }) => scale(pages, runs),
  startup: ({ runs = 21 }) => startup(runs),
} satisfies Record<string, (choices: Choices) => Promise<Report | undefined>>;

function namesIn<Name extends string>(option: string, text: string, known: Record<Name, unknown>): Name[] {
  const names = [...new Set(text.split(',').map((name) => name.trim()))];
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return names as Name[];
  throw new Error(`--${option} takes some of ${Object.keys(known).join(', ')}, and not "${unknown}".`);
}

function countIn(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new Error(`--${option} takes a whole number from 1 to 999999, and not "${text}".`);
}

// Exiting runs the listeners that end the crawler and remove its folder.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

await main(async () => {
  const { values } = parseArgs({
    options: {
      scenarios: { type: 'string' },
      folder: { type: 'string' },
      crawlers: { type: 'string', default: Object.keys(CRAWLERS).join() },
      pages: { type: 'string' },
      runs: { type: 'string' },
      markdown: { type: 'boolean' },
    },
  });
  const scenarios = namesIn(
    'scenarios',
    values.scenarios ?? (values.folder ? 'pages' : 'shop,host,latency,docs'),
    SCENARIOS,
  );
  const choices: Choices = {
    crawlers: namesIn('crawlers', values.crawlers, CRAWLERS),
    folder: values.folder,
    pages: countIn('pages', values.pages),
    runs: countIn('runs', values.runs),
  };
  if (process.platform !== 'linux') throw new Error('The comparison reads /proc, so it runs only on Linux.');

  console.log(`Node ${process.versions.node} on ${availableParallelism()} cores of ${cpus()[0]?.model}.\n`);
  let sound = true;
  for (const name of scenarios) {
    console.error(`Scenario ${name}`);
    const report = await SCENARIOS[name](choices);
    if (!report) continue;
    console.log((values.markdown ? asMarkdown : asText)(report));
    sound &&= report.sound;
  }
  return sound ? 0 : 1;
});
