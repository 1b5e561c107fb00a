import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import quotes from '../../spiders/quotes.ts';
import { defineRuleSpider, defineSitemapSpider, type Page } from '../../src/index.ts';
import { indexOf, linksTo, sitemapOf, walkSite } from './walk-site.ts';

const labelled = (label: string) => (page: Page) => ({ [label]: new URL(page.url).pathname });

describe('a rule spider', () => {
  const site = {
    '/': linksTo('/list/1', '/about', '/item/sale'),
    '/list/1': linksTo('/item/1', '/list/2'),
    '/list/2': linksTo('/item/1'),
    '/item/1': linksTo('/item/2'),
    '/item/sale': linksTo('/item/3'),
    '/item/3': '',
  };

  it('gives each link to the first rule that it passes', async () => {
    const spider = defineRuleSpider({
      name: 'rules',
      startUrls: ['https://example.com/'],
      parse: labelled('start'),
      rules: [
        { allow: '/list/', within: (page) => page.xpath('//body') },
        { allow: /sale/, parse: async (page) => [labelled('sale')(page)], follow: true },
        { allow: '/item/', parse: labelled('item') },
      ],
    });
    expect(await walkSite(spider, site)).toMatchObject({
      items: [{ start: '/' }, { sale: '/item/sale' }, { item: '/item/1' }, { item: '/item/3' }],
      failed: [],
    });
  });

  it('explains a wrong rule', () => {
    expect(() => defineRuleSpider({ name: 'a', rules: [] })).toThrow(/rules must be a list/);
    expect(() => defineRuleSpider({ name: 'a', rules: [{}, { callback: 'b' } as never] })).toThrow(/rule 2.*"parse"/);
  });
});

describe('a sitemap spider', () => {
  const site = {
    '/robots.txt': 'Sitemap: https://example.com/index.xml',
    '/index.xml': indexOf('/shop.xml.gz', '/old.xml 2020-01-01', '/news.xml'),
    '/shop.xml.gz': {
      body: gzipSync(sitemapOf('/p/old 2026-01-30', '/p/same-day 2026-01-31', '/p/undated', '/help 2026-02')),
      type: 'application/gzip',
    },
    '/old.xml': sitemapOf('/p/ancient'),
    '/news.xml': sitemapOf('/news'),
  };
  const basics = { name: 'map', sitemapUrls: ['https://example.com'], parse: labelled('page') };
  const pagesAsked = async (options: object) =>
    (await walkSite(defineSitemapSpider({ ...basics, ...options }), site)).failed;

  it('finds sitemaps through robots.txt, and filters what they list', async () => {
    expect(await pagesAsked({})).toEqual(['/p/old', '/p/same-day', '/p/undated', '/help', '/p/ancient', '/news']);
    expect(await pagesAsked({ modifiedSince: '2026-01-31T12:00:00Z', followSitemaps: [/shop/, /old/] })).toEqual([
      '/p/same-day',
      '/p/undated',
      '/help',
    ]);
    expect(await pagesAsked({ filter: ({ lastmod }: any) => lastmod?.endsWith('30') })).toEqual(['/p/old']);
  });

  it('sends each page to its rule', async () => {
    const spider = defineSitemapSpider({
      ...basics,
      sitemapUrls: ({ args }) => [args.map!],
      rules: [{ allow: '/p/', deny: 'old', parse: labelled('product') }, { allow: 'help' }],
    });
    const { items } = await walkSite(
      spider,
      { ...site, '/p/undated': '', '/p/old': '', '/help': '' },
      { args: { map: 'https://example.com/shop.xml.gz' } },
    );
    expect(items).toEqual([{ product: '/p/undated' }, { page: '/help' }]);
  });

  it('explains a wrong definition', () => {
    expect(() => defineSitemapSpider({ ...basics, modifiedSince: '01/02/2026' })).toThrow(/2026-01-31/);
    expect(() => defineSitemapSpider({ name: 'a', sitemapUrls: [] })).toThrow(/add parse/);
    expect(() => defineSitemapSpider({ name: 'a', sitemap_urls: [] } as never)).toThrow(/add sitemapUrls/);
  });
});

it('the quotes spider pages through a tag and visits each author once', async () => {
  const quote = (text: string) =>
    `<div class=quote><span class=text>${text}</span><small class=author>Ann</small> <a href=/author/ann>about</a><a class=tag href=/tag/x>x</a></div>`;
  const site = {
    '/tag/x/': `${quote('One')}<li class=next><a href=page/2/>Next</a>`,
    '/tag/x/page/2/': quote('Two'),
    '/author/ann':
      '<h3 class=author-title>Ann\n</h3><span class=author-born-date>1900</span><div class=author-description> Wrote. </div>',
  };
  const { items } = await walkSite(quotes, site, { args: { site: 'https://example.com', tag: 'x' } });
  expect(items).toEqual([
    { text: 'One', author: 'Ann', tags: ['x'] },
    { name: 'Ann', born: '1900', biography: 'Wrote.' },
    { text: 'Two', author: 'Ann', tags: ['x'] },
  ]);
});
