import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { useDatabase } from '../../io/databases/support.ts';
import { parseLines, project, spiderFile, until } from '../../support/program.ts';
import { numbersOf, range } from '../../support/shop.ts';
import { html, serveSite, turnstile, type Route } from '../../support/site.ts';

const sqlite = useDatabase('sqlite');
const NOTICE = '<title>Back soon</title><h1>Down for maintenance</h1>';

const spider = (more = '') =>
  spiderFile(`{
    name: 'shop',
    settings: { retries: 0 },
    ${more}
    parse: (page) => [...page.follow('a.product', { callback: 'product' }), ...page.follow('a.next')],
    callbacks: {
      product(page) {
        if (page.title === 'Odd') throw new Error('No price.');
        return { n: Number(page.url.split('/').at(-1)), name: page.css('h1').text() };
      },
    },
  }`);

/** Lists of ten products each. `instead` may answer in any page's place. */
async function serveProducts(size = 50) {
  const shop = { size, instead: (_path: string): Awaited<ReturnType<Extract<Route, Function>>> => undefined };
  function list(from: number) {
    const products = range(shop.size).slice(from, from + 10);
    const next = from + 10 < shop.size ? `<a class="next" href="/list/${from + 10}">Next</a>` : '';
    return `<title>Shop</title>${products.map((n) => `<a class="product" href="/p/${n}">${n}</a>`).join('')}${next}`;
  }
  const site = await serveSite({
    '*': ({ path }) =>
      shop.instead(path) ??
      (path.startsWith('/p/') ? `<title>${path}</title><h1>Print ${path}</h1>` : list(Number(path.slice(6)))),
  });
  return Object.assign(shop, site);
}

const onProducts =
  (reply: Route & (string | object), below = Infinity) =>
  (path: string) =>
    path.startsWith('/p/') && Number(path.slice(3)) < below ? (reply as string) : undefined;

async function afterGoodRun(more?: string) {
  const shop = await serveProducts();
  const table = sqlite.table();
  const made = project({ 'shop.ts': spider(more) });
  const outputs = ['-o', 'items.jsonl', '-o', `${sqlite.database.url}?table=${table.name}&keep=latest`];
  const crawl = (...options: string[]) => made.run('crawl', 'shop.ts', shop.url, ...outputs, ...options);
  const shown = async () => [parseLines(made.read('items.jsonl')).length, (await table.numbers()).length];
  expect([(await crawl()).status, await shown()]).toEqual([0, [50, 50]]);
  return { ...made, shop, outputs, crawl, shown, good: made.read('items.jsonl') };
}

