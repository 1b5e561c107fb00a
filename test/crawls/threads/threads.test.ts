import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { laneOf } from '../../../src/engine/ledger/rows.ts';
import { parseLines, project, spiderFile, until } from '../../support/program.ts';
import { html, serveSite, titlesOf, tree, treeTitles, turnstile } from '../../support/site.ts';

const SIZE = 60;
const HOSTS = ['127.0.0.1', 'localhost'];
/** A number of lanes with which two threads begin with a host each. */
const LANES = [2, 3, 4, 5, 6, 7, 8].find(
  (lanes) => new Set(HOSTS.map((host) => laneOf(`http://${host}/`, lanes) % 2)).size === 2,
);

async function twoSites(definition: string, before: (host: string) => unknown) {
  const sites = await Promise.all(
    HOSTS.map((host) =>
      serveSite(
        tree(SIZE, () => before(host)),
        host,
      ),
    ),
  );
  const spider = `import { threadId } from 'node:worker_threads';\n${spiderFile(`{ name: 'tree', ${definition} }`)}`;
  const command = ['crawl', 'tree', ...sites.map((site) => site.url), '--threads', '2', '-s', `lanes=${LANES}`];
  const fetches = () => sites.flatMap((site) => site.paths()).length;
  return { ...project({ 'spiders/tree.ts': spider }), sites, command, fetches };
}

const parse = (first = '') =>
  `async *parse(page) { ${first} yield { title: page.title, url: page.url, threadId }; yield* page.follow('a'); },`;

describe('a callback thread', () => {
  it('runs one host’s slow callbacks, with their store, log and errors, and gives its pages back if it dies', async () => {
    const site = await serveSite(tree(600));
    // Pages are slow until the other thread has died.
    const spider = `import { threadId } from 'node:worker_threads';
      let [isFirst, pages] = [undefined, 0];
      ${spiderFile(`{ name: 'tree', settings: { delayMs: 0 }, async *parse(page) {
        isFirst ??= page.depth === 0;
        yield* page.follow('a');
        if (await page.store.get('died')) return yield { title: page.title, isFirst };
        for (const end = Date.now() + 30; Date.now() < end; );
        if (!isFirst && ++pages === 2) throw new Error('not this one');
        if (!isFirst && pages === 3) page.log.warn('from the other thread');
        if (!isFirst && pages > 8) await page.store.update('died', () => true).then(() => process.exit());
        yield { title: page.title, isFirst };
      } }`)}`;
    const { run } = project({ 'spiders/tree.ts': spider });
    const { stdout, stderr } = await run('crawl', 'tree', site.url, '--threads', '2');
    const items = parseLines(stdout);
    expect(items.some((item) => !item.isFirst)).toBe(true);
    expect([new Set(titlesOf(items)).size, items.length, site.paths().length]).toEqual([599, 599, 600]);
    expect(stderr).toMatch(/spiders\/tree\.ts:\d+:\d+: not this one/);
    expect(stderr).toContain('from the other thread');
    expect(stderr).not.toContain('Starting it again');
  });
});

