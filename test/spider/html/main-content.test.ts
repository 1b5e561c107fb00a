import { describe, expect, it } from 'vitest';
import { makePage } from '../make-page.ts';

const SENTENCES = {
  English: 'The path climbs through the beech wood, crosses two streams and comes out above the village.',
  German: 'Der Weg steigt durch den Buchenwald, quert zwei Bäche und endet oberhalb des Dorfes.',
  Chinese: '小路穿过山毛榉林，跨过两条小溪，最后到达村庄的上方。',
  Japanese: '道はブナの森を登り、二つの沢を渡って、村の上に出ます。',
  Arabic: 'يصعد الدرب عبر غابة الزان، ويعبر جدولين، ثم ينتهي فوق القرية.',
};
const times = (count: number, make: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => make(at)).join('');
const prose = (mark: string, count: number, sentence = SENTENCES.English): string =>
  times(count, (at) => `<p>${mark}${at} ${sentence.repeat(3)}</p>`);
const links = (mark: string): string => `<ul>${times(8, (at) => `<li><a href="/${at}">${mark} ${at}</a>`)}</ul>`;
const site = (
  content: string,
  head = '',
): string => `<!doctype html><html><head><title>A walk - Hills</title>${head}<body>
  <header><a href="/"><img src="/logo.png"></a><nav>${links('AROUND')}</nav></header>
  ${content}
  <div class="sidebar"><h3>AROUND</h3>${links('AROUND')}<img src="/banner.png"></div>
  <footer><p>AROUND © 2026 Hills. All rights reserved.</footer>`;
const markdownOf = (html: string): string => makePage(html).markdown();

