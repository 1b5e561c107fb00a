import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Locator, Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { differenceOf } from '../../features/copies/awkward-search.ts';
import { DOWNLOAD, pageWith, picture, readCsv, withRights } from '../../features/copies/support.ts';
import { expectAccessible, hasChromium, startConsole } from '../../support/console.ts';
import { edited, EDITS, inPerspective, photo, photoJpeg } from '../../support/pictures.ts';
import { project, spiderFile, until } from '../../support/program.ts';
import { serveSite, turnstile } from '../../support/site.ts';

const MARKUP = '<img src=x onerror="throw 1"><b>bold</b>';
const BIG = '12345678901234567890123';

const shows = (page: Page | Locator, text: string | RegExp) => page.getByText(text).first().waitFor();
const press = (page: Page | Locator, name: string) => page.getByRole('button', { name }).first().click();

/** A find takes no mark until its evidence has loaded. */
async function decide(page: Page, key: string) {
  await page.locator('footer button:enabled', { hasText: 'Dismiss' }).waitFor();
  await page.keyboard.press(key);
}

async function download(page: Page, name = 'Download') {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
  return readFileSync(await file.path(), 'utf8');
}

/** Each of four pages gives 30 items of its own, and one that all of them give. */
const shop = (url: string) =>
  spiderFile(`{
    name: 'shop',
    uniqueBy: 'id',
    start: ({ request }) => [0, 1, 2, 3].map((n) => request('${url}' + n, { data: { n } })),
    *parse({ data: { n } }) {
      yield { id: 'shared', title: ${JSON.stringify(MARKUP)}, serial: ${BIG}n, tags: [{ serial: ${BIG}n }] };
      for (let id = n * 30; id < n * 30 + 30; id++) yield { id, title: 'Chair "' + id + '"' + (id % 40 ? '' : ' Été') };
    },
  }`);

