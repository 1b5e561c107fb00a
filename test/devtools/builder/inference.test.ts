import { describe, expect, it } from 'vitest';
import { builderOn, each, SITE } from '../../support/builder.ts';

const NAMES = ['Ash', 'Birch', 'Cedar', 'Elm', 'Fir'];
const titles = NAMES.map((title) => ({ title }));

describe('lists', () => {
  it('takes names, kinds and selectors from a shop’s cards, and leaves out its menu', () => {
    const card = (name: string, at: number) => `<li class="col-xs-6 ${at % 2 ? 'odd' : 'even'} post-${at}">
      <article class="product_pod"><div class="image_container"><a href="/${name}"><img alt="${name}!" src="/w.gif" data-src="/${name}.jpg"></a></div>
      <h3><a href="/${name}">${name}</a></h3><p class="price_color">£1,20${at}.50</p><time datetime="2026-03-0${at + 1}">${at} days ago</time></article></li>`;
    const menu = '<ul><li class="col-xs-6"><a href="/">Home</a></li><li><a href="/x">Shop</a></li></ul>';
    const user = builderOn(`${menu}<ol class="row">${each(NAMES, card)}</ol>`);
    user.click('Birch', 'Elm', '£1,200.50', 'Fir!', '2 days ago').mark('detail', 'Ash');
    expect(user.read().count).toBe(5);
    expect(user.read().rows[4]).toEqual({
      item: { title: 'Fir', price: 1204.5, picture: `${SITE}/Fir.jpg`, date: '2026-03-05' },
      detailUrl: `${SITE}/Fir`,
    });
    expect(user.step().fields).toMatchObject({ price: { select: '.price_color' } });
    expect(user.text()).not.toMatch(/nth-|odd|even|post-/);
  });

  it.each([
    ['one row', 'Birch'],
    ['two rows', 'Cedar'],
    ['the last row, which has only one', 'Fir'],
  ])('finds all of a grid by clicks in %s', (_, second) => {
    const row = (names: string[]) =>
      `<div class="row">${each(names, (name) => `<div class="col-md-6"><h4>${name}</h4><p>Of ${name}</p></div>`)}</div>`;
    const grid = each([NAMES.slice(0, 2), NAMES.slice(2, 4), NAMES.slice(4)], row);
    const footer = '<footer><div class="row"><div class="col-md-6"><h4>About</h4><p>Us</p></div></div></footer>';
    expect(builderOn(`<main>${grid}</main>${footer}`).click('Ash', second).items()).toEqual(titles);
  });

  it('reads a table with no tbody by its headings', () => {
    const rows = each(NAMES, (name, at) => `<tr><td>${name}<td>${at + 10} m<td>0${at + 1}/${at + 10}/2020`);
    const user = builderOn(`<table><tr><th>Tree<th>Full height<th>Planted${rows}</table>`);
    user.click('Ash', '10 m', 'Cedar', '01/10/2020');
    expect(user.read().marks.entries).toHaveLength(5);
    expect(user.items()[1]).toEqual({ tree: 'Birch', full_height: 11, planted: '2020-02-11' });
  });

  it('gives null, and not a neighbour, where utility-class markup lacks a field', () => {
    const card = (name: string, at: number) => `<div class="flex flex-col p-4 md:w-1/2">
      ${at % 2 ? '' : `<span class="text-xs text-red-500">Sale ${name}</span>`}
      <span class="text-lg font-bold">${name}</span><span class="text-xs text-gray-500">By ${name}</span></div>`;
    const user = builderOn(`<div class="flex p-4">Menu</div><div class="grid gap-4">${each(NAMES, card)}</div>`);
    expect(user.click('Ash', 'Birch', 'Sale Cedar', 'By Ash').items().slice(0, 2).map(Object.values)).toEqual([
      ['Ash', 'Sale Ash', 'By Ash'],
      ['Birch', null, 'By Birch'],
    ]);
  });

  it('outlasts a release that changes the generated names', () => {
    const list = (hash: string) =>
      each(
        NAMES,
        (name) =>
          `<div class="css-1${hash} Card_root__${hash}"><b class="sc-${hash}" itemprop="name">${name}</b><i class="Card_city__${hash}">In ${name}</i></div>`,
      );
    expect(builderOn(list('x7Fq2')).click('Ash', 'Elm', 'In Fir').items(list('9bQz1'))[1]).toEqual({
      name: 'Birch',
      city: 'In Birch',
    });
  });

  it('reaches the row after each entry, the page’s heading, and all of an entry’s tags', () => {
    const story = (name: string, at: number) => `<tr class="story"><td><a class="headline" href="/${at}">${name}</a>
      <a class="tag">a${at}</a> <a class="tag">b${at}</a></tr><tr><td><span class="score">${at + 1} points</span></tr>`;
    const user = builderOn(`<h1 class="section">Trees</h1><table>${each(NAMES, story)}</table>`);
    expect(user.click('Trees', 'Ash', 'Birch', '2 points', 'a0', 'b0').items()[4]).toEqual({
      title: 'Trees',
      headline: 'Fir',
      score: 5,
      tag: ['a4', 'b4'],
    });
  });

  it('copes with markup that has no classes, and with a plain list', () => {
    const bare = each(NAMES, (name) => `<div><h2>${name}</h2><p>One ${name}</p><p>Two ${name}</p></div>`);
    const user = builderOn(`<div><p>Hello</p></div><div>${bare}</div>`).click('One Ash', 'Two Ash', 'One Elm');
    expect(user.items().map(Object.values)).toEqual(NAMES.map((name) => [`One ${name}`, `Two ${name}`]));
    const plain = `<ul><li>Home<li>Help</ul><ul>${each(NAMES, (name) => `<li>${name}`)}</ul>`;
    expect(builderOn(plain).click('Ash', 'Birch').items().flatMap(Object.values)).toEqual(NAMES);
  });
});