describe('two threads', () => {
  it('take a host each, and share one concurrency and one cap', async () => {
    const load = { open: 0, most: 0 };
    const { succeed, command, fetches } = await twoSites(
      `settings: { concurrency: 4, maxPages: 100 },
      ${parse()}`,
      async () => {
        load.most = Math.max(load.most, ++load.open);
        await sleep(20);
        load.open--;
      },
    );
    const { stdout } = await succeed(...command);
    const items = parseLines(stdout);
    expect(new Set(items.map((item) => item.threadId)).size).toBe(2);
    expect([fetches(), items.length, new Set(items.map((item) => item.url)).size]).toEqual([100, 100, 100]);
    expect(load.most).toBeLessThanOrEqual(4);
  });

  const WRITING = `pipelines: [{
    async open() { (this.file = await (await import('node:fs/promises')).open('titles.txt', 'w')); console.log('step open'); },
    async process({ title }) { await (this.last = Promise.resolve(this.last).then(() => this.file.write(title + '\\n'))); },
    async close() { await this.file.close(); console.log('step close'); },
  }],`;

  it('give way to one for a crawl whose pipeline opens a file, which so loses no line', async () => {
    const { succeed, command, folder } = await twoSites(`${WRITING} ${parse()}`, () => {});
    const { stderr } = await succeed(...command);
    expect(stderr.match(/(?<=^step ).*/gm)).toEqual(['open', 'close']);
    expect(stderr).toContain('This crawl works in one thread');
    expect(readFileSync(join(folder, 'titles.txt'), 'utf8').trim().split('\n')).toHaveLength(2 * SIZE);
  });

  it('of `work` close their pipelines before closed()', async () => {
    const { succeed, start, command, folder } = await twoSites(
      `pipelines: [{ async close({ store }) {
        await new Promise((resolve) => setTimeout(resolve, 100 * threadId));
        await store.update('closed', (count = 0) => count + 1);
      } }],
      async closed({ store }) { (await import('node:fs')).mkdirSync('closed-' + (await store.get('closed'))); },
      ${parse()}`,
      () => {},
    );
    await succeed('seed', ...command.slice(1).filter((word) => word !== '--threads' && word !== '2'));
    start(['work', '--threads', '2']);
    await until(() => readdirSync(folder).some((name) => name.startsWith('closed-')));
    expect(readdirSync(folder)).toContain('closed-2');
  });

  it('are restarted singly, and both stop at Ctrl-C with nothing lost', async () => {
    const gate = turnstile(10);
    const hangOnce = `if (page.url.includes('localhost') && page.title === 'page 0'
      && (await page.store.update('tries', (tries = 0) => tries + 1)) === 1) for (;;);`;
    const { start, items, command, sites } = await twoSites(
      `settings: { callbackTimeoutMs: 2000 }, ${parse(hangOnce)}`,
      (host) => host === 'localhost' && gate.pass(),
    );
    const crawl = start(command);
    await until(() => gate.held > 0 && sites[0]!.paths().length >= SIZE);
    crawl.kill('SIGINT');
    const { status, stderr } = await crawl.ended;
    expect([status, stderr.match(/hung for longer/g)?.length]).toEqual([1, 1]);
    gate.open();
    expect(titlesOf(await items(...command))).toEqual([...treeTitles(SIZE), ...treeTitles(SIZE)].sort());
    expect(sites[0]!.paths()).toHaveLength(SIZE);
  });
});

describe('a thread', () => {
  it('has the environment as the project’s settings file left it', async () => {
    const site = await serveSite(tree(1));
    const { items } = project(
      {
        'dragline.config.ts': `process.env.ADDED = 'yes'; delete process.env.REMOVED; export default {};`,
        's.ts': spiderFile(`{ name: 's', parse: () => ({ added: process.env.ADDED, removed: process.env.REMOVED }) }`),
      },
      { ...process.env, REMOVED: 'no' },
    );
    expect(await items('crawl', 's.ts', site.url)).toEqual([{ added: 'yes' }]);
  });

  const exitsAsItLoads = `import { isMainThread } from 'node:worker_threads';
    if (!isMainThread) process.exit(3);
    ${spiderFile(`{ name: 'exits', parse() {} }`)}`;

  it('is not restarted for ever by a spider that ends it as it loads', async () => {
    const site = await serveSite(tree(1));
    const { status, stderr } = await project({ 's.ts': exitsAsItLoads }).run('crawl', 's.ts', site.url);
    expect(stderr).toContain('dragline: The spider failed to load: the worker exited with status 3.');
    expect(status).toBe(1);
  });

  it('leaves such a spider’s crawl to others, and works on the rest', async () => {
    const site = await serveSite(tree(1));
    const { succeed, start } = project({ 'spiders/exits.ts': exitsAsItLoads });
    await succeed('seed', 'exits', site.url);
    const { output } = start(['work']);
    await until(() => /Leaving exits-\S+ to others. The spider failed to load/.test(output.stderr));
    await succeed('seed', 'site', site.url);
    await until(() => site.paths().includes('/'));
    expect(output.stderr.match(/Starting it again/g)).toHaveLength(2);
  });

  it('fetches no further ahead of a slow pipeline than `concurrency`', async () => {
    const site = await serveSite({ '*': html('page', ...Array.from({ length: 40 }, (_, page) => `/${page}`)) });
    const spider = spiderFile(`{
      name: 's', settings: { concurrency: 4, perHostConcurrency: 40, delayMs: 0 },
      middleware: [(request, next) => (request.url.endsWith('/robots.txt') || inHand++, next())],
      pipelines: [() => (line = line.then(() => sleep(10)).then(() => ({ inHand: inHand-- })))],
      *parse(page) { yield {}; yield* page.follow('a'); },
    }`);
    const state = `import { setTimeout as sleep } from 'node:timers/promises'; let inHand = 0, line = sleep(0);`;
    const items = await project({ 's.ts': state + spider }).items('crawl', 's.ts', site.url, '--threads', '1');
    expect(items).toHaveLength(41);
    expect(Math.max(...items.map((item) => item.inHand))).toBeLessThanOrEqual(4);
  });
});
