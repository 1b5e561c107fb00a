import { describe, expect, it } from 'vitest';
import { builtInSpider } from '../../src/spider/builtin.ts';
import { isHtml } from '../../src/spider/content-type.ts';
import { imagesOf } from '../../src/spider/html/images/index.ts';
import { insideOf } from '../../src/spider/page.ts';
import { buildRequest } from '../../src/spider/request/build.ts';
import { makePage } from './make-page.ts';
import { linksTo, sitemapOf, walkSite, type Site } from './walk-site.ts';

const site = builtInSpider('site')!;
const crawl = (pages: Site, settings = {}, data?: object) =>
  walkSite(site, pages, { settings: { sitemaps: false, ...settings } }, [
    buildRequest('https://example.com/', { data }),
  ]);

describe('the site spider', () => {
  it('yields each HTML page with the seed’s other columns', async () => {
    const pages = {
      '/': '<title>Home</title><img src=a.png><iframe src=/b></iframe><area href=/c>',
      '/b': '<p>',
      '/c': { body: linksTo('/d'), type: 'text/plain' },
    };
    const { items, fetched } = await crawl(pages, {}, { client: 'Ann', title: 'theirs' });
    expect(fetched).toEqual(['/', '/b', '/c']);
    const columns = { client: 'Ann', seed_title: 'theirs' };
    expect(items).toEqual([
      { url: 'https://example.com/', status: 200, title: 'Home', images: ['https://example.com/a.png'], ...columns },
      { url: 'https://example.com/b', status: 200, title: '', images: [], ...columns },
    ]);
  });

  it('adds each page’s content when asked, and keeps a seed’s columns apart from it', async () => {
    const pages = { '/': '<html lang=en><title>Home</title><meta name=author content="Ann Lee"><p>Welcome.' };
    const { items } = await crawl(pages, { content: true }, { author: 'theirs' });
    const content = { headline: 'Home', author: 'Ann Lee', published: null, language: 'en', markdown: 'Welcome.' };
    expect(items).toEqual([
      { url: 'https://example.com/', status: 200, title: 'Home', images: [], ...content, seed_author: 'theirs' },
    ]);
  });

  it('reads the sitemaps that robots.txt names, unless told not to', async () => {
    const pages = {
      '/': '<p>',
      '/robots.txt': 'sitemap: /map.xml',
      '/map.xml': sitemapOf('/hidden'),
      '/hidden': '<p>',
    };
    expect((await crawl(pages)).fetched).toEqual(['/']);
    const { items, fetched } = await crawl(pages, { sitemaps: true }, { client: 'Ann' });
    expect(fetched).toEqual(['/', '/robots.txt', '/map.xml', '/hidden']);
    expect(items[1]).toMatchObject({ url: 'https://example.com/hidden', client: 'Ann' });
  });

  it.each<[Site, number]>([
    [{ '/': { body: sitemapOf('/hidden'), type: 'text/xml' } }, 1],
    [{ '/sitemap.xml': sitemapOf('/hidden') }, 2],
    [{}, 1],
    [{ '/robots.txt': '<h1>Not found</h1>', '/sitemap.xml': '<h1>Not found</h1>' }, 1],
    [{ '/sitemap.xml': { body: 'Not found', type: 'text/plain' } }, 1],
  ])('tries /sitemap.xml otherwise, and does not mind if it is missing (%#)', async (more, count) => {
    const { items, failed } = await crawl({ '/': '<p>', '/hidden': '<p>', ...more }, { sitemaps: true });
    expect([items.length, failed]).toEqual([count, []]);
  });
});

it.each<[string | null, string | Buffer, boolean]>([
  ['TEXT/HTML ; charset=x', '', true],
  ['application/xhtml+xml', '', true],
  ['text/plain, text/html', '', true],
  ['text/xml', '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">', true],
  [null, '\ufeff\n<!DOCTYPE HTML>', true],
  ['', Buffer.from('\ufeff<html>', 'utf16le'), true],
  ['html', '<center><h1>Hello', true],
  [null, '%PDF-1.7 <html>', false],
  [null, '<?xml version="1.0"?><rss>', false],
  ['image/svg+xml', '<svg>', false],
  ['application/json', '<html>', false],
])('isHtml: %s, %s', (type, body, expected) => {
  expect(isHtml(makePage(body, { type }))).toBe(expected);
});

it.each([
  ['<img src=/a srcset=" /w_1,h_2/b 1x,/c (x, y) 2x, /d,, /a">', ['/a', '/w_1,h_2/b', '/c', '/d']],
  ['<picture><source srcset=/a data-srcset="/b 2x"><img></picture><video><source src=/v></video>', ['/a', '/b']],
  [
    '<img src="data:image/gif;base64,R0" data-src=/a data-lazy-src=/b data-original=/c data-lazy=true>',
    ['/a', '/b', '/c'],
  ],
  [
    '<meta property=og:image content=/a><meta property=og:image:width content=9><noscript><img src=/b></noscript>',
    ['/b', '/a'],
  ],
  ['<img src=""><img src="#"><template><img src="{{a}}"></template><base href=/x/><img src=b>', ['/x/b']],
])('imagesOf %s', (html, paths) => {
  for (const exactHtml of [false, true]) {
    expect(imagesOf(insideOf(makePage(html, { settings: { exactHtml } })).document)).toEqual(
      paths.map((path) => `https://example.com${path}`),
    );
  }
});