it.runIf(hasChromium)('pages, searches and downloads the items of an export, also while the crawl runs', async () => {
  const gate = turnstile(2);
  const site = await serveSite({ '*': async () => (await gate.pass(), 'ok') });
  const user = project({ 'spiders/shop.ts': shop(site.url) });
  const crawling = user.start(['crawl', 'shop', '-s', 'warc=true', '-o', 'crawled.jsonl']);
  await until(() => gate.held > 0);
  const { api, request, open, origin } = await startConsole(user);
  const [crawl] = readdirSync(join(user.folder, '.dragline/crawls'));
  const path = `/crawls/${crawl}`;

  const page = await open(`${path}/items`);
  await shows(page, '1–50 of 61');
  gate.open();
  await crawling.ended;
  await shows(page, '1–50 of 121');

  const exported = (await user.succeed('export', 'shop')).stdout.trim().split('\n');
  const [forwards, backwards]: string[][] = [[], []];
  for (let cursor = ''; cursor !== null;) {
    const { entries, next } = await api('GET', `${path}/items?limit=7${cursor && `&after=${cursor}`}`);
    forwards!.push(...entries.map(({ json }: any) => json));
    cursor = next;
  }
  for (let cursor = 'end'; cursor !== null;) {
    const { entries, previous } = await api('GET', `${path}/items?limit=7&before=${cursor}`);
    backwards!.unshift(...entries.map(({ json }: any) => json));
    cursor = previous;
  }
  expect([exported.length, forwards, backwards]).toEqual([121, exported, exported]);
  const found = async (search: string) => (await api('GET', `${path}/items?search=${search}`)).entries.length;
  expect(await Promise.all(['éTÉ', 'title', '"40" chair', BIG].map(found))).toEqual([3, 0, 1, 1]);
  for (const query of ['after=../x~', 'limit=0', 'after=end', 'page=2', 'after=a~&before=end']) {
    expect((await request('GET', `${path}/items?${query}`)).status, query).toBe(400);
  }

  await press(page, 'Next page');
  await shows(page, '51–100 of 121');
  // From here on the answers are short, as when the server's time runs out.
  await page.route(/\/items\?/, (route) => {
    const url = route.request().url();
    return route.continue({ url: url.replace(/limit=(\d+)/, (_, limit) => `limit=${Math.min(limit, 20)}`) });
  });
  await press(page, 'Last page');
  await shows(page, '72–121 of 121');
  await press(page, 'Previous page');
  await shows(page, '22–71 of 121');
  const ids = () => page.locator('.item-table td:nth-child(2)').allTextContents();
  const idsOf = (lines: string[]) => lines.map((line) => String(JSON.parse(line).id));
  expect(await ids()).toEqual(idsOf(exported.slice(21, 71)));
  await press(page, 'Next page');
  await shows(page, '72–121 of 121');
  expect(await ids()).toEqual(idsOf(exported.slice(71)));
  await page.getByRole('searchbox').fill('bold');
  await shows(page, '1–1 of 1');
  const cells = await page.locator('.item-table td').allTextContents();
  expect(cells).toEqual(['', 'shared', MARKUP, BIG, `[{"serial": ${BIG}}]`]);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Open item 1' }).press('Enter');
  await shows(page.getByRole('dialog'), MARKUP);
  expect(await page.locator('.paged-list :is(img, b)').count()).toBe(0);
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await press(page, 'Download');
  expect(readCsv(await download(page))).toHaveLength(121);
  await expectAccessible(page);
  const names = ['jsonl', 'json', 'csv', 'tsv', 'xml', 'parquet', 'csv.gz'];
  await user.succeed('export', 'shop', ...[...names, 'warc.gz'].flatMap((name) => ['-o', `all.${name}`]));
  await user.succeed('export', 'shop', '--changes', '-o', 'changes.csv');
  const { formats, warc } = await api('GET', `${path}/downloads`);
  const offered = (name: string) => formats.find(({ format }: any) => format === name);
  const bytesAt = async (address: string) => Buffer.from(await (await fetch(origin + address)).arrayBuffer());
  const files = names.map((name) => [`all.${name}`, offered(name).items]);
  for (const [file, address] of [...files, ['changes.csv', offered('csv').changes]]) {
    expect((await bytesAt(address)).equals(readFileSync(join(user.folder, file))), file).toBe(true);
  }
  // Each file's first record has an id of its own.
  const records = (bytes: Buffer) => String(gunzipSync(bytes)).replace(/<urn:uuid:.*>/, '');
  expect(records(await bytesAt(warc))).toBe(records(readFileSync(join(user.folder, 'all.warc.gz'))));

  const parts = join(user.folder, `.dragline/crawls/${crawl}/items`);
  appendFileSync(join(parts, readdirSync(parts).sort().at(-1)!), 'damage');
  await expect(bytesAt(offered('jsonl').items)).rejects.toThrow();
  expect((await fetch(origin + offered('csv').items)).status).toBe(503);
  await page.getByRole('link', { name: 'Download' }).click();
  await shows(page, /is not complete\.\s.* is damaged/);
});

