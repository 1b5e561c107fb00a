import { describe, expect, it } from 'vitest';
import { makePage } from '../../../src/devtools/testing/index.ts';

const PROSE = `<p>${'We left the hut at dawn, and walked along the ridge until the fog had lifted. '.repeat(4)}</p>`;
const BODY = PROSE.repeat(4);
const jsonLd = (value: unknown) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const meta = (name: string, content: string) => `<meta property="${name}" content="${content}">`;
const post = (above: string, below = '', after = '') =>
  `<title>A walk - Hill Notes</title><main><article><h1>A walk</h1>${above}${BODY}${below}</article>${after}</main>`;
const contentOf = (html: string, url = 'https://hills.test/walk') => makePage(html, { url }).content();

describe('the headline', () => {
  it.each([
    ['<title>A walk | Hill Notes</title><h1>A walk</h1>', 'A walk'],
    ['<title>Hill Notes: A walk</title><h1><a href="/">Hill Notes</a></h1><h3>A walk</h3>', 'A walk'],
    ['<title>A walk - Notes from the Hills</title><h1>Notes from the Hills</h1><h2>A walk</h2>', 'A walk'],
    ['<title>trips:t1 [Club wiki]</title><h1 class="logo">Club wiki</h1><main><h1>Trip 1</h1></main>', 'Trip 1'],
    ['<title>Docs</title><h1>Install<a class="headerlink" href="#install">¶</a></h1>', 'Install'],
    ['<title>Up - and down again | Hill Notes</title>', 'Up - and down again'],
    [`<title>Hill Notes » A walk</title>${meta('og:site_name', 'Hill Notes')}`, 'A walk'],
    [`${meta('og:title', 'Hill Notes')}<title>A walk | Hill Notes</title>`, 'A walk'],
    [jsonLd({ '@type': 'NewsArticle', headline: 'Rain &amp; fog - a day out' }), 'Rain & fog - a day out'],
    ['<title>Rope</title><div class="cookie-modal"><h1>Your privacy</h1></div>', 'Rope'],
    ['<title>山の散歩｜ヒルノート</title><h1>山の散歩</h1>', '山の散歩'],
    ['<h2>A walk</h2>', 'A walk'],
    ['', null],
  ])('of %s', (html, headline) => expect(contentOf(html + PROSE).headline).toBe(headline));
});

describe('the author', () => {
  const article = (author: unknown) => jsonLd({ '@type': 'BlogPosting', author });
  it.each([
    [article([{ name: 'Ann Lee' }, 'Bo Wu', { givenName: 'Cy', familyName: 'Orr' }]), 'Ann Lee, Bo Wu, Cy Orr'],
    [
      jsonLd({
        '@graph': [
          { '@type': ['Article'], author: { '@id': '#a' } },
          { '@id': '#a', name: 'Ann Lee' },
        ],
      }),
      'Ann Lee',
    ],
    ['<script type="application/ld+json">{"@type": "Article", "author": "Ann Lee",}</script>', 'Ann Lee'],
    [article('#nobody'), null],
    [meta('citation_author', 'Ann Lee') + meta('citation_author', 'Bo Wu'), 'Ann Lee, Bo Wu'],
    [meta('article:author', 'https://social.test/ann'), null],
    [`${article('admin')}<p>By Ann Lee</p>`, 'Ann Lee'],
    ['<p class="byline">By <a href="/author/admin">admin</a></p>', 'admin'],
    ['<p>By Ann Lee | March 4, 2026</p>', 'Ann Lee'],
    ['<p>Posted on 4 March 2026 by Ann Lee in Walks</p>', 'Ann Lee'],
    ['<p>Posted in <a href="/walks">Walks</a> by <a href="/ann">Ann Lee</a></p>', 'Ann Lee'],
    ['<p>By <a href="/a">Ann Lee</a> and <a href="/b">Bo Wu</a></p>', 'Ann Lee, Bo Wu'],
    ['<p>Von Jörg van der Berg</p>', 'Jörg van der Berg'],
    ['<p>Publié le 4 mars 2026 par Anne Lévy</p>', 'Anne Lévy'],
    ['<p>作者：李明</p>', '李明'],
    ['<p>Автор: Иван Петров, 4 марта 2026</p>', 'Иван Петров'],
    ['<p>بقلم: أحمد علي</p>', 'أحمد علي'],
    ['<div itemprop="author" itemscope><meta itemprop="name" content="Ann Lee"></div>', 'Ann Lee'],
    ['<a class="p-author h-card" href="/">Ann Lee</a>', 'Ann Lee'],
    ['<span class="author">ann_lee</span>', 'ann_lee'],
    ['<address>By Ann Lee, Staff Writer</address>', 'Ann Lee'],
    ['<p><b>Reviewed</b> by <a href="/author/bo">Bo Wu</a>. Written by <i>Ann Lee</i></p>', 'Ann Lee'],
    ['<p>By far the best walk of the year</p>', null],
    ['<p>By Monday we were tired.</p>', null],
    ['<p>Photo by Bo Wu</p><figure><figcaption>By Bo Wu</figcaption></figure>', null],
  ])('in %s', (html, author) => expect(contentOf(post(html)).author).toBe(author));
});

