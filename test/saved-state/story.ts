import { expect } from 'vitest';
import { photo } from '../support/pictures.ts';
import { parseLines, project, spiderFile, until } from '../support/program.ts';
import { html, serveSite, type Reply, type Visit } from '../support/site.ts';

export const BLOG = 'http://blog.localhost/';
export const SHOP = 'http://shop.localhost/';
/** In another lane than the shop. */
export const BUSY = 'http://annex.localhost/busy';

const SHOP_SPIDER = spiderFile(`{
  name: 'shop',
  startUrls: ['${SHOP}'],
  uniqueBy: ['title'],
  settings: { delayMs: 0, perHostConcurrency: 8, retryDelayMs: 3_600_000, lanes: 4, allowAddresses: ['127.0.0.1', '::1'] },
  *parse(page) {
    yield* page.follow('a', { callback: 'product', data: { from: 'the front' } });
  },
  callbacks: {
    *product(page) {
      yield { title: page.css('title').text(), from: page.data.from };
      yield* page.follow('a', { callback: 'product', data: { from: 'a product' } });
    },
  },
}`);

export const original = () => photo(1, 240, 160).jpeg({ quality: 40 }).toBuffer();

/**
 * A project and its two sites. Those are reached through a proxy on loopback, so that no stored address has a port.
 * `trouble` answers in the shop's place.
 */
export async function setUp(options: {
  env: NodeJS.ProcessEnv;
  backend: string;
  trouble?: (path: string) => Reply | Promise<never> | undefined;
}) {
  const copy = await original();
  function blog(path: string, { request }: Visit): Reply {
    if (request.headers['if-none-match'] === '"1"') return { status: 304 };
    if (path === '/copy.jpg') return { headers: { 'content-type': 'image/jpeg' }, body: copy };
    const body = path === '/' ? html('Blog', '/post') : `${html('Post')}<img src="/copy.jpg">`;
    return { headers: { etag: '"1"' }, body };
  }
  function shop(path: string, { request }: Visit): Reply {
    const links = ['/1', '/2', '/3', '/4', '/gone', BUSY, 'http://blocked.localhost/'];
    if (path === '/') return { headers: { 'set-cookie': 'visitor=7' }, body: html('Shop', ...links) };
    if (path !== '/busy' && request.headers.cookie !== 'visitor=7') return { status: 403 };
    if (path === '/1') return html('1', '/5', '/again');
    return html(path === '/again' ? '2' : path.slice(1));
  }
  const web = await serveSite({
    '*': (visit) => {
      const { origin, pathname } = new URL(visit.path);
      if (pathname === '/robots.txt') return { status: 404 };
      return BLOG.startsWith(origin) ? blog(pathname, visit) : (options.trouble?.(pathname) ?? shop(pathname, visit));
    },
  });

  const user = project({ 'spiders/shop.ts': SHOP_SPIDER }, options.env);
  const env = { HTTP_PROXY: web.origin, NO_PROXY: '', no_proxy: '' };
  const start = (...args: string[]) => user.start([...args, '--backend', options.backend], { env });
  async function output(...args: string[]) {
    const { status, stdout, stderr } = await start(...args).ended;
    expect(status, stderr).toBe(0);
    return stdout;
  }
  const json = async (...args: string[]) => JSON.parse(await output(...args, '--json'));
  return {
    ...{ folder: user.folder, write: user.write, proxy: web.origin, start, output, json },
    items: async (...args: string[]) => parseLines(await output('export', ...args)),
    finished: (crawl: string) => until(async () => (await json('status', crawl)).state === 'finished', 500),
    asked: () => web.paths().filter((url) => !url.endsWith('/robots.txt')),
  };
}
