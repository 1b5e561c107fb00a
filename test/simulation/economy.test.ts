import { describe, expect, it } from 'vitest';
import { laneOf } from '../../src/engine/ledger/rows.ts';
import type { Settings } from '../../src/spider/settings/index.ts';
import { randomFor } from './fake-time.ts';
import type { Call } from './process.ts';
import type { Site, SitePage } from './site.ts';
import { World } from './world.ts';

const DAY = 86_400_000;
const SIZE = 150;
const numbered = (host: string, count = SIZE) => Array.from({ length: count }, (_, n) => `http://${host}/${n}`);

function worldOf(seeds: string[], pages: SitePage[], slowHost: string, settings: Partial<Settings> = {}) {
  const hosts = [...new Set([...seeds, ...pages.map((page) => page.url)].map((url) => url.split('/')[2]!)), slowHost];
  const crawlDelays = new Map(hosts.map((host) => [host, host === slowHost ? 10_000 : 0]));
  const site: Site = { hosts, crawlDelays, pages: new Map(pages.map((page) => [page.url, page])), seeds, lateSeed: '' };
  return new World(randomFor(2), site, { lanes: 4, delayMs: 0, ...settings }, 'cloud');
}

/** Runs it on Lambda to its end. `watch` sees each port call and its result. */
async function finish(world: World, watch: (call: Call, result: any) => void = () => {}) {
  const before = world.intercept;
  world.intercept = (call) => before(call).then((result) => (watch(call, result), result));
  void Promise.all([world.seed(), world.startFunction(), world.startSchedule()]);
  expect(await world.clock.runUntil(() => world.crawl?.finish !== undefined, DAY)).toBe(true);
  return world.crawl!.finish!.tally;
}

describe('calls grow no faster than the crawl', () => {
  it('when redirects lead to a slow host in another lane', async () => {
    expect(laneOf('http://from.test/', 4)).not.toBe(laneOf('http://to.test/', 4));
    const pages = numbered('from.test').map((url): SitePage => ({
      url,
      links: [],
      kind: 'temporary',
      target: url.replace('from', 'to'),
    }));
    let refs = 0;
    const tally = await finish(worldOf(numbered('from.test'), pages, 'to.test'), ({ name, args }) => {
      if (name === 'queue.send') for (const { body } of args[0]) refs += JSON.parse(body).value.tickets.length;
    });
    expect([tally.pages, refs < 4 * SIZE]).toEqual([SIZE, true]);
  });

  it('when a crash has left the running totals at zero', async () => {
    const world = worldOf(numbered('slow.test'), [], 'slow.test');
    world.intercept = (call) =>
      call.name === 'records.add' && call.args[2].accepted === SIZE ? call.process.kill() : call.perform();
    let rowsCounted = 0;
    const tally = await finish(world, ({ name }, result) => (rowsCounted += name === 'ledger.count' ? result.rows : 0));
    expect([tally.pages, rowsCounted < 10 * SIZE]).toEqual([SIZE, true]);
  });
});

describe('a host that stays down', () => {
  it('is tried a few times, and then its requests fail together', async () => {
    const world = worldOf(numbered('down.test'), [], '');
    world.web.down.add('down.test');
    const tally = await finish(world);
    expect([tally['failed/host-down'], world.web.refusals < 20]).toEqual([SIZE, true]);
  });
});

describe('functions that are handed one message at a time', () => {
  /** Twelve sites at the usual delay, and five functions in which a page takes `cpuMs`. */
  async function crawl(pagesOfASite: number, cpuMs: number) {
    const seeds = Array.from({ length: 12 }, (_, site) => `http://site${site}.test/`);
    const pages = seeds.map((url): SitePage => ({
      url,
      kind: 'plain',
      links: numbered(url.slice(7, -1), pagesOfASite),
    }));
    const world = worldOf(seeds, pages, '', { lanes: 16, delayMs: 1000 });
    world.timing.commitPages = 100;
    Object.assign(world.backend.queue, { batchSize: 1, visibilityMs: 150_000 });
    // As if each function had its share of the pages.
    let [busyMs, billedMs, most] = [0, 0, 0];
    world.busyMs = () => busyMs;
    void (async () => {
      for (let counted = 0; ; await world.clock.sleep(500)) {
        const running = world.functionsRunning;
        billedMs += 500 * running;
        if (world.web.hits.length > 100) most = Math.max(most, running);
        busyMs += (cpuMs * (world.web.hits.length - counted)) / Math.max(1, running);
        counted = world.web.hits.length;
      }
    })();
    for (let more = 0; more < 4; more++) void world.startFunction();
    const { pages: fetched } = await finish(world);
    expect(fetched).toBe(12 * (pagesOfASite + 1));
    return { usually: billedMs / (world.clock.now() - world.web.hits[0]!.at), most };
  }

  it('serve a light crawl in one, also past the end of its time', async () => {
    expect((await crawl(45, 1)).usually).toBeLessThan(1.1);
  });

  it('share a crawl among as many as it needs', async () => {
    expect((await crawl(25, 130)).most).toBe(2);
    expect((await crawl(50, 1000)).most).toBe(5);
  });
});