describe('with no checks, a run is not sound and replaces nothing', () => {
  it.each([
    ['every product is refused', onProducts({ status: 403 }), /gave no item, and had 50 requests fail/],
    ['every callback throws', onProducts('<title>Odd</title>'), /gave no item, and had 50 requests fail/],
    ['most products fail', onProducts({ status: 500 }, 30), /had 30 of its 55 pages fail/],
    ['two products in five fail', onProducts({ status: 500 }, 20), /gave 30 items, where shop-\S+ gave 50/],
    ['the site shows a notice', () => NOTICE, /gave 0 items, where shop-\S+ gave 50/],
    ['each product shows a notice', onProducts(NOTICE), /nearly all its items the same "name"/],
    ['each product is blank', onProducts('<p>Hello</p>'), /nearly all its items the same "name", or none/],
    ['the list breaks off', (path: string) => (path === '/list/20' ? { status: 500 } : undefined), /gave 20 items/],
  ])('if %s', async (_, instead, why) => {
    const { shop, crawl, shown, read, good, run, status } = await afterGoodRun();
    shop.instead = instead;
    const bad = await crawl();
    const { id, sound, doubt } = await status('shop');
    expect([bad.status, sound, doubt]).toEqual([1, false, expect.stringMatching(why)]);
    expect(bad.stderr).toContain(`${id} ${doubt}, so it has replaced no earlier result.`);
    expect(bad.stderr).toContain(`dragline export ${id}`);
    expect((await run('export', 'shop', '-o', 'items.jsonl')).status).toBe(1);
    expect([read('items.jsonl'), await shown()]).toEqual([good, [50, 50]]);
  });

  it('if the site spider meets a notice in place of a small site', async () => {
    const routes: Record<string, Route> = { '/': html('home', '/a', '/b'), '/a': html('a'), '/b': html('b') };
    const site = await serveSite(routes);
    const { run, succeed, read } = project();
    // The next crawl lacks this one's headlines and texts, and is sound all the same.
    await succeed('crawl', site.url, '-s', 'content=true', '-o', 'pages.jsonl');
    await succeed('crawl', site.url, '-o', 'pages.jsonl');
    // A trial is no measure for a whole crawl.
    await succeed('crawl', site.url, '-s', 'maxPages=1');
    routes['/'] = NOTICE;
    expect((await run('crawl', site.url, '-o', 'pages.jsonl')).status).toBe(1);
    expect(parseLines(read('pages.jsonl'))).toHaveLength(3);
  });

  it.each([4, 40])('if a list of %i pages has been edited, and each shows a notice', async (size) => {
    const shop = await serveProducts();
    const pages = range(size + 1).map((n) => `${shop.url}p/${n}`);
    const { run, read } = project({ old: pages.slice(1).join('\n'), new: pages.slice(0, -1).join('\n') });
    const crawl = async (...seeds: string[]) => (await run('crawl', 'site', ...seeds, '-o', 'pages.jsonl')).status;
    await crawl('--file', 'old');
    shop.instead = () => NOTICE;
    expect([await crawl('--file', 'new'), read('pages.jsonl').includes('Back soon')]).toEqual([1, false]);
    // Other seeds are another job.
    expect(await crawl(...range(size).map((n) => `${shop.url}other/${n}`))).toBe(0);
  });

  it('if a short list gives no complete item, with no run before it', async () => {
    const shop = await serveProducts(4);
    shop.instead = onProducts({ status: 500 });
    const list = { each: 'a.product', fields: { n: {} }, detail: { link: 'a', step: 'product' } };
    const definition = { name: 'shop', steps: { list, product: { fields: { name: 'h1' } } } };
    const { run, read } = project({ 'spiders/shop.json': JSON.stringify(definition), 'items.jsonl': '{"n":1}\n' });
    const { status, stderr } = await run('crawl', 'shop', shop.url, '-s', 'retries=0', '-o', 'items.jsonl');
    expect([status, read('items.jsonl')]).toEqual([1, '{"n":1}\n']);
    expect(stderr).toContain('left 4 of its 4 items incomplete');
  });

  it('if it is empty, even where the state folder knows of no earlier run', async () => {
    const { shop, crawl, shown, succeed, read } = await afterGoodRun();
    shop.instead = () => NOTICE;
    for (const _ of range(2)) expect((await crawl('--state', 'other')).status).toBe(1);
    expect(await shown()).toEqual([50, 50]);
    for (const _ of range(2)) await succeed('crawl', 'shop.ts', shop.url, '--state', 'other', '-o', 'none.json');
    expect(JSON.parse(read('none.json'))).toEqual([]);
  });

  it('while it is under way, or once it is stopped', async () => {
    const { shop, succeed, run, start, status, read, good, folder } = await afterGoodRun();
    const sound = (await status('shop')).id;
    await succeed('seed', 'shop.ts', shop.url);
    const refused = await run('export', 'shop', '-o', 'items.jsonl');
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(`The last sound crawl is ${sound}.`) });

    const gate = turnstile(5);
    shop.instead = (path) => gate.pass()?.then(() => path) as undefined;
    const crawl = start(['crawl', 'shop.ts', shop.url, '-o', 'items.jsonl', '-o', 'new.jsonl']);
    await until(async () => (await status('shop')).items > 0);
    await succeed('stop', 'shop');
    expect((await crawl.ended).status).toBe(1);
    expect((await run('export', 'shop', '-o', 'items.jsonl')).status).toBe(1);
    expect([read('items.jsonl'), existsSync(join(folder, 'new.jsonl'))]).toEqual([good, true]);
  });
});

