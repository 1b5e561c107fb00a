import { describe, expect, it } from 'vitest';
import { addressesAndUsesInCss } from '../../../src/spider/html/images/css.ts';
import { StyleMatcher } from '../../../src/spider/html/images/style-matcher.ts';
import { insideOf } from '../../../src/spider/page.ts';
import { makePage } from '../../spider/make-page.ts';
import { photoJpeg } from '../../support/pictures.ts';
import { project, until } from '../../support/program.ts';
import { serveSite, turnstile, type Route } from '../../support/site.ts';
import { crawlShown, dataUrl, served, settings } from './download-support.ts';

const css = (text: string, headers = {}) => served(text, 'text/css', headers);
const LINK = '<link rel=stylesheet href=/a.css>';

it.each([
  ['.hero{URL}', true],
  ['.icon{URL}', false],
  ['body{URL}', true],
  [':root>body #top{URL}', true],
  ['.icon, main>.hero{URL}', true],
  ['.hero>main{URL}', false],
  ['.hero:hover::before{URL}', true],
  ['main :focus{URL}', true],
  ['.icon:hover{URL}', false],
  ['.hero:not(:hover){URL}', true],
  ['.hero:not(.wide){URL}', false],
  ['.hero:nth-child(2){URL}', false],
  ['main:has(.hero:hover){URL}', true],
  ['.js .hero.lazyloaded{URL}', true],
  ['.active{URL}', false],
  ['a[href$=".pdf"]{URL}', false],
  ['@media (min-width:40em){@supports (a:b){.hero{URL}}}', true],
  ['@layer a{.icon{URL}}', false],
  ['/* .hero */ .icon{URL}', false],
  ['main{color:red; .icon,.hero{URL}}', true],
  ['.hero{&.narrow{URL}}', false],
  ['.icon{p,main{URL}}', false],
  ['.hero{@media screen{URL}}', true],
  [String.raw`.bg-\[url\(\'a\'\)\]{URL}`, true],
  [':root{--a:url(x);--b:var(--a)} .hero{background:red var(--b)}', true],
  [':root{--a:url(x)} .icon{background:var(--a)}', false],
  ['.icon{--a:url(x)} .hero{background:var(--a)}', false],
  ['@keyframes slide{to{URL}} .hero{animation:2s slide}', true],
  ['@keyframes slide{to{URL}} .icon{animation:2s slide}', false],
  ['.hero ^^ what{URL}', true],
])('%s shows its picture: %s', (sheet, isShown) => {
  const page = makePage(`<main id=top><a href=/ class="hero wide bg-[url('a')]"></a></main>`);
  const { declarations } = addressesAndUsesInCss(sheet.replace('URL', 'background:url(x)'));
  const inForce = new StyleMatcher(insideOf(page).document.tree).inForce(declarations, []);
  expect(inForce.some(({ images }) => images.length > 0)).toBe(isShown);
});

describe('a stylesheet’s picture', { timeout: 60_000 }, () => {
  it('belongs to the pages where its rule matches, on every site, and nothing unused is fetched', async () => {
    const [hero, inline] = await Promise.all([photoJpeg(1), photoJpeg(2)]);
    const cdn = await serveSite(
      {
        '/a.css': css(`@import "b.css"; .icon{background:url(icon.png)} .card{background:url(${dataUrl(inline)})}`),
        '/b.css': css('@import "a.css"; main .hero{background:url(hero.jpg)}'),
        '/hero.jpg': served(hero),
      },
      '127.0.0.2',
    );
    const head = `<link rel=stylesheet href=${cdn.url}a.css><link rel=stylesheet media=print href=/print.css>
      <img src=/count.php?page=1 width=2 height=1><img src=/pixel.gif style="width:1px;height:1px">`;
    const routes = {
      '/': `${head}<p class=hero><a href=/shown></a><a href=/card></a>`,
      '/shown': `${head}<main><p class=hero>`,
      '/card': `${head}<p class=card>`,
    };
    const sites = [await serveSite(routes), await serveSite(routes)];
    const seeds = sites.map(({ url }) => url).sort();
    const { pagesOf, entryOf } = await crawlShown(seeds);
    expect(pagesOf(hero)).toEqual(seeds.map((url) => `${url}shown`));
    expect(pagesOf(inline)).toEqual(seeds.map((url) => `${url}card`));
    expect(entryOf(hero).pages[0].stylesheet).toBe(`${cdn.url}b.css`);
    expect(cdn.paths().sort()).toEqual(['/a.css', '/b.css', '/hero.jpg']);
    expect(sites[0]!.paths().sort()).toEqual(['/', '/card', '/shown']);
  });

  it('is credited after a kill, with no page fetched again', async () => {
    const hero = await photoJpeg(1);
    const gate = turnstile(0);
    const site = await serveSite({
      '/': `${LINK}<a href=/shown></a>`,
      '/shown': `${LINK}<p class=hero>`,
      '/a.css': async () => (await gate.pass(), css('.hero{background:url(hero.jpg)}')),
      '/hero.jpg': served(hero),
    });
    const own = project();
    const pairs = settings('downloadImages=true', 'allowAddresses=127.0.0.2', 'retries=0');
    const first = own.start(['crawl', 'site', site.url, ...pairs]);
    await until(async () => site.paths().includes('/shown') && (await own.status('site')).pages === 2);
    first.kill('SIGKILL');
    await first.ended;
    gate.open();
    expect((await crawlShown([site.url], [], own)).pagesOf(hero)).toEqual([`${site.url}shown`]);
    expect(site.paths().filter((path) => path === '/shown')).toHaveLength(1);
  });

  it('is found by a re-crawl in which only the stylesheet has changed', async () => {
    const pictures = await Promise.all([photoJpeg(1), photoJpeg(2)]);
    const unchanging =
      (body: string): Route =>
      ({ request }) =>
        request.headers['if-none-match'] ? { status: 304 } : { headers: { etag: '"1"' }, body };
    const site = await serveSite({
      '/': unchanging(`${LINK}<link rel=stylesheet href=/b.css><a href=/shown></a>`),
      '/shown': unchanging(`${LINK}<link rel=stylesheet href=/b.css><p class=hero>`),
      '/a.css': ({ times }) => css(`.hero{--a:url(${times}.jpg)}`),
      '/b.css': ({ request }) =>
        request.headers['if-none-match'] ? { status: 304 } : css('p{background:var(--a)}', { etag: '"1"' }),
      '/1.jpg': served(pictures[0]),
      '/2.jpg': served(pictures[1]),
    });
    const own = project();
    for (const picture of pictures) {
      const { entries, pagesOf } = await crawlShown([site.url], [], own);
      expect([entries.length, pagesOf(picture)]).toEqual([1, [`${site.url}shown`]]);
    }
    expect((await own.status('site')).unchanged).toBe(2);
  });

  it('is found when a stylesheet that failed is retried', async () => {
    const hero = await photoJpeg(1);
    const site = await serveSite({
      '/': `${LINK}<p class=hero>`,
      '/a.css': ({ times }) => (times === 1 ? { status: 500 } : css('.hero{background:url(hero.jpg)}')),
      '/hero.jpg': served(hero),
    });
    const own = project();
    expect((await crawlShown([site.url], [], own)).stderr).toContain('1 http-500');
    await own.succeed('retry', 'site');
    expect((await crawlShown([site.url], [], own)).pagesOf(hero)).toEqual([site.url]);
    expect(site.paths()).toEqual(['/', '/a.css', '/a.css', '/hero.jpg']);
  });
});
