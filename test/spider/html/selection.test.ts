import { describe, expect, it } from 'vitest';
import { makePage } from '../make-page.ts';

describe('a selection', () => {
  const page = makePage(
    '<ul id=u class=c><li> a&nbsp;<b>b</b>c<li>d<br>e<script>f</script></ul><i>&lt;p&gt;12 kg&lt;/p&gt;</i>',
  );

  it('gives readable text, exact values and attributes', () => {
    expect([page.css('ul').text(), page.css('li').text()]).toEqual(['a bc d e', 'a bc d e']);
    expect(page.css('li').texts()).toEqual(['a bc', 'd e']);
    expect(page.css('li::text').getAll()).toEqual([' a\u00a0', 'c', 'd', 'e']);
    expect([page.css('script').text(), page.css('ul').attr('ID'), page.css('ul').attrs()]).toEqual([
      'f',
      'u',
      { id: 'u', class: 'c' },
    ]);
  });

  it('keeps the order of a great many attributes', () => {
    const numbers = Array.from({ length: 100 }, (_, at) => String(at));
    const many = makePage(`<p ${numbers.map((number) => `a${number}=${number}`).join(' ')}>`);
    expect(many.xpath('//@a70 | //@*').getAll()).toEqual(numbers);
  });

  it('is harmless when empty', () => {
    const none = page.css('video').xpath('a').re(/b/).at(0);
    expect([none.length, none.get(), none.get('x'), none.text(), none.attr('a'), none.json(), none.table()]).toEqual([
      0,
      undefined,
      'x',
      '',
      undefined,
      undefined,
      [],
    ]);
  });

  it('chains in any order', () => {
    expect(
      page
        .css('i::text')
        .re('.+')
        .css('p')
        .xpath('text()')
        .re(/(\d+) (g)?/)
        .getAll(),
    ).toEqual(['12', '']);
    expect(page.css('li::text').at(-1).xpath('../../@id').get()).toBe('u');
    expect(
      page
        .css('ul')
        .css('> li')
        .filter((item) => item.css('b').length)
        .map((item, at) => [item.text(), at]),
    ).toEqual([['a bc', 0]]);
  });

  it('refuses to be saved in an item', () => {
    expect(() => JSON.stringify({ title: page.css('b') })).toThrow(/Call text\(\)/);
  });

  it.each([
    ['//a', /use xpath\(\)/],
    ['a >', /ends in a combinator/],
    ['a::before', /::text and ::attr/],
    ['a::text b', /must come last/],
    ['q:nth-child(x)', /not a CSS selector/],
    ['', /empty/],
  ])('explains the CSS selector "%s"', (selector, message) => expect(() => page.css(selector)).toThrow(message));

  it.each([
    ['//a[', /expected a name but found the end/],
    ['//a[contain(., "x")]', /Did you mean "contains"/],
    ['//ul[@id=$id]', /variables: \{ id/],
    ['count(1)', /expected nodes/],
    ['not()', /too few/],
    ['a b', /expected the end/],
    ['"a', /is wrong/],
  ])('explains the XPath %s', (expression, message) => expect(() => page.xpath(expression)).toThrow(message));

  it('keeps a variable as text', () => {
    expect(page.xpath('//ul[@id=$id]', { variables: { id: '" or "1' } }).length).toBe(0);
  });
});

describe('XML', () => {
  const xml = `<?xml version="1.0"?><?style a?><feed xmlns="urn:atom" xmlns:m="urn:media" xml:lang="en-GB">
    <title>A &amp; B</title><pubDate>1</pubDate><link>x</link><m:Thumb m:url="u"/><text><![CDATA[<b>&amp;</b>]]></text></feed>`;

  it.each(['application/atom+xml', 'text/html', 'text/plain', null])('is read as XML when served as %s', (type) => {
    expect(makePage(xml, { type }).css('link::text, pubDate::text, pubdate').getAll()).toEqual(['1', 'x']);
  });

  it.each([
    ['/feed/title/text()', 'A & B'],
    ['//m:Thumb', '<m:Thumb m:url="u"/>'],
    ['//a:feed/media:*/@media:url', 'u'],
    ['count(//media:title)', '0'],
    ['string(//text)', '<b>&amp;</b>'],
    ['concat(local-name(//m:*), " ", namespace-uri(//m:*), " ", count(/*/@*))', 'Thumb urn:media 1'],
    ['//title[lang("en")]/text()', 'A & B'],
    ['/processing-instruction("style")', '<?style a?>'],
  ])('%s', (expression, value) => {
    const namespaces = { a: 'urn:atom', media: 'urn:media' };
    expect(makePage(xml, { type: 'text/xml' }).xpath(expression, { namespaces }).getAll()).toEqual([value]);
  });

  it('takes prefixes in CSS', () => {
    expect(makePage(xml, { type: 'text/xml' }).css('m|Thumb[m|url]::attr(m:url)').get()).toBe('u');
  });
});

describe('structured data', () => {
  it('reads JSON-LD as publishers write it', () => {
    const blocks = [
      '{"@graph": [{"@type": ["Thing", "https://schema.org/Product"], "name": "a"}, {"@type": "Person"}]}',
      '{broken',
      '//<![CDATA[\n[{"@type": "Product", "name": "b,]\nc",},]\n//]]>',
    ];
    const page = makePage(blocks.map((json) => `<script type="application/ld+json">${json}</script>`).join(''));
    expect(page.jsonLd()).toHaveLength(3);
    expect(page.jsonLd('Product').map(({ name }) => name)).toEqual(['a', 'b,]\nc']);
  });

  it('reads Open Graph and embedded JSON', () => {
    const page =
      makePage(`<meta property=og:title content=" A "><meta property=og:title content=B><meta name=article:author content=C>
      <script id=d>{"a": "&amp;"}</script>`);
    expect([page.openGraph(), page.css('#d').json()]).toEqual([{ title: 'A', 'article:author': 'C' }, { a: '&amp;' }]);
  });

  it('reads tables with spans, several heading rows and inner tables', () => {
    const table = makePage(`<table><thead><tr><th rowspan=9>Name<th colspan=2>Size<th><tr><th>min<th>min</thead>
      <tfoot><tr><td>total</tfoot><tbody><tr><td rowspan=0>a<td colspan=2>1<tr><td>2<td><table><tr><td>3</table><td>4</table>`).css(
      'table',
    );
    expect(table.rows().slice(2)).toEqual([
      ['a', '1', '1', ''],
      ['a', '2', '3', '4'],
      ['total', '', '', ''],
    ]);
    expect(table.table()[1]).toEqual({ Name: 'a', 'Size min': '2', 'Size min (3)': '3', 'column 4': '4' });
  });

  it('refuses a table whose spans ask for a vast grid', () => {
    const page = makePage(`<table><tr>${'<td colspan=1000 rowspan=0>'.repeat(100)}${'<tr>'.repeat(1000)}`);
    expect(() => page.css('table').rows()).toThrow(/spans more than/);
  });
});

describe('Markdown', () => {
  it.each([
    ['<h2>A <i>b</i></h2><p>c<b> d </b>e<br>f<hr>', '## A *b*\n\nc **d** e  \nf\n\n---'],
    [
      '<a href="a(1)#b"><img src=/i.png alt="[c]"> d</a> <a href="javascript:x">e</a>',
      '[![\\[c\\]](https://example.com/i.png) d](https://example.com/dir/a\\(1\\)#b) e',
    ],
    ['<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol>', '9. a\n   - b\n10. c\n\n    d'],
    ['<blockquote><p>a<p>b</blockquote>', '> a\n>\n> b'],
    [
      '<pre><code class=language-js>\n  a ``` *b*\n</code></pre><code>c`</code>',
      '````js\n  a ``` *b*\n````\n\n`` c` ``',
    ],
    ['<table><tr><th>a|b<th>c<tr><td colspan=2>d</table>', '| a\\|b | c |\n| --- | --- |\n| d | d |'],
    ['<p># a *b* snake_case &lt;i> [c]<p>1. d<p>- e', '\\# a \\*b\\* snake_case \\<i> \\[c\\]\n\n1\\. d\n\n\\- e'],
    ['a<script>b</script><p hidden>c</p><button>d</button>', 'a'],
  ])('%s', (html, markdown) => {
    expect(makePage(html).css('body').markdown()).toBe(markdown);
  });

  it.each([
    '<header>Site</header><main><nav>Menu</nav><h1>Title</h1><p>The story of the day.</main><p>Legal',
    '<div class=menu>Home</div><div class=sidebar><h1>Title</h1><p>The story of the day.</div><footer>Legal</footer>',
    '<p>Intro<article><header><h1>Title</h1></header>The story of the day.<aside>Ad</aside></article>',
  ])('keeps the main content of %s', (html) => {
    expect(makePage(html).markdown()).toBe('# Title\n\nThe story of the day.');
  });
});
