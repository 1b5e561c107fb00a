import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { expectAccessible, hasChromium, startConsole } from '../../support/console.ts';
import { project, spiderFile } from '../../support/program.ts';
import { html, plainText, serveSite } from '../../support/site.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const codeOf = (page: Page) => page.getByRole('textbox', { name: 'Source code' });
const click = (page: Page, name: string | RegExp) => page.getByRole('button', { name }).click();

async function retype(page: Page, text: string) {
  await codeOf(page).press('Control+a');
  await page.keyboard.insertText(text);
}

async function look(page: Page, tab: string, text: string) {
  await page.getByRole('tab', { name: tab }).click();
  await page.getByRole('tabpanel').getByText(text).first().waitFor();
}

it.runIf(hasChromium)('mends a broken spider in the debugger, and crawls with it', async () => {
  const elsewhere = await serveSite({});
  const away = elsewhere.url.replace('127.0.0.1', 'localhost');
  const site = await serveSite({
    '/': `<h1>Shop</h1><a href="/lamp">Lamp</a><a href="${away}">Away</a>`,
    '/lamp': `<h1>${MARKUP.replace('<', '&lt;')}</h1><p class="price">£12</p>`,
  });
  const broken = `import { defineSpider } from 'dragline';
import { amount } from './money.ts';

export default defineSpider({
  name: 'shop',
  startUrls: ['${site.url}'],
  allowedDomains: ['127.0.0.1'],
  parse: (page) => page.follow('a', { callback: 'product', data: { from: 'list' } }),,
  callbacks: {
    product(page) {
      console.log('printed', page.css('h1').text());
      const price = page.css('.cost::text').get().trim();
      return { name: page.css('h1').text(), price: amount(price), from: page.data.from };
    },
  },
});
`;
  const home = project({
    'spiders/shop.ts': broken,
    'spiders/money.ts': 'export const amount = (text: string) => Number(text.slice(1));',
  });
  const page = await (await startConsole(home)).open('/editor');
  const markedLine = () => page.locator('.cm-line:has(.cm-lintRange-error)').textContent();
  await page.getByRole('link', { name: 'shop.ts' }).click();

  await codeOf(page).press('Control+Enter');
  await click(page, 'Go to line 8');
  expect(await markedLine()).toContain('page.follow');
  await page.keyboard.press('Delete');
  await page.keyboard.press('Control+Enter');
  await look(page, 'Requests', 'Refused: offsite');
  await look(page, 'Headers', 'text/html');
  await look(page, 'Source', '<h1>Shop</h1>');
  await page.getByRole('tab', { name: 'Page' }).click();
  await page.frameLocator('iframe').getByRole('heading', { name: 'Shop' }).waitFor();

  await look(page, 'Requests', '/lamp');
  await expectAccessible(page);
  await click(page, /\/lamp/);
  await click(page, 'Go to line 12');
  expect(await markedLine()).toContain('.cost');
  await look(page, 'Log', `printed ${MARKUP}`);
  await page.getByRole('tab', { name: 'Selector' }).click();
  await page.getByLabel('CSS selector or XPath').fill('//p[');
  await page.getByRole('tabpanel').getByRole('alert').waitFor();
  await page.getByLabel('CSS selector or XPath').fill('.price::text');
  await look(page, 'Selector', '£12');
  await expectAccessible(page);

  await retype(page, broken.replace(/ {2}parse: .*/, "  *parse(page) {\n    yield page.follow('a');\n  },"));
  const mistakes = page.getByRole('list', { name: 'Mistakes' });
  await mistakes.getByRole('button', { name: /^Line 9\D.*Write yield\* in place of yield\.$/ }).waitFor();

  const mended = broken.replace(',,', ',').replace('.cost', '.price');
  await retype(page, mended);
  await page.keyboard.press('Control+Enter');
  await look(page, 'Items', MARKUP);
  expect((await page.getByRole('tabpanel').getByRole('cell').allTextContents()).slice(-3)).toEqual([
    MARKUP,
    '12',
    'list',
  ]);
  expect(await page.locator('main img').count()).toBe(0);
  expect(home.read('spiders/shop.ts')).toBe(broken);

  await page.getByRole('navigation', { name: 'Trail' }).getByRole('button').first().click();
  await look(page, 'Requests', '/lamp');
  expect(site.paths()).toEqual(['/', '/lamp']);
  await click(page, 'Fetch anew');
  await expect.poll(site.paths, { timeout: 60_000 }).toEqual(['/', '/lamp', '/']);

  await click(page, 'Save and crawl');
  await click(page, 'Start the crawl');
  await page.getByRole('status').getByText('Finished').waitFor();
  expect(home.read('spiders/shop.ts')).toBe(mended);
  expect(await home.items('export', 'shop')).toEqual([{ name: MARKUP, price: 12, from: 'list' }]);
});