it.runIf(hasChromium)('reviews finds by keyboard, and shows the pictures and snapshots of their crawl', async () => {
  const edits = [EDITS['cut to a corner']!, EDITS.mirrored!, EDITS.caption!];
  const names = ['harbour', 'meadow', 'orchard'];
  const script = '<script>fetch("/ran")</script>';
  const alt = MARKUP.replaceAll('"', '&quot;');
  const routes: Record<string, any> = {
    '/': pageWith(`<h1>Shop</h1>${script}${names.map((name) => `<img src="/${name}.jpg" alt="${alt}">`).join('')}
      <img src="/logo.svg"><a href="/about"></a>`),
    '/about': pageWith(`<h1>Our shop</h1>${script}<img src="/harbour.jpg" alt="${alt}">`),
    '/logo.svg': picture(`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="400">${script}</svg>`),
  };
  const user = project();
  for (const [at, name] of names.entries()) {
    user.write(`photos/${name}.jpg`, await withRights(at + 1));
    routes[`/${name}.jpg`] = picture(await edited(at + 1, edits[at]!));
  }
  const [site, barred] = [await serveSite(routes), await serveSite({ '*': { status: 403 } })];
  const { api, request, open, origin } = await startConsole(user);
  const page = await open('/finds');
  await shows(page, 'Add your pictures to begin');
  await expectAccessible(page);
  // The screen hears late that the search has ended, when the reviewer is at work.
  await page.route('**/api/finds/searches', (route) => route.fulfill({ json: { entries: [{ id: 'site' }] } }));
  await shows(page, 'More finds may come');

  await user.succeed('catalogue', 'add', 'photos');
  await user.run('crawl', site.url, barred.url, ...DOWNLOAD, '-s', 'warc=true', '-s', 'imageTypes=jpeg,svg');
  await press(page, 'Refresh');
  await shows(page, '1 of 2 sites could not be searched in full');
  await shows(page, 'Stripped: copyright notice, creator');
  await shows(page, MARKUP);
  for (const name of ['The original', 'The copy']) await page.getByAltText(name).evaluate((img: any) => img.decode());
  await expectAccessible(page);

  const visits = site.hits.length;
  await page.keyboard.press('s');
  await page.getByRole('dialog').waitFor();
  await Promise.all([page.waitForResponse(/api\/finds\?status/), page.unroute('**/api/finds/searches')]);
  await page.frameLocator('iframe').getByText('Our shop').waitFor();
  const outlined = page.frameLocator('iframe').locator('img[style*=outline]');
  expect(await outlined.evaluate(async (img: any) => (await img.decode(), img.naturalWidth))).toBeGreaterThan(100);
  await page.keyboard.press('d');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const marks = async () => (await api('GET', '/finds')).entries.map(({ mark }: any) => mark).join();
  for (const key of ['c', 'c', 'u', 'd']) await decide(page, key);
  await shows(page, '2 of 3 reviewed');
  await until(async () => (await marks()) === 'confirmed,dismissed,open');

  await page.route('**/api/finds/f*', (route) =>
    route.request().method() === 'GET' ? route.fallback() : route.abort(),
  );
  await decide(page, 'l');
  await shows(page, /The mark for orchard.* was not saved/);
  await shows(page, '2 of 3 reviewed');
  await page.unroute('**/api/finds/f*');
  await decide(page, 'l');
  await shows(page, 'Nothing is left to review');
  await shows(page, 'Marked as licensed');
  expect(await page.getByText('This domain is not licensed').count()).toBe(0);
  await press(page, 'Confirmed 1');
  await page.getByRole('heading', { name: 'harbour' }).waitFor();
  await press(page, 'Report');
  await page.getByLabel('Format').selectOption('csv');
  await page.locator('a[href*="format=csv"]').waitFor();
  expect(readCsv(await download(page)).map((row) => row.status)).toEqual(['confirmed']);
  await page.getByLabel('Status').last().selectOption('');
  await page.getByLabel('Only new finds').check();
  await page.locator('a[href*="record=true"]').waitFor();
  await download(page);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await until(async () => (await api('GET', '/reports')).entries.length > 0);
  await page.getByRole('link', { name: 'Reports' }).click();
  await page.getByRole('region', { name: 'Reports' }).getByRole('link').click();
  await shows(page.getByRole('region', { name: 'Sites not searched in full' }), new URL(barred.url).host);
  expect(readCsv(await download(page, 'Download as CSV'))).toHaveLength(1);
  await expectAccessible(page);
  await page.getByRole('region', { name: 'New' }).getByRole('link').click();
  await page.getByRole('heading', { name: 'harbour' }).waitFor();

  const { entries, next } = await api('GET', '/finds?limit=2');
  expect((await api('GET', `/finds?after=${next}`)).entries).toMatchObject([{ status: 'licensed' }]);
  expect((await request('PATCH', `/finds/${entries[0].id}`, { mark: 'sure' })).status).toBe(400);
  expect((await request('PATCH', '/finds/fnone', { mark: 'open' })).status).toBe(404);

  const [crawl] = (await api('GET', `/finds/${entries[0].id}`)).crawls;
  const [svg] = (await api('GET', `/crawls/${crawl}/pictures?search=svg`)).entries;
  expect(svg).not.toHaveProperty('preview');
  expect(Object.fromEntries((await fetch(origin + svg.download)).headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment.*\.txt"$/),
  });
  expect((await request('GET', '/blobs/state.db')).status).toBe(404);
  await page.goto(`${origin}/crawls/${crawl}/pictures`);
  await shows(page, '1–4 of 4');
  await expectAccessible(page);
  await page.getByLabel('Role').selectOption('content');
  await shows(page, '1–3 of 3');
  const passing = async (filters: string) => (await api('GET', `/crawls/${crawl}/pictures?${filters}`)).entries;
  expect([await passing('role=icon,logo'), await passing('minWidth=5000')]).toMatchObject([[{ id: svg.id }], []]);
  expect((await request('GET', `/crawls/${crawl}/pictures?role=photo`)).status).toBe(400);
  await press(page, 'harbour.jpg');
  await shows(page.getByRole('dialog'), `${site.origin}/about`);
  await expectAccessible(page);

  await page.goto(`${origin}/crawls/${crawl}/pages`);
  await page.getByRole('button', { name: site.url, exact: true }).click();
  await page.frameLocator('iframe').getByText('Shop').waitFor();
  await expectAccessible(page);
  expect(site.hits).toHaveLength(visits);
});

