import { describe, expect, it } from 'vitest';
import { addressesInCss } from '../../../src/spider/html/images/css.ts';
import { makePage } from '../../spider/make-page.ts';

const pathOf = (url: string) => url.replace('https://example.com', '');
const ld = (value: object) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;

describe.each([false, true])('page.images(), with exactHtml %s,', (exactHtml) => {
  const imagesIn = (html: string) => makePage(html, { settings: { exactHtml } }).images();

  it.each([
    ['<img src=/s srcset="/m 600w, /l 1200w, /xs 100w">', '/l'],
    ['<img src=/a srcset="/b 1.5x, /c 2x">', '/c'],
    ['<img src=/whole width=2000 srcset="/m 600w">', '/whole'],
    ['<img data-src=/real src=/spacer.gif>', '/real'],
    ['<img srcset="/blur 20w" data-src=/real data-lowsrc=/low>', '/real'],
    ['<img src=/a srcset="/b 900w" data-orig-file=/o.jpg data-medium-file=/m.jpg>', '/o.jpg'],
    ['<img src=/a data-src="/p_{width}x.jpg" data-pin-url=/page.html>', '/a'],
    ['<picture><source srcset="/w 900w"><source srcset="/j 900w"><img src=/s></picture>', '/j'],
    ['<picture><source srcset=/a.webp><img src=/a.jpg></picture>', '/a.jpg'],
    ['<picture><source srcset="/a 2x"><noscript><img src=/b></noscript></picture>', '/a'],
    ['<picture><source data-srcset="/a 1x, /b 2x"></picture>', '/b'],
    ["<div style=\"background:image-set('/a' 1x, url(/b) 2x type('image/avif'))\"></div>", '/b'],
    ['<div style="background: red url( &quot;/a b.png&quot; )"></div>', '/a%20b.png'],
    ['<style>.a{background-image:url(/a)} @font-face{src:url(/f)} .b{background:url(/b)}</style><p class=a>', '/a'],
    ['<img src=/s data-src="/p_{width}x.jpg" data-widths="[180, 720, 360]">', '/p_720x.jpg'],
    ['<img data-src="/p.jpg?w=%7Bwidth%7D">', '/p.jpg?w=1080'],
    ['<div data-bg="/p_{width}.jpg" data-widths="400,900"></div>', '/p_900.jpg'],
    ['<base href=/x/><iframe srcdoc="<img src=a>"></iframe>', '/x/a'],
    ['<div data-bg=/a.jpg data-bg-color=#fff data-background=dark></div>', '/a.jpg'],
    ['<div data-src=/a.jpg></div><iframe data-src=/frame></iframe>', '/a.jpg'],
    ['<video poster=/a src=/v.mp4></video>', '/a'],
    ['<svg><image xlink:href="/a"/></svg>', '/a'],
    ['<a href="/a.JPG?w=1">a</a><a href="/share?p=b.jpg">b</a><a href="/wiki/File:c.jpg">c</a>', '/a.JPG?w=1'],
    ['<meta name=twitter:image content=/a>', '/a'],
    ['<link rel=preload as=image imagesrcset="/a 1x, /b 2x">', '/b'],
    [ld({ '@graph': [{ url: '/page', offers: { image: ['/a'] }, logo: { '@id': '/#logo' } }] }), '/a'],
    [ld({ '@type': 'ImageObject', url: '/page', contentUrl: '/a' }), '/a'],
    ['<img src=/a.jpg data-large_image=/b.jpg data-large_image_width=1200>', '/b.jpg'],
    ['<img src=/a.jpg data-fallback=/b.jpg data-filename=c.jpg data-share="/s?p=d.jpg">', '/a.jpg'],
    ['<img data-src-desktop=/a.jpg data-src-mobile=/b.jpg>', '/a.jpg'],
    ['<img src=/a.jpg data-dynamic-image=\'{"/b.jpg":[90,60]}\'>', '/a.jpg'],
    [
      `<style>.b{content:"}{";/* } */ .c\\{{color:red} .a{background:url(/b)}} .a{background:url(/a)}</style><p class=a>`,
      '/a',
    ],
    ['<img data-cfsrc=/a src=/spacer.gif>', '/a'],
    ['<img nitro-lazy-src=/a nitro-lazy-srcset="/b 2x">', '/b'],
    ['<img ng-src=/a><img ng-src="{{x}}"><img :src="item.url"><img v-bind:src="a.b">', '/a'],
    ['<img data-original-set="/a 1x, /b 2x">', '/b'],
    ['<div data-srcset="/a 1x, /b 2x"></div>', '/b'],
    ['<div data-background-image-set="url(/a)"></div>', '/a'],
    ['<li data-href=/a.jpg data-title="See a/b.jpg" data-options=\'{"a":"/c.jpg?"}\'></li>', '/a.jpg'],
    ['<video data-poster=/a.jpg></video>', '/a.jpg'],
    ['<amp-anim src=/a></amp-anim>', '/a'],
    ['<input type=IMAGE src=/a>', '/a'],
    [
      '<p itemtype=https://schema.org/ImageObject><meta itemprop=url content=/a></p><meta itemprop=url content=/b>',
      '/a',
    ],
    [ld({ '@type': ['https://schema.org/ImageObject'], contentUrl: '/a' }), '/a'],
    [ld({ primaryImageOfPage: { url: '/a' } }), '/a'],
    ['<img src="https://user:password@example.com/a">', '/a'],
  ])('picks from %s', (html, path) => {
    expect(imagesIn(html).map(({ url }) => pathOf(url))).toEqual([path]);
  });

  it('keeps alt text and captions', () => {
    const images = imagesIn(`<meta property=og:image content=/og><meta property=og:image:alt content=Card>
      <figure><a href=/big.jpg><img src=/a alt=" A\nlake "></a><figcaption>At <b>dawn</b><br>By Ada</figcaption></figure>
      <div class=wp-caption><img src=/b><p class=wp-caption-text>Hills</p></div><img src=/c alt="">
      ${ld({ image: { url: '/d', caption: 'Dunes' } })}`);
    expect(images.map(({ url, kind, alt, caption }) => [pathOf(url), kind, alt, caption])).toEqual([
      ['/big.jpg', 'link', 'A lake', 'At dawn By Ada'],
      ['/a', 'img', 'A lake', 'At dawn By Ada'],
      ['/b', 'img', undefined, 'Hills'],
      ['/c', 'img', undefined, undefined],
      ['/og', 'meta', 'Card', undefined],
      ['/d', 'meta', undefined, 'Dunes'],
    ]);
  });
});