describe('the main content', () => {
  it.each(Object.entries(SENTENCES))('is the whole of an article in %s, with nothing from around it', (_, sentence) => {
    const markdown = markdownOf(
      site(`<div><h1>A walk</h1><div>${prose('FIRST', 4, sentence)}<p>Short<h2>Kit</h2><ul><li>Map<li><a href="/boots">Boots</a></ul>
        <table><tr><th>Day<th>km<tr><td>1<td>12</table><pre><span class="comment"># go</span>\nwalk()</pre>
        <figure><img src="/ridge.jpg" alt="Ridge"><figcaption>At dawn</figcaption></figure>${prose('LAST', 3, sentence)}</div></div>`),
    );
    expect(markdown).toMatch(/^# A walk\n\nFIRST0 /);
    expect(markdown.match(/FIRST|LAST/g)).toHaveLength(7);
    expect(markdown).toContain(
      [
        'Short',
        '## Kit',
        '- Map\n- [Boots](https://example.com/boots)',
        '| Day | km |\n| --- | --- |\n| 1 | 12 |',
        '```\n# go\nwalk()\n```',
        '![Ridge](https://example.com/ridge.jpg)',
        'At dawn',
      ].join('\n\n'),
    );
    expect(markdown).not.toMatch(/AROUND|logo|banner/);
  });

  it.each([
    `<div id="comments" class="comments-area"><h2>COMMENTS</h2><ol class="comment-list">${times(5, () => `<li class="comment"><img src="/face.png">${prose('COMMENT', 3)}`)}</ol></div>`,
    `<div class="wp-block-comments"><h2>COMMENTS</h2><div class="wp-block-comment-content">${prose('COMMENT', 9)}</div></div>`,
    '<div id="respond"><h3>COMMENT here</h3><form><p>COMMENT: your address stays private.<textarea></textarea></form></div>',
  ])('of a short post has none of its comments: %#', (comments) => {
    const post = '<h1>A walk</h1><div class="entry-content"><p>We went up.<p>It rained.</div>';
    expect(markdownOf(site(`<main>${post}${comments}</main>`))).toBe('# A walk\n\nWe went up.\n\nIt rained.');
  });

  it('of a blog post has no comments, though its address is like a forum’s', () => {
    const comments = `<div class="comments">${prose('COMMENT', 5)}</div>`;
    const html = site(
      `<h1>A walk</h1>${prose('TEXT', 3)}${comments}`,
      '<script type="application/ld+json">{"@type":"BlogPosting"}</script>',
    );
    expect(
      makePage(html, { url: 'https://example.com/topic/walks' })
        .markdown()
        .match(/TEXT|COMMENT/g),
    ).toEqual(['TEXT', 'TEXT', 'TEXT']);
  });

  it('keeps a manual’s section on comments', () => {
    const section = `<section id="comments"><h2>Comments</h2>${prose('ABOUT', 2)}<pre><span class="comment">// x</span></pre></section>`;
    expect(markdownOf(site(`<main><h1>Syntax</h1>${prose('TEXT', 3)}${section}</main>`))).toContain('ABOUT1');
  });

  it.each([
    ['<div>', '<script type="application/ld+json">{"@type":"DiscussionForumPosting"}</script>'],
    ['<div>', '<link rel="canonical" href="https://example.com/forum/12">'],
    ['<noscript>', '<link rel="canonical" href="https://example.com/t/a-walk/12">'],
  ])('of a forum is every post, in a %s with %s', (tag, head) => {
    const post = (at: number): string =>
      `<div class="comment"><div class="author"><a href="/u/${at}">user${at}</a></div><div class="comment-body">${at === 3 ? '<p>POST Thanks!' : prose(`POST${at}-`, 1)}</div></div>`;
    const markdown = markdownOf(site(`${tag}<h1>A walk</h1>${times(7, post)}${tag.replace('<', '</')}`, head));
    expect(markdown.match(/POST/g)).toHaveLength(7);
    expect(markdown).not.toContain('AROUND');
  });

  it.each([
    [
      'the site’s name',
      '<meta property="og:site_name" content="Форум туристов">',
      '<div>',
      `<div>${prose('POST', 1)}</div>`,
    ],
    ['its wrapper’s class', '', '<div class="thread-view">', `<div>${prose('POST', 1)}</div>`],
    [
      'having nothing else',
      '',
      '<div>',
      `<div class="comment"><div class="comment-body">${prose('POST', 1)}</div></div>`,
    ],
  ])('of a thread that is known only by %s has the replies that it calls comments', (_, head, tag, first) => {
    const reply = (at: number): string =>
      `<div class="comment"><b>user${at}</b><div class="comment-body">${prose(`POST${at}-`, 1)}</div></div>`;
    expect(markdownOf(site(`${tag}<h1>A walk</h1>${first}${times(5, reply)}</div>`, head)).match(/POST/g)).toHaveLength(
      6,
    );
  });

  it('of a post that is only a picture has no comments', () => {
    const comments = `<div class="comments">${times(4, (at) => `<div class="comment">${prose(`COMMENT${at}-`, 1)}</div>`)}</div>`;
    expect(markdownOf(site(`<main><h1>A walk</h1><img src="/a.jpg">${comments}</main>`))).toBe(
      '# A walk\n\n![](https://example.com/a.jpg)',
    );
  });

  it.each([
    ['<div class="toctree-wrapper">', '</div>'],
    ['<nav class="toc">', '</nav>'],
    ['', ''],
  ])('of a chapter’s page has its table of contents, in %j', (open, close) => {
    const sections = times(40, (at) => `<li><a href="/${at}.html">SECTION ${at}: crossing a stream</a>`);
    const markdown = markdownOf(
      site(`<main><h1>A walk</h1>${prose('TEXT', 1)}${open}<ul>${sections}</ul>${close}</main>`),
    );
    expect(markdown.match(/TEXT|SECTION/g)).toHaveLength(41);
    expect(markdown).not.toContain('AROUND');
  });

  it.each([1, 8])('of a wiki’s page with %i paragraphs has neither its id nor the time of its last change', (count) => {
    const page = `<div class="pageId">AROUND:walk</div><div class="page"><h1>A walk</h1><div>${prose('TEXT', count)}</div></div>`;
    const markdown = markdownOf(
      site(`<main>${page}<div class="docInfo">AROUND.txt · Zuletzt geändert: 2026/01/04 von ann</div></main>`),
    );
    expect(markdown.match(/TEXT|AROUND/g)).toEqual(Array.from({ length: count }, () => 'TEXT'));
  });

  describe('of a product', () => {
    const description = 'A light boot of waxed leather, with a sole that grips on wet rock and laces that stay tied.';
    const head = `<script type="application/ld+json">${JSON.stringify({ '@type': 'Product', offers: { '@type': 'Offer' }, description: `<p>${description}</p>` })}</script>`;
    const reviews = `<div class="reviews">${times(9, (at) => `<div class="review">${prose(`REVIEW${at}-`, 1)}</div>`)}</div>`;

    it.each([
      ['on the page', `<p>${description}`],
      ['in a closed drawer', `<dialog><p>${description}</dialog>`],
      ['only in its JSON-LD', ''],
    ])('has its description once when that is %s, and no reviews', (_, shown) => {
      const markdown = markdownOf(
        site(`<main><div><h1>A walk</h1><div class="price-and-rating">€120</div>${shown}</div>${reviews}</main>`, head),
      );
      expect(markdown.split(description)).toHaveLength(2);
      expect(markdown).toContain('€120');
      expect(markdown).not.toMatch(/REVIEW|AROUND|<p>/);
    });
  });

  it('of an article that a script would write is the text in its JSON-LD, as plain text', () => {
    const json = JSON.stringify({
      '@type': 'NewsArticle',
      articleBody: 'We went *up* &amp; down.\n# It rained all day.',
    });
    expect(markdownOf(`<script type="application/ld+json">${json}</script><div id="app"></div>`)).toBe(
      'We went \\*up\\* & down.\n\n\\# It rained all day.',
    );
  });

  it('of a gallery is its pictures and their captions', () => {
    const figures = times(
      12,
      (at) => `<figure><a href="/big/${at}.jpg"><img src="/${at}.jpg"></a><figcaption>View ${at}</figcaption></figure>`,
    );
    const markdown = markdownOf(site(`<div><h1>A walk</h1><div>${figures}</div></div>`));
    expect(markdown.match(/!\[\]/g)).toHaveLength(12);
    expect(markdown.match(/View \d/g)).toHaveLength(12);
  });

  it.each([
    ['', ''],
    ['Hello', 'Hello'],
    ['<img src="/a.jpg" alt="A">', '![A](https://example.com/a.jpg)'],
    ['<h1>Hours</h1><p>Mon: 9–5<p><a href="/map">Map</a>', '# Hours\n\nMon: 9–5\n\n[Map](https://example.com/map)'],
    ['<h2>Kit<a href="#kit">¶</a></h2><p>A<span hidden>B</span><button>Copy</button><p hidden>C', '## Kit\n\nA'],
    ['<img data-src="/a.jpg"><noscript><img src="/a.jpg"></noscript>', '![](https://example.com/a.jpg)'],
    ['<p><span>Case</span><span>Steel</span> <span>T</span><span>he</span>', 'Case Steel The'],
    [
      '<p><span>$</span><span>19</span><span>.99</span> <span>12</span><span>GB</span> <span>kr</span><span>NOK</span>',
      '$19.99 12GB krNOK',
    ],
    [
      '<p><span>O</span><span>NCE</span> <span>i</span><span>Phone</span> <span>Mc</span><span>Coy</span>',
      'ONCE iPhone McCoy',
    ],
    [
      '<main><div><h1>Visit</h1><p>Do come.</div><div>4 High Street</div></main>',
      '# Visit\n\nDo come.\n\n4 High Street',
    ],
    [
      '<h1>Boot</h1><div role="tabpanel"><p>It is light.</div><div role="tabpanel" hidden><p>600 g</div>',
      '# Boot\n\nIt is light.\n\n600 g',
    ],
    ['<h1>Today</h1><div>Mist</div><div id="comments"><div class="comment"><p>What a fine view.', '# Today\n\nMist'],
    ['<blockquote><p>Walk on.<footer>Ann</footer></blockquote>', '> Walk on.\n>\n> Ann'],
  ])('of the small page %j is all that it shows', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });

  it('has the text of a table whose spans ask for a vast grid', () => {
    expect(markdownOf(`<table><tr>${'<td colspan=1000>cell'.repeat(6)}${'<tr>'.repeat(1000)}`)).toContain('cell');
  });
});
