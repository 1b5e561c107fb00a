import { describe, expect, it } from 'vitest';
import { spiderFromData } from '../../src/data-spider/index.ts';
import { parseSpiderText } from '../../src/data-spider/parse.ts';
import { runCallback } from '../../src/testing/index.ts';

function spiderOf(steps: object, settings?: object) {
  const { data, problems } = parseSpiderText(JSON.stringify({ name: 's', settings, steps }));
  expect(problems).toEqual([]);
  return spiderFromData(data);
}

const run = (step: object, body: string, options = {}) =>
  runCallback(spiderOf({ only: step }), body, { url: 'https://shop.test/a/', ...options });

async function cleaned(text: string, clean: unknown, lang = 'en') {
  const { items } = await run(
    { fields: { url: { page: 'url' }, p: 'p', value: { select: 'p', clean } } },
    `<html lang="${lang}"><p>${text}`,
  );
  return (items[0] as any).value;
}

describe('clean-up steps', () => {
  it.each([
    ['£1,234.50', 1234.5],
    ['1.234,50 €', 1234.5],
    ['1 234 567,8', 1_234_567.8],
    ['1,234', 1234],
    ['1.234', 1.234],
    ['12,5 kg', 12.5],
    ['0,125', 0.125],
    ['CHF 1’200', 1200],
    ['−3.5 °C', -3.5],
    ['-£4', -4],
    ['A-4', 4],
    ['$.99', 0.99],
    ['No.5', 5],
    ['1,23,456', 123_456],
    ['In stock (22 available)', 22],
    ['3 for 10', 3],
    ['1.234,-', 1234],
    ['12.50,-', 12.5],
    ['1,000,-2,000', 1000],
    ['25.12.26', null],
    ['2,4,8', null],
    ['none', null],
    ['12345678901234567890', null],
  ])('number: %s', async (text, expected) => expect(await cleaned(text, 'number')).toBe(expected));

  it('a doubtful mark goes by the page’s language, or as told', async () => {
    expect(await cleaned('1.234 €', 'number', 'de-DE')).toBe(1234);
    expect(await cleaned('1,234 kg', 'number', 'fr_FR')).toBe(1.234);
    expect(await cleaned('1,234', 'number', 'not a language')).toBe(1234);
    expect(await cleaned('1.234', { number: ',' })).toBe(1234);
    expect(await cleaned('12.5', { number: ',' })).toBe(null);
  });

  it.each([
    ['2026-03-04T23:30:00-08:00', '2026-03-04'],
    ['Born March 14th, 1879 in Ulm', '1879-03-14'],
    ['3. Oktober 1990', '1990-10-03'],
    ['1er août 2020', '2020-08-01'],
    ['5 de mayo de 1862', '1862-05-05'],
    ['25-Dec-2026', '2026-12-25'],
    ['25/12/2026', '2026-12-25'],
    ['12/25/2026', '2026-12-25'],
    ['2026-02-30', null],
    ['yesterday', null],
  ])('date: %s', async (text, expected) => expect(await cleaned(text, 'date')).toBe(expected));

  it('a date that can be read in two ways needs its order', async () => {
    await expect(cleaned('03/04/2026', 'date')).rejects.toThrow('{ date: dmy }');
    expect(await cleaned('03/04/2026', { date: 'dmy' })).toBe('2026-04-03');
    expect(await cleaned('03/04/2026', { date: 'mdy' })).toBe('2026-03-04');
  });

  it('follow one another, and work on each entry of a list', async () => {
    expect(await cleaned('Tags: A, b,, C', [{ remove: 'Tags:' }, { split: ',' }, 'lowercase', { join: '|' }])).toBe(
      'a|b|c',
    );
    expect(await cleaned('ISBN 978-3 (paper)', [{ match: 'ISBN (\\S+)' }, { replace: ['(\\d+)-', '$1'] }])).toBe(
      '9783',
    );
    expect(await cleaned('7 Cafés', { match: '\\p{L}+' })).toBe('Cafés');
    expect(await cleaned('a-b', { match: 'a\\-' })).toBe('a-');
    expect(await cleaned('../b', 'url')).toBe('https://shop.test/b');
  });
});