it.runIf(hasChromium)('marks the mistakes in a data spider, and loses no work', async () => {
  const site = await serveSite({ '/': '<title>Front page</title><h2>News</h2>' });
  const home = project();
  const page = await (await startConsole(home)).open('/editor');
  await page.getByText('There is nothing in spiders/ yet').waitFor();
  await click(page, 'New spider');
  await page.getByLabel('Name').fill('news');
  await page.getByLabel('Start URL').fill(site.url);
  await page.getByLabel('Template').selectOption('yaml');
  await expectAccessible(page);
  await click(page, 'Create');
  await page.getByRole('link', { name: 'Open in the builder' }).waitFor();

  const clean = home.read('spiders/news.yaml');
  const asOnWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  home.write('spiders/news.yaml', asOnWindows(clean));
  await page.reload();
  await codeOf(page).press('Control+Enter');
  await look(page, 'Items', 'Front page');

  await retype(page, clean.replace('select: h2', 'selcet: h2'));
  const mistake = await page.getByRole('list', { name: 'Mistakes' }).textContent();
  expect(mistake).toMatch(/^Line 10steps\.list\.fields\.headings/);
  expect(await page.locator('.cm-lintRange-error').textContent()).toBe('selcet');
  await expectAccessible(page);

  const edited = clean.replace('select: h2', 'select: h3');
  await retype(page, edited);
  await page.getByRole('list', { name: 'Mistakes' }).waitFor({ state: 'detached' });
  await page.keyboard.press('Escape');
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('URL');

  await page.getByRole('link', { name: 'Schedules' }).click();
  const asked = page.waitForEvent('dialog');
  await page.evaluate('setTimeout(() => location.reload())');
  expect((await asked).type()).toBe('beforeunload');
  await (await asked).dismiss();
  await page.goBack();
  await codeOf(page).getByText('h3').waitFor();

  home.write('spiders/news.yaml', asOnWindows(`${clean}# theirs\n`));
  await page.keyboard.press('Control+s');
  await page.getByText('has changed on disk').waitFor();
  expect(home.read('spiders/news.yaml')).toContain('# theirs');
  await click(page, 'Save mine over it');
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(home.read('spiders/news.yaml')).toBe(asOnWindows(edited));
});

it('reads and writes only inside spiders/', async () => {
  const home = project({ 'spiders/a.ts': 'a', 'spiders/.hidden.ts': 'private', 'outside/secret.ts': 'private' });
  const outside = join(home.folder, 'outside');
  symlinkSync(outside, join(home.folder, 'spiders/folder'));
  symlinkSync(join(outside, 'secret.ts'), join(home.folder, 'spiders/link.ts'));
  symlinkSync(join(outside, 'new.ts'), join(home.folder, 'spiders/dangling.ts'));
  const { api, request } = await startConsole(home);
  const everything = () => readdirSync(home.folder, { recursive: true }).filter((name) => !name.includes('.dragline'));
  const before = everything();

  for (const path of [
    '../outside/secret.ts',
    'x/../../outside/new.ts',
    '..\\outside\\secret.ts',
    '%2e%2e/outside/secret.ts',
    join(outside, 'secret.ts'),
    'C:/secret.ts',
    'folder/secret.ts',
    'folder/new.ts',
    'link.ts',
    'dangling.ts',
    '.hidden.ts',
    '.git/hook.js',
    'node_modules/dragline/index.js',
    'run.sh',
    'a.ts.',
    'a.ts ',
    'a.ts/',
    'a.ts/b.ts',
    'a.sh\0.ts',
    'a.sh:b.ts',
    `${'a'.repeat(300)}.ts`,
  ]) {
    const route = `/files/${encodeURIComponent(path)}`;
    for (const answer of [
      await request('GET', route),
      await request('PUT', route, { text: 'written' }),
      await request('POST', '/debug/run', { file: path, text: '' }),
      await request('POST', '/files', { name: path }),
    ]) {
      expect(answer.status, path).toBe(400);
      expect(await answer.text()).not.toContain('private');
    }
  }
  expect((await api('GET', '/files')).entries).toEqual([{ path: 'a.ts' }]);
  expect(everything()).toEqual(before);
  expect(home.read('outside/secret.ts')).toBe('private');
});