it('mends a field by a click on what it missed', () => {
  const body = '<li><p><b class="by">Al</b></p><li><b class="by">Bo</b>';
  const user = builderOn(body, 'name: a\nsteps: { page: { each: li, fields: { by: p .by } } }');
  expect(user.click('Bo').items()).toEqual([{ by: 'Al' }, { by: 'Bo' }]);
});

describe('the next page', () => {
  const item = (inner: string, name = '') => `<li class="page-item ${name}">${inner}</li>`;
  const to = (page: number, words: unknown = page, more = '') => `<a href="/p/${page}" ${more}>${String(words)}</a>`;
  const pagers: [string, string, (page: number) => string][] = [
    ['its words', 'Older', (n) => `<div>${n > 1 ? to(n - 1, 'Newer') : ''}${n < 3 ? to(n + 1, 'Older') : ''}</div>`],
    [
      'its class',
      'Go',
      (n) => `<ul>${n > 1 ? item(to(n - 1, 'Go'), 'previous') : ''}${n < 3 ? item(to(n + 1, 'Go'), 'next') : ''}</ul>`,
    ],
    [
      'the twin of a number',
      '2',
      (n) => `<nav>${each([1, 2, 3], (p) => to(p))}${n < 3 ? to(n + 1, '›', 'rel="next"') : ''}</nav>`,
    ],
    [
      'the number after the active one',
      '2',
      (n) => `<ul class="pagination">${each([1, 2, 3], (p) => item(to(p), p === n ? 'active' : ''))}</ul>`,
    ],
    [
      'the number after one that is no link',
      '2',
      (n) => `<p class="pages">${each([1, 2, 3], (p) => (p === n ? `<b>${p}</b>` : to(p)))}</p>`,
    ],
    [
      'its icon',
      'on',
      (n) =>
        `<p>${n > 1 ? to(n - 1, '<i class="fa fa-angle-left"></i>') : ''}${n < 3 ? to(n + 1, '<i alt="on" class="fa fa-angle-right"></i>') : ''}</p>`,
    ],
  ];
  it.each(pagers)('is found on later pages by %s', (_, words, pager) => {
    const user = builderOn(pager(1)).mark('next', words);
    expect([1, 2, 3].map((n) => user.read(pager(n), `/p/${n}`).nextUrl)).toEqual([
      `${SITE}/p/2`,
      `${SITE}/p/3`,
      undefined,
    ]);
  });

  it('counts up a parameter, and refuses what is no link', () => {
    const user = builderOn(
      '<li>Ash<li>Elm</li><p><a href="?from=0">1</a><a href="?from=20">2</a><button>More</button>',
    );
    expect(user.click('Ash', 'Elm').mark('next', '2').step().next).toEqual({ parameter: 'from', first: 0, by: 20 });
    expect(() => user.mark('next', 'More')).toThrow('not a link to another page');
  });
});