describe('the date', () => {
  const stated = (date: string) => meta('article:published_time', date);
  it.each([
    [jsonLd({ '@type': 'Article', dateModified: '2026-05-01', datePublished: '2026-03-04' }), '2026-03-04'],
    [stated('2026-03-04T23:30:00.123-0800'), '2026-03-04T23:30:00-08:00'],
    [stated('2026-03-04 09:30'), '2026-03-04T09:30:00'],
    [stated('Wed, 04 Mar 2026 09:30:00 GMT'), '2026-03-04T09:30:00Z'],
    [stated('Wed Mar 04 09:30:00 UTC 2026'), '2026-03-04T09:30:00Z'],
    [stated('March 4, 2026 9:30 AM EST'), '2026-03-04T09:30:00-05:00'],
    [stated('1772616600'), '2026-03-04T09:30:00Z'],
    [stated('20260304'), '2026-03-04'],
    [stated('2026-02-30'), null],
    [stated('0001-01-01T00:00:00Z'), null],
    [stated('1970-01-01T00:00:00Z'), null],
    [meta('citation_publication_date', '2026/03'), '2026-03'],
    [meta('DCTERMS.issued', 'March 2026'), '2026-03'],
    [meta('article:modified_time', '2026-03-04'), null],
    ['<time datetime="2026-03-04T09:30+01:00">Yesterday</time>', '2026-03-04T09:30:00+01:00'],
    ['<abbr class="published" title="2026-03-04">Wednesday</abbr>', '2026-03-04'],
    ['<p>Updated May 1, 2026</p><p>Published March 4th, 2026 at 9:30 pm</p>', '2026-03-04T21:30:00'],
    ['<p>Published: 4 March 2026 | Updated: 1 May 2026</p>', '2026-03-04'],
    ['<p>Updated: 1 May 2026 | Published: 4 March 2026</p>', '2026-03-04'],
    ['<p>By Ann Lee, updated May 1, 2026</p>', '2026-05-01'],
    ['<p>Published March 2026</p>', '2026-03'],
    ['<p><b>4</b> <i>Mar</i> <b>2026</b></p>', '2026-03-04'],
    ['<p>2026年3月4日</p>', '2026-03-04'],
    ['<p>25/03/2026</p>', '2026-03-25'],
    ['<p>03/04/2026</p>', null],
    ['<p>3 days ago</p><p>© 2026</p>', null],
    ['<p>The path was closed on 4 March 2026.</p>', null],
    ['<p>Deadline: 4 March 2026</p>', null],
    ['<p>2026 Mar 4</p>', '2026-03-04'],
    ['<p class="date">3/25/26</p>', '2026-03-25'],
    [`<p class="date">Mar 4 '26</p>`, '2026-03-04'],
    ['<p>3.25.26</p>', null],
    ['<span class="date" data-timestamp="1772616600">2 days ago</span>', '2026-03-04T09:30:00Z'],
    [`<p>LEEDS, March 4, 2026 /Wire/ -- ${'Acme said that it will open a shop. '.repeat(9)}</p>`, '2026-03-04'],
    ['<p>FOR IMMEDIATE RELEASE: March 4, 2026</p>', '2026-03-04'],
    [
      '<p class="posted-on"><time class="updated">May 1, 2026</time><time class="published">March 4, 2026</time></p>',
      '2026-03-04',
    ],
    [meta('article:post_date', '2026-03-04'), '2026-03-04'],
    ['<link rel="canonical" href="https://hills.test/2026/03/04/a-walk">', '2026-03-04'],
    [jsonLd({ '@type': 'WebPage', mainEntity: [{ '@type': 'Article', datePublished: '2026-03-04' }] }), '2026-03-04'],
    [jsonLd({ '@type': 'JobPosting', datePosted: '2026-03-04' }), '2026-03-04'],
    [jsonLd({ '@type': 'VideoObject', name: 'A walk', uploadDate: '2026-03-04' }), '2026-03-04'],
    [jsonLd({ '@type': 'VideoObject', name: 'Our advert', uploadDate: '2026-03-04' }), null],
    [jsonLd({ '@type': 'Article', comment: { datePublished: '2026-05-01' } }), null],
    [`${meta('og:type', 'article')}<script>s = {"publishedAt":"2026-03-04"}</script>`, '2026-03-04'],
    [`${meta('og:type', 'article')}<script>s = [{"pubDate":"2026-03-04"}, {"pubDate":"2026-05-01"}]</script>`, null],
    [stated('2026-05-01') + meta('pubdate', '2026-03-04'), '2026-03-04'],
    [`${stated('2026-03-05T02:00Z')}<time datetime="2026-03-04T21:00-05:00"></time>`, '2026-03-04T21:00:00-05:00'],
    [stated('2026-03-05T02:00Z') + meta('og:url', '/2026/03/04/a-walk'), '2026-03-04'],
    [
      `${jsonLd({ '@type': 'Article', datePublished: '2026-05-01T10:00Z', dateModified: '2026-05-01T10:00Z' })}<p>4 March 2026</p>`,
      '2026-03-04',
    ],
  ])('in %s', (html, published) => expect(contentOf(post(html)).published).toBe(published));

  it.each([
    ['en-US', '03/04/2026', '2026-03-04'],
    ['en-GB', '03/04/2026', '2026-04-03'],
    ['de', '03.04.2026', '2026-04-03'],
    ['de', '4. März 2026, 09:30 Uhr', '2026-03-04T09:30:00'],
    ['es', 'miércoles, 4 de marzo de 2026', '2026-03-04'],
    ['pl', '4 listopada 2026', '2026-11-04'],
    ['hr', '4. listopada 2026.', '2026-10-04'],
    ['ru', '4 марта 2026 г.', '2026-03-04'],
    ['en', `03/04/2026${meta('og:locale', 'en_GB')}`, '2026-04-03'],
    ['zz', '03/04/2026', null],
  ])('in %s, written as %s', (language, written, published) =>
    expect(contentOf(`<html lang="${language}">${post(`<p>${written}</p>`)}`).published).toBe(published),
  );

  it.each([
    ['/2026/03/04/a-walk/', '2026-03-04'],
    ['/world/2026/mar/04/a-walk', '2026-03-04'],
    ['/item/20110512-blue-sock', null],
    ['/2026/03/04/', null],
    ['/2026/03/a-walk/', null],
  ])('in the address %s', (path, published) =>
    expect(contentOf(post(''), `https://hills.test${path}`).published).toBe(published),
  );
});

