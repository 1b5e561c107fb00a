import { expect, test } from 'vitest';
import { makePage, runCallback } from '../../../src/devtools/testing/index.ts';
import { defineRuleSpider, defineSpider, type Page } from '../../../src/index.ts';

const spider = defineSpider<{ product: { shelf: string } }>({
  name: 'shop',
  startUrls: ['https://shop.example/books/'],
  args: { currency: { default: 'EUR' } },
  pipelines: [(item) => ({ ...item, checked: true })],
  parse: (page) => page.follow('a', { callback: 'product', data: { shelf: page.title } }),
  callbacks: {
    product: (page) => ({ name: page.css('h1').text(), shelf: page.data.shelf, currency: page.args.currency }),
  },
});

test('a callback runs on saved HTML, with its data, arguments and pipelines', async () => {
  const { requests } = await runCallback(spider, '<title>Poetry</title><a href="odes">Odes</a>');
  expect(requests).toMatchObject([{ url: 'https://shop.example/books/odes', callback: 'product' }]);
  const item = { name: 'Odes', shelf: 'Poetry', currency: 'EUR' };
  expect((await runCallback(spider, '<h1>Odes</h1>', requests[0] as object)).items).toEqual([item]);
  const options = { callback: 'product', data: { shelf: 'Poetry' }, args: { currency: 'GBP' }, pipelines: true };
  expect((await runCallback(spider, '<h1>Odes</h1>', options)).items).toEqual([
    { ...item, currency: 'GBP', checked: true },
  ]);
});

test('a callback that fails, or does not exist, rejects', async () => {
  await expect(runCallback(spider, '', { callback: 'product' })).rejects.toThrow(
    /testing\.test\.ts:\d+:\d+: TypeError/,
  );
  await expect(runCallback(spider, '', { callback: 'prodct' })).rejects.toThrow('Did you mean "product"?');
});

test.each([
  ['text, whatever charset it names', '<meta charset=windows-1252><h1>Café</h1>'],
  ['bytes in the charset that they name', Buffer.from('<meta charset=windows-1252><h1>Café</h1>', 'latin1')],
  ['UTF-16', Buffer.from('\ufeff<h1>Café</h1>\r\n', 'utf16le')],
])('a page may be %s', (_form, content) => {
  expect(makePage(content).css('h1').text()).toBe('Café');
});

test.each<[string, (page: Page) => any, RegExp]>([
  [
    'yields a list',
    function* (page) {
      yield page.follow('a');
    },
    /Write yield\*/,
  ],
  [
    'yields a generator',
    async function* (page) {
      yield (function* () {
        yield* page.follow('a');
      })();
    },
    /Write yield\*/,
  ],
  ['returns a list within a list', (page) => [{}, page.follow('a')], /Write yield\*/],
  [
    'returns from a generator',
    function* (page) {
      yield {};
      return page.follow('a');
    },
    /would be lost/,
  ],
  [
    'returns from an async generator',
    async function* (page) {
      yield {};
      return page.follow('a');
    },
    /would be lost/,
  ],
])('a callback that %s fails, also in a rule spider', async (_what, parse, message) => {
  for (const one of [defineSpider({ name: 'plain', parse }), defineRuleSpider({ name: 'rules', parse, rules: [{}] })]) {
    await expect(runCallback(one, '<a href="/a">A</a>')).rejects.toThrow(message);
  }
});
