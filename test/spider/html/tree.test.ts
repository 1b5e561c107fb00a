import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RequestError } from '../../../src/util/errors.ts';
import { makePage, pathsOf } from '../make-page.ts';

const LINKS = 'a, area, frame, iframe';
const both = (html: string, settings = {}) =>
  [false, true].map((exactHtml) => makePage(html, { settings: { ...settings, exactHtml } }));

describe('links and titles, as a browser finds them', () => {
  it.each<[string, string, string[], string?]>([
    ['an SVG title', '<svg><title>icon</title></svg><title>page</title>', [], 'page'],
    ['only an SVG title', '<p><svg><title>icon</svg><a href=/a>', ['/a']],
    ['an empty SVG title', '<svg><title/><style/></svg><a href=/a>', ['/a']],
    ['an unclosed title', '<title>one <a href=/a>two', [], 'one <a href=/a>two'],
    ['white space and entities in a title', '<title>\r\n a &amp;\tb&nbsp;</title><title>c</title>', [], 'a & b\u00a0'],
    [
      'NUL bytes',
      '<title>a\0b</title>\0<a href="/a\0">x</a><\0a href=/b><a href=/c>',
      ['/a%EF%BF%BD', '/c'],
      'a\ufffdb',
    ],
    ['a textarea', '<textarea><a href=/a></textarea><a href=/b>', ['/b']],
    ['noscript', '<head><noscript><a href=/a>x</a></noscript></head><noscript><a href=/b></noscript>', ['/a', '/b']],
    ['comments', '<!-- <a href=/a> --><!--><a href=/b><!-- x --!><a href=/c><!-- <a href=/d>', ['/b', '/c']],
    ['CDATA in HTML', '<![CDATA[ x ><a href=/a>', ['/a']],
    ['CDATA in SVG', '<svg><![CDATA[ > <a href=/a> ]]><a href=/b /></svg><a href=/c>', ['/b', '/c']],
    ['a script', '<script>"<a href=/a>"</script><script src=x /><a href=/b></script><a href=/c>', ['/c']],
    ['a script that writes one', '<script><!-- w("<script></script><a href=/a>") --></script><a href=/b>', ['/b']],
    ['entities in attributes', '<a href="/a?x=1&copy=2&amp;y&#61;3&lt">', ['/a?x=1&copy=2&y=3%3C']],
    ['repeated attributes', '<A HREF=/a href=/b>', ['/a']],
    [
      'an iframe',
      '<iframe src=/a><a href=/b></iframe><iframe src=/c srcdoc=x></iframe><iframe src=""></iframe>',
      ['/a'],
    ],
    ['frames', '<frameset><frame src=/a><frame src=/b><noframes><a href=/c></noframes></frameset>', ['/a', '/b']],
    ['a frame with no frameset', '<p><frame src=/a>', []],
    ['a template', '<template><title>t</title><base href=/x/><a href=/a></a></template><a href=b>', ['/dir/b']],
    ['plaintext and xmp', '<xmp><a href=/a></xmp><a href=/b><plaintext></plaintext><a href=/c>', ['/b']],
    ['content after the end', '<html><body></body></html><a href=/a>', ['/a']],
    ['a page cut off in a tag', '<a href=/a></a><a href="/b', ['/a']],
  ])('%s', (_, html, links, title = '') => {
    for (const page of both(html)) expect([pathsOf(page.follow(LINKS)), page.title]).toEqual([links, title]);
  });

  it('reads empty elements in XHTML as empty', () => {
    const page = makePage('<html><head><title/><script src="x"/></head><body><a href="/a"/></body></html>', {
      type: 'application/xhtml+xml',
    });
    expect(pathsOf(page.follow('a'))).toEqual(['/a']);
  });

  it('agrees with parse5 on the links in any mix of tags', () => {
    const names = 'p div li ul b font table tr td form span h1 button textarea title script style iframe xmp br'.split(
      ' ',
    );
    const piece = fc.oneof(
      fc.constantFrom(...names).chain((name) => fc.constantFrom(`<${name}>`, `</${name}>`, `</${name}>`, `<${name}/>`)),
      fc.constantFrom('<!--', '-->', '<![CDATA[', ']]>', '</a>', 'x', '&amp', '<', '>', '"', '\0', '<?', '</', ' '),
      fc.nat(99).map((number) => `<a href=/${number}>`),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
        const [quick, exact] = both(pieces.join('')).map((page) => pathsOf(page.follow('a')).sort());
        expect(quick).toEqual(exact);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe('the shape of sloppy pages', () => {
  it.each([
    'text<p>one<p>two<div>three</div>',
    '<ul><li>a<li>b<ul><li>c</ul><li><span>d<li>e</ul>',
    '<dl><dt>a<dd>b<dt>c</dl>',
    '<table><tbody><tr><td>a<td><b>b<tr><th>c<tbody><td>d</table>e',
    '<table><tbody><tr><td></div>a<table><tbody><tr><td>b</table>c</table>',
    '<select><option>a<option>b<optgroup><option>c<optgroup><option>d</select>',
    '<a href=a>a<a href=b>b</a>',
    '<h1>a</h2>b<span><div>c</span>d</div>',
    '<svg><path/><g><circle/></svg><div/>a',
    '<title>t</title><meta name=a><p>x</br><body class=b>',
    '<form><div></form>a</div>b<form><form>c</form>d',
    '<textarea>\na</textarea><image src=a>',
  ])('%s', (html) => {
    const [quick, exact] = both(html).map((page) => page.css('html').get());
    expect(quick).toBe(exact);
  });

  it('has the browser’s own tree with exactHtml', () => {
    const [quick, exact] = both('<table>lost<tr><td>a</table><b><p>b</b>c');
    expect(quick!.css('table > tr').length).toBe(1);
    expect(exact!.css('body').get()).toBe(
      '<body>lost<table><tbody><tr><td>a</td></tr></tbody></table><b></b><p><b>b</b>c</p></body>',
    );
  });

  it.each(['<font>', '<p>', '<li>', '<div>', '<p><font>', '<li><b>', '<tr><td><font>'])(
    'survives 5,000 unclosed %s',
    (tags) => {
      const page = makePage(Array.from({ length: 5000 }, (_, at) => `${tags}<a href=/${at}>x</a>`).join(''));
      expect(page.follow('a')).toHaveLength(5000);
      expect(page.xpath('//a').length).toBe(5000);
      expect(page.$('body').text()).toHaveLength(5000);
      expect(page.css('body').get()).toContain('/4999');
      expect(page.markdown()).toContain('/4999');
    },
  );
});

describe('limits', () => {
  const failure = (reason: string, setting: string) =>
    expect.objectContaining({ name: 'RequestError', reason, message: expect.stringContaining(setting) });

  it('refuses 100,000 nested tags in either tree, and in XML', () => {
    const nested = '<div>'.repeat(100_000);
    for (const page of [...both(nested), makePage(nested, { type: 'text/xml' })]) {
      expect(() => page.css('a')).toThrow(failure('too-deeply-nested', 'maxNesting'));
    }
  });

  it('refuses a million links', () => {
    expect(() => makePage('<a href=/a>x</a>'.repeat(1e6)).follow('a')).toThrow(failure('too-many-links', 'maxLinks'));
  });

  it('allows exactly as many links as the setting says', () => {
    const follow = (count: number) =>
      makePage('<area href=/a>'.repeat(count), { settings: { maxLinks: 3 } }).follow(LINKS);
    expect(follow(3)).toHaveLength(1);
    expect(() => follow(4)).toThrow(failure('too-many-links', 'maxLinks'));
  });

  it.each(['<br>'.repeat(101), '<!>'.repeat(101), `<p ${'a '.repeat(200)}>`])(
    'counts elements, comments and endless attributes',
    (html) => {
      const page = makePage(html, { settings: { maxElements: 100 } });
      expect(() => page.title).toThrow(failure('too-many-elements', 'maxElements'));
    },
  );

  it('parses nothing for a spider that reads only the bytes or the text', () => {
    const page = makePage('<div>'.repeat(100), { settings: { maxNesting: 10 } });
    expect([page.body.length, page.text.length, page.re(/div/).length]).toEqual([500, 500, 100]);
  });

  it('lets no bytes make link extraction throw anything else', () => {
    const markup = [
      '<a href=',
      '<base href=',
      '<img srcset=',
      '<svg>',
      '<script>',
      '<!--',
      '<![CDATA[',
      '<table>',
      '<td>',
      '</',
    ];
    const piece = fc.oneof(
      fc.uint8Array({ maxLength: 6 }),
      fc
        .constantFrom(...markup, '>', '/', '"', '//', 'http:', '%', '&#x', '?', '<meta charset=gbk>')
        .map((text) => Buffer.from(text)),
    );
    const type = fc.constantFrom(null, 'text/html', 'text/xml', 'application/xhtml+xml', 'text/html; charset=utf-16');
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), type, fc.boolean(), (pieces, type, exactHtml) => {
        const page = makePage(Buffer.concat(pieces), { type, settings: { exactHtml, maxNesting: 10 } });
        let urls: string[] = [];
        try {
          urls = [...page.follow(LINKS), ...page.links()]
            .map(({ url }) => url)
            .concat(page.images().flatMap(({ candidates }) => candidates));
        } catch (error) {
          if (!(error instanceof RequestError)) throw error;
        }
        for (const url of urls) expect(url).toMatch(/^https?:\/\/[^#\s]+$/);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