it.runIf(hasChromium)('shares a case between colleagues, brings it back for a new use, and marks many', async () => {
  const names = ['harbour', 'meadow', 'orchard'];
  const routes: Record<string, any> = { '/': pageWith(names.map((name) => `<img src="/${name}.jpg">`).join('')) };
  const user = project();
  for (const [at, name] of names.entries()) {
    user.write(`photos/${name}.jpg`, await photoJpeg(at + 1));
    routes[`/${name}.jpg`] = picture(await edited(at + 1, EDITS.grey!));
  }
  const site = await serveSite(routes);
  await user.succeed('catalogue', 'add', 'photos');
  await user.succeed('crawl', site.url, ...DOWNLOAD);
  const { api, open, token } = await startConsole(user);
  const [harbour, meadow] = (await api('GET', '/finds')).entries.map(({ id }: any) => `/finds/${id}`);
  const statuses = async () => (await api('GET', '/finds')).entries.map(({ status }: any) => status).join();
  await api('PATCH', harbour, { mark: 'dismissed', by: 'Ben', note: 'Our own blog' });
  routes['/'] += '<a href="/news">News</a>';
  routes['/news'] = pageWith('<img src="/large.jpg">');
  routes['/large.jpg'] = picture(await edited(1, EDITS.mirrored!));
  await user.succeed('crawl', site.url, ...DOWNLOAD);

  // An address opens its find after signing in, though the filter leaves it out.
  const page = await open(`${harbour}?status=settled`);
  await page.evaluate('localStorage.clear()');
  await page.reload();
  await page.getByLabel('Address or token').fill(token);
  await page.keyboard.press('Enter');
  await shows(page, /Earlier decision: Dismissed by Ben on .* “Our own blog”/);
  const uses = await page.locator('.finds-page').allTextContents();
  expect(uses).toEqual([
    expect.stringMatching(/\/news.*Copy 1Seen .*New since the decision/),
    expect.stringMatching(/Copy 2Seen .*Dismissed file/),
  ]);
  await page.getByRole('link', { name: 'Finds 2 new' }).waitFor();
  await expectAccessible(page);

  await page.getByLabel('Your name').fill('Ana');
  await page.keyboard.press('Enter');
  await page.keyboard.press('w');
  await page.keyboard.type(`${MARKUP}\n`);
  await decide(page, 'n');
  await shows(page.getByRole('list', { name: 'History' }), MARKUP);
  expect((await api('GET', harbour)).decision).toMatchObject({ mark: 'notice-sent', by: 'Ana', note: MARKUP });

  // A find that is looked at loses its badge, and keeps its place.
  await press(page, 'New 2');
  await page.getByRole('heading', { name: 'meadow' }).waitFor();
  await page.keyboard.press('j');
  await page.getByRole('link', { name: 'Finds 1 new' }).waitFor();
  expect((await api('GET', meadow)).new).toBe(true);
  await page.getByRole('heading', { name: 'orchard' }).waitFor();
  await page.keyboard.press('k');
  await page.waitForURL(`**${meadow}?status=new`);

  await api('PATCH', meadow, { mark: 'settled', by: 'Ben' });
  await decide(page, 'd');
  await shows(page.getByRole('alert'), /Ben marked this find “Settled”/);
  await shows(page.getByRole('list', { name: 'Finds' }), 'Settled');
  expect(await statuses()).toBe('notice-sent,settled,open');
  await press(page, 'OK');

  await press(page, 'All 3');
  await page.getByLabel('Tick harbour').check();
  await page.getByLabel('Tick orchard').click({ modifiers: ['Shift'] });
  await page.getByLabel('Tick meadow').uncheck();
  await press(page, 'Mark 2');
  await page.getByLabel('Mark them as').selectOption('confirmed');
  await press(page, 'Mark 2 finds');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await press(page, 'Mark all on');
  await page.getByLabel('Mark them as').selectOption('licensed');
  await expectAccessible(page);
  await press(page, 'Mark 3 finds');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await statuses()).toBe('licensed,licensed,licensed');
  await page.keyboard.press('u');
  await until(async () => (await statuses()) === 'confirmed,settled,confirmed');
  await page.keyboard.press('u');
  await until(async () => (await statuses()) === 'notice-sent,settled,open');
  await shows(page, 'Undone by Ana, back to “Notice sent”');
  await press(page, 'Take back “Notice sent”');
  await shows(page, 'Earlier decision: Dismissed by Ben');

  // Of a long list, only the page that is shown and the next are read.
  const { entries, ...list } = await api('GET', '/finds');
  const asked = new Set<number>();
  await page.route(/api\/finds\?status=open/, (route) => {
    const from = Number(new URL(route.request().url()).searchParams.get('after'));
    asked.add(from);
    const many = Array.from({ length: 100 }, (_, at) => ({ ...entries[0], id: `f${from + at}` }));
    return route.fulfill({ json: { ...list, entries: many, next: String(from + 100), counts: { open: 100_000 } } });
  });
  await press(page, 'To review');
  await shows(page, '1–100 of 100,000');
  await press(page, 'Next page');
  await shows(page, '101–200 of 100,000');
  await until(() => asked.has(200));
  expect([[...asked], await page.locator('.finds-row').count()]).toEqual([[0, 100, 200], 100]);
});

