import { describe, expect, it } from 'vitest';
import { roleOfFile, addUse } from '../../../src/features/images/index.ts';
import { makePage, pathsOf } from '../../spider/make-page.ts';

const ld = (value: object) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const TEXT =
  '<p>We left at dawn, and walked along the ridge until the fog lifted, which took most of the day.</p>'.repeat(12);
const imagesIn = (html: string) => makePage(html + TEXT).images();

describe('a picture’s role in its page', () => {
  it.each([
    ['<img src=/a>', 'content'],
    ['<img src=/silicon-valley.png class=iconic>', 'content'],
    ['<img src=/fans-wave-the-new-club-logo-at-wembley.jpg>', 'content'],
    ['<img src=/style-icon.jpg alt="Style icon">', 'content'],
    ['<img src=/blank.gif data-src=/a.png width=1 height=1>', 'content'],
    ['<div class=gallery-icon><a href=/page><img src=/a.jpg width=150 height=150></a></div>', 'content'],
    ['<div class=gallery-icon><img src=/a.png width=300></div>', 'content'],
    ['<div class="product has-badge [&_.icon]:w-4"><img src=/a.webp></div>', 'content'],
    ['<img src=/a.webp width=300 alt="A style icon">', 'content'],
    ['<main><img src=/logo-design-portfolio.jpg width=800></main>', 'content'],
    ['<main><img src=/design-patterns.png alt="How the classes relate"></main>', 'content'],
    ['<div class=slider-nav><img src=/a.jpg></div>', 'content'],
    ['<aside><a href=/a.jpg>The whole picture</a></aside>', 'content'],
    ['<header><img src=/a.jpg></header>', 'content'],
    ['<article><header><img src=/a.png></header></article>', 'content'],
    ['<aside><article><a href=/post><img src=/a.jpg></a></article></aside>', 'content'],
    ['<body class="wp-custom-logo has-sidebar"><div class=block-7ad0><img src=/a.png></div>', 'content'],
    ['<figure><img src=/logo.svg><figcaption>The club’s arms in 1920</figcaption></figure>', 'content'],
    ['<div style="background:url(/a.jpg)"></div>', 'content'],
    ['<style>p{background:url(/dunes.jpg)}</style>', 'content'],
    ['<meta property=og:image content=/a.png>', 'content'],
    ['<img src=/siteLogo_2x.png width=900>', 'logo'],
    ['<a href=/><img src=/acme.png></a>', 'logo'],
    ['<img src=/a.png alt="Acme logo">', 'logo'],
    ['<img src="/resize?url=%2Flogos%2Facme.png&w=90">', 'logo'],
    [ld({ publisher: { logo: { url: '/a.jpg' } } }), 'logo'],
    ['<meta property=og:image content=/a.png><div id=logo><img src=/a.png></div>', 'logo'],
    ['<img src=/a.png width=32>', 'icon'],
    ['<img src=/a.png style="width: 20px">', 'icon'],
    ['<img src=/a.svg>', 'icon'],
    ['<img src=/emoji/1f600.png>', 'icon'],
    ['<img src=/a.jpg class="avatar avatar-96">', 'avatar'],
    [ld({ '@type': 'Person', image: '/a.jpg' }), 'avatar'],
    ['<img src=/google-play.png>', 'badge'],
    ['<img src=/count width=1 height=1>', 'pixel'],
    ['<nav><img src=/a.jpg></nav>', 'decoration'],
    ['<div class=site-footer><img src=/a.jpg></div>', 'decoration'],
    ['<style>p{background:url(/a.png)}</style>', 'decoration'],
    ['<link rel=preload as=image href=/a.jpg>', 'decoration'],
  ])('in %s is %s', (html, role) => {
    expect([...new Set(imagesIn(html).map((image) => image.role))]).toEqual([role]);
  });

  it('comes from an ancestor however far up', () => {
    expect(imagesIn(`<nav>${'<span>'.repeat(400)}${'<img src=/a>'.repeat(400)}`)[399]!.role).toBe('decoration');
  });
});