it('reads a stylesheet as a browser does', () => {
  const { declarations, imports } = addressesInCss(String.raw`@import "a.css"; @import url(b.css) screen;
    /* url(no) */ a:hover{content:"\" url(no)";cursor:url(no),auto;background:URL(one\).png),url('t\77 o;.png')}
    @media (min-width:1px){b{--hero:url(three)}} c{background:url(data:image/png;base64,AA==)}`);
  expect(imports).toEqual(['a.css', 'b.css']);
  expect(declarations.flatMap(({ images }) => images.flat()).map(({ address }) => address)).toEqual([
    'one).png',
    'two;.png',
    'three',
    'data:image/png;base64,AA==',
  ]);
});

describe('page.download()', () => {
  const page = makePage(
    `<meta name=robots content=nofollow><main><img data-src=/a srcset="/b 2x" alt=Bee><a href=/c.pdf>c</a>
      <a href=/next>next</a><video><source src=/v></video></main><a class=get href="/get?id=1"><img src=/icon></a>`,
    { settings: { obeyRobotsTags: true } },
  );

  it.each([
    ['main img', ['/b']],
    ['main', ['/b', '/c.pdf', '/v']],
    ['a.get', ['/get?id=1']],
    [page.css('main img::attr(data-src)'), ['/a']],
    [page.images(), ['/b', '/icon']],
    [['/x.zip', undefined, '/x.zip'], ['/x.zip']],
  ])('takes target %# from a nofollow page', (target, paths) => {
    expect(page.download(target).map(({ url }) => pathOf(url))).toEqual(paths);
  });

  it('keeps the words of a selected picture, and refuses a callback', () => {
    expect(page.download('main img')[0]!.download).toMatchObject({ alt: 'Bee', picture: true });
    expect(() => page.download('img', { callback: 'file' } as object)).toThrow(/takes no callback/);
  });
});
