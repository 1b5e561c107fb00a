import { expect } from 'vitest';
import { until, type project } from '../support/program.ts';
import { html, serveSite } from '../support/site.ts';

/**
 * Two crawls have a request each under way at a site that never answers it, and more waiting behind those.
 * The project needs a spider named visitor that follows links.
 * Only a block that cuts them short lets the crawls finish, so no clock is needed to see that it worked.
 */
export async function blockTwoCrawls({ succeed, start, status }: ReturnType<typeof project>, place: string[] = []) {
  const links = Array.from({ length: 30 }, (_, n) => `/${n}`);
  const owner = await serveSite({ '/': html('home', ...links), '*': () => undefined }, '127.0.0.2');
  const bystander = await serveSite({ '/': html('home', '/a'), '/a': html('a') });
  const settings = ['-s', 'perHostConcurrency=1', '-s', 'timeoutMs=3600000', ...place];
  const crawls = ['site', 'visitor'].map((spider) => start(['crawl', spider, owner.url, bystander.url, ...settings]));
  await until(() => owner.paths().filter((path) => path !== '/').length === 2);

  await succeed('block', owner.url, '--note', 'The owner wrote', ...place);
  for (const { ended } of crawls) expect(await ended).toMatchObject({ status: 0 });
  for (const spider of ['site', 'visitor']) {
    expect(await status(spider, ...place)).toMatchObject({ pages: 3, skipped: { blocklisted: 30 } });
  }
  await until(() => owner.load.open === 0);

  await succeed('crawl', 'site', owner.url, bystander.url, ...place);
  expect(owner.paths().sort()).toEqual(['/', '/', '/0', '/0']);
  expect(owner.hits).toHaveLength(6);
}