it('keeps a file’s line endings, mark and mode, and overwrites nothing unseen', async () => {
  const home = project({
    'spiders/a.ts': '\uFEFFone\r\ntwo\r\n',
    'spiders/wide.yaml': Buffer.from('\uFEFFname: é\r\n', 'utf16le'),
  });
  chmodSync(join(home.folder, 'spiders/a.ts'), 0o600);
  const { api, request } = await startConsole(home);
  const { text, version } = await api('GET', '/files/a.ts');
  expect(text).toBe('one\ntwo\n');
  expect((await api('GET', '/files/wide.yaml')).text).toBe('name: é\n');

  const rivals = await Promise.all([1, 2].map(() => request('PUT', '/files/a.ts', { text: 'one\nthree\n', version })));
  expect(rivals.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
  expect((await request('PUT', '/files/a.ts', { text: 'new' })).status).toBe(409);
  expect((await request('POST', '/files', { name: 'wide' })).status).toBe(409);
  expect(home.read('spiders/a.ts')).toBe('\uFEFFone\r\nthree\r\n');
  expect(statSync(join(home.folder, 'spiders/a.ts')).mode & 0o777).toBe(0o600);

  await api('PUT', '/files/shops/b%C3%BCcher.ts', { text: 'b' });
  expect(home.read('spiders/shops/bücher.ts')).toBe('b');
});

it('outlives a spider that exits, loops or throws while it loads', async () => {
  const site = await serveSite({ '/': html('home') });
  const home = project({ 'spiders/a.ts': '', 'spiders/lib.ts': '\nexport const fail = () => JSON.parse("{");' });
  const { api, origin, token } = await startConsole(home);
  const asked = (body: string, settings = '{}') => ({
    file: 'a.ts',
    url: site.url,
    text: `${spiderFile(`{ name: 'a', settings: ${settings}, parse(page) { ${body} } }`)}import { fail } from './lib.ts';`,
  });
  const run = (body: string, settings?: string) => api('POST', '/debug/run', asked(body, settings));

  expect((await run('process.exit(1)')).error.message).toContain('process.exit()');
  expect((await run('for (;;);', '{ callbackTimeoutMs: 100 }')).error.message).toContain('callbackTimeoutMs');
  expect((await run('fail()')).error).toMatchObject({ file: 'lib.ts', line: 2 });
  const loading = await api('POST', '/debug/run', { file: 'a.ts', text: '\n\nthrow new Error("early");' });
  expect(loading.error).toMatchObject({ file: 'a.ts', line: 3, message: 'The spider failed to load: early' });

  // Hanging up ends a loop that has an hour to go, or the next run would wait for it.
  const stop = new AbortController();
  const looping = await serveSite({
    '/': () => {
      stop.abort();
      return 'go on';
    },
  });
  const loop = asked(`return fetch('${looping.url}').finally(() => { for (;;); })`, '{ callbackTimeoutMs: 3600000 }');
  const headers = { authorization: `Bearer ${token}` };
  const hungUp = fetch(`${origin}/api/debug/run`, {
    method: 'POST',
    headers,
    body: JSON.stringify(loop),
    signal: stop.signal,
  });
  await expect(hungUp).rejects.toThrow('aborted');

  const flood = await run('return Array.from({ length: 600 }, () => ({ id: 12345678901234567890n }))');
  expect(flood.items.count).toBe(600);
  expect(flood.items.first).toHaveLength(500);
  expect(flood.items.first[0]).toEqual({ id: '12345678901234567890' });
  expect(home.read('spiders/a.ts')).toBe('');
});

it('fetches as a crawl would, with cookies and secrets that the answers leave out', async () => {
  const site = await serveSite({
    '/robots.txt': plainText('User-agent: *\nDisallow: /closed'),
    '/': { headers: { 'content-type': 'text/html', 'set-cookie': 'session=private-cookie' }, body: html('home') },
    '/inner': ({ request: { headers } }) =>
      html(`${headers.cookie === 'session=private-cookie'} ${headers['x-key'] === 'private-key'}`),
    '/script': '<title>raw</title><script>document.title = "rendered"</script>',
  });
  const spider = spiderFile(`{
    name: 'a',
    startUrls: ['${site.url}'],
    parse: (page) => page.request('/inner', { callback: 'inner', headers: { 'x-key': secret('API_KEY'), 'x-own': 'private' } }),
    callbacks: { inner: (page) => ({ title: page.title }) },
  }`);
  const home = project({ 'spiders/a.ts': spider }, { ...process.env, API_KEY: 'private-key' });
  const { api, request } = await startConsole(home);
  const run = (asked: object) => api('POST', '/debug/run', { file: 'a.ts', ...asked });

  const first = await run({});
  const inner = await run({ request: first.requests.first[0].id });
  expect(inner.items.first, JSON.stringify(inner)).toEqual([{ title: 'true true' }]);
  expect(JSON.stringify([first, inner])).not.toContain('private');
  expect((await run({ url: new URL('/closed', site.url) })).problem).toMatchObject({ reason: 'robots' });

  if (hasChromium) {
    const rendered = await run({ url: new URL('/script', site.url), callback: 'inner', render: true });
    expect(rendered.items.first, JSON.stringify(rendered)).toEqual([{ title: 'rendered' }]);
  }
  await home.succeed('block', '127.0.0.1');
  expect((await run({ url: new URL('/other', site.url), args: { a: 'b' } })).problem).toMatchObject({
    state: 'skipped',
    reason: 'blocklisted',
  });
  expect((await request('POST', '/debug/run', { file: 'a.ts', url: 'ftp://127.0.0.1/' })).status).toBe(400);
});
