import { describe, expect, it } from 'vitest';
import { runCallback } from '../../../src/devtools/testing/index.ts';
import { spiderFromData } from '../../../src/spider/data/index.ts';
import { parseSpiderText } from '../../../src/spider/data/parse.ts';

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
    expect(await cleaned('03/04/2026', 'date')).toBe(null);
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
        headline: { page: 'headline' },
        published: { page: 'published', default: 'undated' },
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
      headline: 'A book',
      published: 'undated',
      source: 7,
      absent: null,
      fallback: 0,
      none: [],
    },
  ]);
});

describe('a fault costs no more than it must, and is told', () => {
  const list = (fields: object, more = {}) => ({ each: 'li', fields: { name: 'b', ...fields }, next: 'a', ...more });
  const page = (...cells: string[]) =>
    `<ul>${cells.map((cell, n) => `<li><b>${n}</b><i>${cell}</i>`).join('')}</ul><a href=?p=2>next</a>`;

  it.each([
    [{ clean: 'date' }, '03/04/2026', '25/12/2026', '2026-12-25', /3\/4\/2026 can be read in two ways.*date: dmy/],
    [{ clean: 'date', default: null }, '03/04/2026', '25/12/2026', '2026-12-25', /two ways/],
    [{ clean: 'date' }, 'soon', '25/12/2026', '2026-12-25', /"soon" holds no date.*give the field a default/],
    [{ clean: 'number' }, 'Call us', '5', 5, /"Call us" holds no number/],
  ])('%j of %s', async (field, bad, good, value, said) => {
    const { items, requests, drops } = await run(list({ value: { select: 'i', ...field } }), page(bad, good));
    expect(items).toEqual([
      { name: '0', value: null },
      { name: '1', value },
    ]);
    expect(requests).toMatchObject([{ url: 'https://shop.test/a/?p=2' }]);
    expect(drops).toMatchObject([{ field: 'value', detail: expect.stringMatching(said) }]);
  });

  it('but a default is no fault, and nor is a pattern that does not match', async () => {
    const fields = {
      stock: { select: 'i', clean: 'number', default: 0 },
      isbn: { select: 'i', clean: { match: 'x' } },
    };
    expect(await run(list(fields), page('Sold out'))).toMatchObject({ items: [{ stock: 0, isbn: null }], drops: [] });
  });

  it('one of several values', async () => {
    const days = { select: 'i', clean: [{ split: ',' }, 'date'] };
    const { items, drops } = await run(list({ days }), page('03/04/2026, 25/12/2026'));
    expect([items, drops.length]).toEqual([[{ name: '0', days: ['2026-12-25'] }], 1]);
  });

  it('an entry whose JSON is broken, but not a page that is no JSON', async () => {
    const step = { each: 'script', fields: { id: '$.id' }, detail: { link: '$.url', step: 'only' }, pictures: '$.src' };
    const { items, drops } = await run(step, '<script>{"id":</script><script>{"id":2}</script>');
    expect([items, drops.map((drop: any) => drop.field)]).toEqual([[{ id: 2 }], ['id', 'detail', 'pictures']]);
    await expect(run({ fields: { id: '$.id' } }, '<h1>Back soon</h1>')).rejects.toThrow('JSON');
  });

  it('an entry that is too large to store, or to carry to its page', async () => {
    const stored = await run(list({ text: 'i' }), page('x'.repeat(2000), 'y'), { settings: { maxItemBytes: 1000 } });
    expect(stored).toMatchObject({ items: [{ name: '1' }], requests: [{}], drops: [{ reason: 'too large' }] });
    const step = list({ text: 'i' }, { detail: { link: 'i a', step: 'only' }, next: undefined });
    const carried = await run(step, page(`<a href=1>${'x'.repeat(300_000)}</a>`, '<a href=2>y</a>'));
    expect(carried).toMatchObject({ items: [{ name: '0' }], requests: [{}], drops: [{ field: 'detail' }] });
  });

  it('an entry that lacks a required field', async () => {
    const { items, drops } = await run(list({ price: { select: 'i', required: true } }), page('', '5'));
    expect([items, drops]).toMatchObject([[{ name: '1' }], [{ reason: 'missing price' }]]);
  });
});

it('takes what is asked for from HTML within JSON, and otherwise leaves a string as it is', async () => {
  const body = '<p>A <b>bold</b> &amp; <a href="/x">linked</a></p><p>text <img src="p.jpg"></p>';
  const takes = ['markdown', 'text', 'html', 'link', 'picture'];
  const fields = (source: object) => ({
    plain: source,
    ...Object.fromEntries(takes.map((take) => [take, { ...source, take }])),
  });
  const expected = {
    plain: body,
    markdown: 'A **bold** & [linked](https://shop.test/x)\n\ntext ![](https://shop.test/a/p.jpg)',
    text: 'A bold & linked text',
    html: body,
    link: 'https://shop.test/x',
    picture: 'https://shop.test/a/p.jpg',
  };
  expect((await run({ fields: fields({ select: '$.body' }) }, JSON.stringify({ body }))).items).toEqual([expected]);
  const script = `<script type="application/ld+json">${JSON.stringify({ '@type': 'Product', body })}</script>`;
  expect((await run({ fields: fields({ jsonLd: 'Product.body' }) }, script)).items).toEqual([expected]);
  const others = { fields: { all: { select: '$.all', take: 'text', all: true } } };
  expect((await run(others, '{"all": ["1 < 2", 3, "<i></i>"]}')).items).toEqual([{ all: ['1 < 2', 3] }]);
});

it('gives no item for a heading row, or without a required field', async () => {
  const fields = { name: { select: 'td' }, price: 'td + td', from: { page: 'url' } };
  const table = '<table><tr><th>Name<tr><td>A<td>1<tr><td>B</table>';
  expect((await run({ each: 'tr', fields }, table)).items).toMatchObject([{ name: 'A' }, { name: 'B', price: null }]);
  const strict = { ...fields, price: { select: 'td + td', required: true } };
  expect((await run({ each: 'tr', fields: strict }, table)).items).toMatchObject([{ name: 'A' }]);
});

it('lets no default of a detail step replace a value of the list', async () => {
  const fields = { price: { select: 'i', default: 0 }, stock: { select: 'u', default: 0 } };
  const { items } = await run({ fields }, '<p>', { data: { '@item': { price: 5, stock: null } } });
  expect(items).toEqual([{ price: 5, stock: 0 }]);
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