describe('whose name and date count', () => {
  const byline = (name: string, day: string) =>
    `<span class="byline">By <a rel="author" href="/${day}">${name}</a></span> <time class="published" datetime="${day}">then</time>`;
  const [own, other] = [byline('Ann Lee', '2026-03-04'), byline('Bo Wu', '2026-05-01')];
  const teaser = `<article><h2><a href="/other">Another walk</a></h2>${PROSE}${other}</article>`;
  const others = `<ol id="comments"><li>${other}${PROSE}</ol><aside>${other}</aside><section>${teaser}${teaser}</section>`;
  const member = (name: string, day: string) =>
    `<div class="post"><a href="/members/${name}">${name}</a><p>Joined: 2 May 2019</p><time datetime="${day}"></time>${PROSE}</div>`;
  const ann = { author: 'Ann Lee', published: '2026-03-04' };
  const nobody = { author: null, published: null };

  it.each([
    ['a byline under the headline', post(own, '', others), ann],
    ['a byline at the end', post('', `<footer>${own}</footer>`, others), ann],
    ['a post with no byline', post('', '', others), nobody],
    ['comments with no class', post('', '', `<div><h2>2 comments</h2><p>${other}</p></div>`), nobody],
    ['teasers with no class', post('', '', `<div><h2>You may also like</h2><p>${other}</p></div>`), nobody],
    ['the next post', post('', '', '<a rel="next" href="/b"><time class="published">1 May 2026</time></a>'), nobody],
    ['a short post with no byline', `<article><h1>A walk</h1><p>Fog.</p></article>${others}`, nobody],
    ['a list of posts', `<title>Walks</title><main><h1>Walks</h1>${teaser.repeat(3)}</main>`, nobody],
    ['a list of posts with no heading', `<main>${teaser.repeat(3)}</main>`, nobody],
    [
      'a list in JSON-LD',
      jsonLd(
        ['A', 'B'].map((headline) => ({
          '@type': 'BlogPosting',
          headline,
          author: headline.repeat(3),
          datePublished: '2026-05-01',
        })),
      ) + `<h1>Walks</h1>${PROSE}`,
      nobody,
    ],
    [
      'a product with reviews',
      `${jsonLd([{ '@type': 'Product' }, { '@type': 'Review', author: 'Bo Wu' }])}<h1>Rope</h1>${other}${PROSE}`,
      nobody,
    ],
    [
      'a thread',
      `<h1>Which boots?</h1>${member('ann', '2026-03-04')}${member('bo', '2026-05-01')}`,
      { author: 'ann', published: '2026-03-04' },
    ],
    [
      'a wiki’s last change',
      `<main><h1>Trip</h1>${PROSE}<div>Last modified: 2026/03/04 09:30 by <bdi>Bo Wu</bdi></div></main>`,
      nobody,
    ],
    ['a site’s footer', `<h1>About</h1>${PROSE}<div class="footer">Site by Bo Wu. 4 March 2026</div>`, nobody],
    [
      'today’s date in the masthead',
      `<header><a href="/">Hill Notes</a><p class="date">4 March 2026</p></header>${post('')}`,
      nobody,
    ],
  ])('%s', (_, html, expected) => expect(contentOf(html)).toMatchObject(expected));
});

it.each([
  ['<html lang="EN_us">', {}, 'en-US'],
  ['<html lang="zh-hant-tw">', { 'content-language': 'de' }, 'zh-Hant-TW'],
  ['<html lang="">', { 'content-language': 'de' }, 'de'],
  [`<html lang="{{lang}}">${meta('og:locale', 'pt_BR')}`, {}, 'pt-BR'],
  ['<html lang="und">', { 'content-language': 'de, en' }, null],
])('the language of %s with the headers %j', (html, headers, language) =>
  expect(makePage(html + PROSE, { headers }).content().language).toBe(language),
);

it.each([
  ['application/json', '{"title": "<h1>A walk</h1>"}'],
  ['application/rss+xml', '<rss><channel><title>Walks</title></channel></rss>'],
  ['image/png', Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff])],
])('%s has no headline, author, date or language', (type, body) => {
  const content = makePage(body, { headers: { 'content-type': type } }).content();
  expect(content).toMatchObject({ headline: null, author: null, published: null, language: null });
});

it('gives the same Markdown as page.markdown()', () => {
  const page = makePage(post(''));
  expect(page.content().markdown).toBe(page.markdown());
  expect(page.markdown()).toContain('We left the hut');
});