it.each([
  ['<dl><dt><a href=/page><img src=/a></a><dd class="wp-caption-text gallery-caption">Hills</dl>', 'Hills'],
  ['<figure><img src=/a><div><figcaption>Hills</figcaption></div></figure>', 'Hills'],
  [
    '<figure><figure><img src=/a><figcaption>IMG_2041</figcaption></figure><figcaption>Our trip</figcaption></figure>',
    'Our trip',
  ],
  ['<a href=/big.jpg data-caption="<b>Hills</b>"><img src=/a title=a.jpg></a>', 'Hills'],
  ['<img src=/a title=山>', '山'],
  ['<img src=/a title="How to open a.jpg">', 'How to open a.jpg'],
  ['<div><img src=/a><img src=/b><p class=caption>Hills</p></div>', undefined],
  ['<div><img src=/a><p class=text-caption>5 min</p></div>', undefined],
  ['<img src=/my-dog.jpg title="My dog.jpg">', undefined],
  ...['image', 'DSC 0042', 'red_fox', 'Click to enlarge', 'Screen Shot 2026-03-04 at 9.30.00 AM'].map((title) => [
    `<img src=/a title="${title}">`,
    undefined,
  ]),
])('the caption in %s is %s', (html, caption) => {
  expect([...new Set(imagesIn(html).map((image) => image.caption))]).toEqual([caption]);
});

it('gives as a page’s content its own pictures and its featured one', () => {
  const page =
    makePage(`<header><img src=/logo.png></header><figure class=post-featured-image><img src=/featured.jpg></figure>
    <main><article><h1>A walk</h1>${TEXT}<p>Look: <img src=/own.jpg><img src=/wink.png width=16></p>${TEXT}</article></main>
    <aside><article><h3><a href=/other>Another walk</a></h3><img src=/other.jpg class=post-thumbnail></article></aside>`);
  expect(pathsOf([...page.content().images])).toEqual(['/featured.jpg', '/own.jpg']);
});

it.each([
  [{ url: '/dunes.jpg' }, 600, 'content'],
  [{ url: '/dunes.jpg' }, 40, 'icon'],
  [{ url: '/logo.png' }, 600, 'logo'],
  [{ url: '/a.png', stylesheet: 'https://example.com/a.css' }, 600, 'decoration'],
])('a use that was stored with no role, %o, of %i pixels is %s', (use, side, role) => {
  const summary = addUse(
    {},
    { ...use, picture: 'a', url: `https://example.com${use.url}`, page: 'https://example.com/' },
  );
  expect(roleOfFile({ type: 'image/png', width: side, height: side }, summary, { byHost: {} })).toBe(role);
});

it.each([
  ['decoration', 'jpeg', [1200, 800], 1, 20, 'content'],
  ['decoration', 'webp', [1600, 400], 3, 3, 'content'],
  ['decoration', 'jpeg', [1200, 800], 20, 20, 'decoration'],
  ['decoration', 'jpeg', [300, 250], 1, 20, 'decoration'],
  ['decoration', 'png', [1200, 800], 1, 20, 'decoration'],
  ['decoration', 'jpeg', [500, 375], 1, 20, 'content'],
  ['icon', 'png', [900, 600], 1, 20, 'content'],
  ['icon', 'png', [1024, 1024], 1, 20, 'icon'],
  ['icon', 'jpeg', [1200, 800], 1, 1, 'content'],
  ['logo', 'jpeg', [1200, 800], 1, 20, 'content'],
  ['logo', 'jpeg', [1200, 800], 3, 3, 'logo'],
  ['avatar', 'jpeg', [800, 800], 1, 20, 'avatar'],
] as const)('a %s that is a %s of %j pixels, on %i of %i pages, is %s', (role, type, [width, height], on, of, is) => {
  const use = { role, picture: 'a', url: 'https://example.com/a', page: 'https://example.com/' };
  const summary = Array.from({ length: on }, () => use).reduce(addUse, {});
  expect(roleOfFile({ type: `image/${type}`, width, height }, summary, { byHost: { '//example.com': of } })).toBe(is);
});

it('knows a photograph in a PNG by its bytes', () => {
  const summary = addUse({}, { role: 'decoration', picture: 'a', url: 'https://a.test/a', page: 'https://a.test/' });
  const file = { type: 'image/png', width: 900, height: 600, bytes: 900_000 };
  expect(roleOfFile(file, summary, { byHost: {} })).toBe('content');
});