it('what an unsound run has can be read, and --force makes it the one to compare with', async () => {
  const { shop, crawl, shown, run, succeed, items, outputs, status } = await afterGoodRun();
  shop.instead = onProducts({ status: 500 }, 30);
  await crawl();
  expect(numbersOf(await items('export', 'shop'))).toEqual(range(50).slice(30));
  expect(await run('export', 'shop', '--changes')).toMatchObject({ status: 1, stdout: '' });
  expect((await succeed('status')).stdout).toContain('finished (unsound)');

  await succeed('export', 'shop', ...outputs, '--force');
  expect([await shown(), (await status('shop')).sound]).toEqual([[20, 20], true]);
  expect((await crawl()).status).toBe(0);
});

it('changes are told from the last sound run, which a schedule also keeps', async () => {
  const shop = await serveProducts(12);
  const { succeed, start, items } = project({ 'spiders/shop.ts': spider() });
  await succeed('schedule', 'add', 'shop', shop.url, '--name', 'weekly', '--every', '7d', '--keep', '2');
  start(['work']);
  const lastRun = async () => JSON.parse((await succeed('schedule', 'list', '--json')).stdout)[0].lastRun;
  let last: any;
  async function nextRun() {
    const before = last?.id;
    if (before) await succeed('schedule', 'run', 'weekly');
    await until(async () => (last = await lastRun()) && last.id !== before && last.result !== 'running');
    return last;
  }
  expect(await nextRun()).toMatchObject({ result: 'finished', doubt: null });
  shop.instead = () => NOTICE;
  for (const _ of range(3))
    expect(await nextRun()).toMatchObject({ result: 'unsound', doubt: expect.stringContaining('gave 0 items') });
  Object.assign(shop, { instead: () => undefined, size: 13 });
  await nextRun();
  expect(await items('export', 'weekly', '--changes')).toMatchObject([{ _change: 'new', n: 12 }]);
});

describe('a run is still sound', () => {
  it.each([
    ['with a few failures', onProducts({ status: 500 }, 5), [], 45],
    ['when many products are gone for good', onProducts({ status: 404 }, 30), [], 20],
    ['when a new limit cuts it short', () => undefined, ['-s', 'maxItems=3'], 3],
  ])('%s', async (_, instead, options, count) => {
    const { shop, crawl, shown } = await afterGoodRun();
    shop.instead = instead;
    expect([(await crawl(...options)).status, await shown()]).toEqual([0, [count, count]]);
  });

  it('when it is empty and maxDrop allows that', async () => {
    const { shop, crawl, shown } = await afterGoodRun('checks: { maxDrop: 1 },');
    shop.size = 0;
    expect([(await crawl()).status, await shown()]).toEqual([0, [0, 0]]);
  });

  it('when a list that was always one page has become shorter', async () => {
    const shop = await serveProducts(10);
    const { items } = project({
      'shop.ts': spiderFile(`{ name: 'shop', parse: (page) => [...page.css('a')].map((a) => ({ n: a.text() })) }`),
    });
    expect(await items('crawl', 'shop.ts', shop.url)).toHaveLength(10);
    shop.size = 4;
    expect(await items('crawl', 'shop.ts', shop.url)).toHaveLength(4);
  });

  it('when most sites of a list are dead', async () => {
    const routes = range(20).map((n): Record<string, Route> => ({ '/': html(`site ${n}`) }));
    const sites = await Promise.all(routes.map((own) => serveSite(own)));
    const { items } = project({ 'sites.txt': sites.map(({ url }) => url).join('\n') });
    const crawl = () => items('crawl', 'site', '--file', 'sites.txt', '-s', 'retries=0');
    expect(await crawl()).toHaveLength(20);
    for (const own of routes.slice(0, 12)) own['/'] = { status: 502 };
    expect(await crawl()).toHaveLength(8);
  });
});

it('a list of pages on one live site is not sound if most of them fail', async () => {
  const shop = await serveProducts();
  shop.instead = onProducts({ status: 500 }, 30);
  const pages = range(50).map((n) => `${shop.url}p/${n}`);
  const { run } = project({ 'pages.txt': pages.join('\n') });
  const { status, stderr } = await run('crawl', 'site', '--file', 'pages.txt', '-s', 'retries=0');
  expect([status, stderr]).toEqual([1, expect.stringContaining('had 30 of its 50 pages fail')]);
});