describe('a detail page', () => {
  const forms: [string, string, (label: string, value: string) => string][] = [
    ['table', '', (label, value) => `<tr><th>${label}</th><td>${value}</td></tr>`],
    ['dl', '', (label, value) => `<dt>${label}</dt><dd><span>${value}</span></dd>`],
    [
      'div',
      '',
      (label, value) =>
        `<div class="spec"><span class="spec-label">${label}</span><span class="spec-value">${value}</span></div>`,
    ],
    ['ul', ': ', (label, value) => `<li><b>${label}:</b> ${value}</li>`],
  ];
  it.each(forms)('finds a value by its label in a %s', (tag, colon, write) => {
    const page = (facts: object) =>
      `<${tag}>${each(Object.entries(facts), ([label, value]) => write(label, value))}</${tag}>`;
    const words = (label: string, value: string) => (colon ? label + colon + value : value);
    const user = builderOn(page({ Maker: 'Acme', Weight: '3 kg', Colour: 'Red' }));
    user.click(words('Weight', '3 kg'), words('Colour', 'Red'), words('Maker', 'Acme'));
    expect(user.items(page({ Size: 'XL', Colour: 'Blue', Weight: '12 kg' }))).toEqual([
      { weight: 12, colour: 'Blue', maker: null },
    ]);
  });
});

describe('the file', () => {
  const BODY = '<h1>Oak</h1><p class="lead">From <a href="/kent"><b>Kent</b></a></p><img alt="tree" src="/oak.jpg">';
  const WRITTEN = `# Ours\nname: trees\nsettings: { delayMs: 5 } # slowly\nsteps:\n  page:\n    fields:\n      # The heading\n      head: { select: h1, required: true }\n    links:\n      - { allow: /x/ }\n`;

  it.each([WRITTEN, `\uFEFF${WRITTEN.replaceAll('\n', '\r\n')}`])('keeps its comments and all else', (text) => {
    const user = builderOn(BODY, text).click('tree').edit({ do: 'rename', field: 'head', name: 'tree' });
    expect(user.edit({ do: 'remove', field: 'picture' }).text()).toBe(WRITTEN.replace('head:', 'tree:'));
  });

  it('stays JSON if it was', () => {
    const { steps } = JSON.parse(builderOn(BODY, '{"name":"trees","steps":{"page":{}}}').click('Oak').text());
    expect(steps).toEqual({ page: { fields: { title: 'h1' } } });
  });

  it('changes a kind, widens a pick, and keeps the pictures in step with their field', () => {
    const user = builderOn(BODY).click('Kent');
    const [field] = Object.keys(user.step().fields!) as [string];
    expect(user.edit({ do: 'kind', field, kind: 'link' }).items()).toEqual([{ [field]: `${SITE}/kent` }]);
    expect(user.edit({ do: 'kind', field, kind: 'text' }).edit({ do: 'widen', field }).items()).toEqual([
      { [field]: 'From Kent' },
    ]);
    expect(user.edit({ do: 'pictures', on: true }).click('tree').step().pictures).toBe('img');
    expect(() => user.edit({ do: 'select', field, selector: 'p >' })).toThrow('not a CSS selector');
    expect(() => user.edit({ do: 'rename', field, name: 'picture' })).toThrow('already');
  });
});

it('takes what the page says of itself as fields, beside those that were clicked', () => {
  const builder = builderOn('<h1>A walk</h1><p class="author">By Ann Lee</p><p>We left at dawn.</p>').click(
    'By Ann Lee',
  );
  builder.edit({ do: 'page', part: 'author' }).edit({ do: 'page', part: 'markdown' });
  const markdown = expect.stringContaining('We left at dawn.');
  expect(builder.items()).toEqual([{ author: 'By Ann Lee', author_2: 'Ann Lee', markdown }]);
});
