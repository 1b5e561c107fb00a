import { describe, expect, it } from 'vitest';
import { readSitemap } from '../../src/spider/sitemaps/read.ts';
import { bytesOf, isMissing } from './files.ts';

const read = (file: string) => readSitemap(bytesOf(`sitemaps/${file}`), 'http://example.com/map', { maxBytes: 1e6 });

describe.skipIf(isMissing('sitemaps'))('the sitemaps of crawler-commons', () => {
  it.each([
    ['sitemap.txt', 2, 0],
    ['sitemap-with-bom.txt', 2, 0],
    ['xmlSitemap.gz', 5, 0],
    ['sitemap.badns.xml', 2, 0],
    ['atom.xml', 1, 0],
    ['sitemap.index.xml', 0, 15],
    ['extension/hebdenbridgetimes-articles-sitemap.xml', 74, 0],
    ['extension/sitemap-links.xml', 3, 0],
    ['extension/sitemap-mobile.xml', 3, 0],
    ['extension/sitemap-videos.xml', 3, 0],
    ['extension/sitemap-news.xml', 2, 0],
    ['extension/pagemaps-sitemap.xml', 2, 0],
    ['extension/sitemap-images.xml', 1, 0],
  ])('finds in %s %i pages and %i sitemaps', (file, pageCount, sitemapCount) => {
    const { pages, sitemaps } = read(file);
    expect([pages.length, sitemaps.length]).toEqual([pageCount, sitemapCount]);
  });

  it('reads pictures, alternates and entities', () => {
    expect(read('extension/sitemap-images.xml').pages[0].images).toHaveLength(2);
    expect(read('extension/sitemap-links.xml').pages[0].alternates).toHaveLength(3);
    expect(read('sitemap.index.xml').sitemaps[0].url).toMatch(/\d&lang=en$/);
  });
});