it.runIf(hasChromium)('shows the screenshots of a rendered crawl', async () => {
  const site = await serveSite({ '/': pageWith('<h1>Shop</h1><div style="height: 2000px; background: teal"></div>') });
  const user = project();
  await user.succeed('crawl', site.url, '-s', 'render=true', '-s', 'screenshot=full');
  const page = await (await startConsole(user)).open('/crawls/site/pages');
  await page.locator('.result-gallery img').evaluate((img: any) => img.decode());
  await expectAccessible(page);
  await press(page, new URL(site.url).host);
  const large = page.getByRole('dialog').locator('img');
  expect(await large.evaluate(async (img: any) => (await img.decode(), img.naturalHeight))).toBeGreaterThan(2000);
});

it.runIf(hasChromium)('aligns a copy that is turned and mirrored, and one in perspective', async () => {
  const user = project({ 'photos/turned.jpg': await photoJpeg(1), 'photos/wall.jpg': await photoJpeg(2) });
  const site = await serveSite({
    '/': pageWith('<img src="/turned.jpg"><img src="/wall.jpg">'),
    '/turned.jpg': picture(await edited(1, (image) => image.flop().rotate(25, { background: 'teal' }))),
    '/wall.jpg': picture(await (await inPerspective(photo(2))).jpeg().toBuffer()),
  });
  await user.succeed('catalogue', 'add', 'photos');
  await user.succeed('crawl', site.url, ...DOWNLOAD);
  const page = await (await startConsole(user)).open('/finds');
  const frames = page.locator('figure .frame');
  const difference = async () => differenceOf(await frames.first().screenshot(), await frames.last().screenshot());

  await frames.last().locator('polygon').waitFor();
  expect(await difference()).toBeGreaterThan(15);
  await page.keyboard.press('a');
  for (const name of ['turned', 'wall']) {
    await page.getByRole('heading', { level: 2, name }).waitFor();
    await expect.poll(difference, { timeout: 10_000 }).toBeLessThan(6);
    await page.keyboard.press('j');
  }
});