it('reads every kind of field', async () => {
  const { items } = await run(
    {
      fields: {
        text: 'h1',
        xpath: '//h1/@id',
        called: 'substring-after(//h1, "A ")',
        attribute: { select: 'h1', attribute: 'id' },
        link: { select: '.by', take: 'link' },
        picture: { select: 'figure', take: 'picture' },
        markdown: { select: '.by', take: 'markdown' },
        tags: { select: 'li', all: true },
        prices: { jsonLd: 'Product.offers.price', all: true },
        title: { page: 'title' },
        source: { value: 7 },
        absent: '.no',
        fallback: { select: '.no', default: 0 },
        none: { select: '.no', all: true },
      },
    },
    `<title>T</title><meta name=robots content=nofollow><h1 id=x> A <b>book</b></h1><p class=by>By <a href=me>me</a></p>
     <figure><img src=s.jpg srcset="s.jpg 1x, l.jpg 2x"></figure><ul><li>a<li><li>b</ul>
     <script type="application/ld+json">{"@type":"Product","offers":[{"price":1},{"price":2}]}</script>`,
    { settings: { obeyRobotsTags: true } },
  );
  expect(items).toEqual([
    {
      text: 'A book',
      xpath: 'x',
      called: 'book',
      attribute: 'x',
      link: 'https://shop.test/a/me',
      picture: 'https://shop.test/a/l.jpg',
      markdown: 'By [me](https://shop.test/a/me)',
      tags: ['a', 'b'],
      prices: [1, 2],
      title: 'T',
      source: 7,
      absent: null,
      fallback: 0,
      none: [],
    },
  ]);
});

it('gives no item for a heading row, or without a required field', async () => {
  const fields = { name: { select: 'td' }, price: 'td + td', from: { page: 'url' } };
  const table = '<table><tr><th>Name<tr><td>A<td>1<tr><td>B</table>';
  expect((await run({ each: 'tr', fields }, table)).items).toMatchObject([{ name: 'A' }, { name: 'B', price: null }]);
  const strict = { ...fields, price: { select: 'td + td', required: true } };
  expect((await run({ each: 'tr', fields: strict }, table)).items).toMatchObject([{ name: 'A' }]);
});

it('keeps an entry whose detail link leads back to its list', async () => {
  const step = { each: 'li', fields: { name: 'a' }, detail: { link: 'a', step: 'only' } };
  const { items, requests } = await run(step, '<li><a href="#">A</a><li><a href="#top">B</a> <a href=b>more</a>');
  expect(items).toEqual([{ name: 'A' }]);
  expect(requests).toMatchObject([{ url: 'https://shop.test/a/b' }]);
});

it('keeps an entry whose detail link leads where the spider may not go', async () => {
  const steps = { list: { each: 'li', fields: { name: 'a' }, detail: { link: 'a', step: 'list' } } };
  const page = '<li><a href="https://www.shop.test/a">A</a><li><a href="https://other.test/">B</a>';
  const kept = async (allowedDomains?: string[]) =>
    (await runCallback(spiderFromData({ name: 's', allowedDomains, steps }), page, { url: 'https://shop.test/' }))
      .items;
  expect(await kept()).toEqual([{ name: 'B' }]);
  expect(await kept(['shop.test'])).toEqual([{ name: 'B' }]);
  expect(await kept(['shop.test', 'other.test'])).toEqual([]);
});

it('keeps every digit of a long id', async () => {
  const json = '{"id": 12345678901234567891, "size": 5}';
  const fields = { id: '$.id', size: '$.size' };
  const items = [{ id: '12345678901234567891', size: 5 }];
  expect((await run({ each: '$', fields, next: { parameter: 'p' } }, `[${json}]`)).items).toEqual(items);
  for (const each of ['script', 'p::attr(data-x)', 'script::text'])
    expect((await run({ each, fields }, `<p data-x='${json}'><script>${json}</script>`)).items).toEqual(items);
});

it('renders the steps that ask for it, and no others', async () => {
  const links = ['plain', 'shown'].map((step) => ({ allow: step, step }));
  async function renders(first: unknown, settings?: object) {
    const spider = spiderOf({ first: { render: first, links }, plain: {}, shown: { render: true } }, settings);
    const { requests } = await runCallback(spider, '<a href=plain></a><a href=shown></a>', {
      url: 'https://shop.test/',
    });
    return [spider.settings, ...requests.map(({ render }) => render)];
  }
  expect(await renders(undefined)).toEqual([{ render: 'chosen' }, undefined, true]);
  expect(await renders({ waitFor: 'a' })).toEqual([{ render: true, renderOptions: { waitFor: 'a' } }, false, {}]);
  expect(await renders(undefined, { render: 'auto' })).toEqual([{ render: 'auto' }, undefined, true]);
});
