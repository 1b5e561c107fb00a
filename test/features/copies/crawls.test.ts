import { existsSync, readdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { inBackend } from '../../../src/apps/cli/open-backend.ts';
import { changeCrawl } from '../../../src/engine/crawl/crawls.ts';
import { findCrawl } from '../../../src/engine/crawl/latest.ts';
import { edited, EDITS, photoJpeg } from '../../support/pictures.ts';
import { project, until } from '../../support/program.ts';
import { serveSite, turnstile, type Route } from '../../support/site.ts';
import { searchAwkwardSite } from './awkward-search.ts';
import { contentsOf, DOWNLOAD, pageWith, picture, readCsv, sha256, siteName } from './support.ts';
import { searchTwoWeeks } from './weekly-search.ts';

const ONLY_MATCHES = [...DOWNLOAD, '-s', 'keepImages=matches'];
const UNPACKED = ['-s', 'packImages=never'];

/** A catalogue of picture 1, and a site with copies of pictures 1 and 2. */
async function setUp(more: Record<string, Route> = {}) {
  const user = project({ 'photos/one.jpg': await photoJpeg(1) });
  const copies = [await edited(1, EDITS.bordered!), await edited(2, EDITS.grey!)] as const;
  const site = await serveSite({
    '/': pageWith('<img src="/1.jpg"><img src="/2.jpg"><a href="/more"></a>'),
    '/1.jpg': picture(copies[0]),
    '/2.jpg': picture(copies[1]),
    '/more': pageWith(''),
    ...more,
  });
  await user.succeed('catalogue', 'add', 'photos');
  const finds = async (...args: string[]) => JSON.parse((await user.succeed('finds', '--json', ...args)).stdout);
  /** The hashes in the names of the files under a folder of the state. */
  const hashesIn = (folder: string) => {
    const path = join(user.folder, '.dragline', folder);
    const names = existsSync(path) ? (readdirSync(path, { recursive: true }) as string[]) : [];
    return names.flatMap((name) => /^[\da-f]{64}/.exec(basename(name)) ?? []).sort();
  };
  return { ...user, site, copies, finds, hashesIn };
}

it('reports the copies on a guarded site, and after a second crawl only the one that is new', async () => {
  const user = project();
  const summaries: string[] = [];
  const search = async (urls: string[]) =>
    void summaries.push((await user.succeed('crawl', ...urls, ...DOWNLOAD)).stderr);
  await searchTwoWeeks({ user, place: [], search, readStored: (path) => readFile(path) });
  expect(summaries[0]).toContain('5 finds on 2 sites, 4 new.\nTo get the report: dragline report --new');
  expect(summaries[1]).toContain('6 finds on 2 sites, 1 new.');
});

it('matches a finished crawl, also against pictures added since, and again with no change', async () => {
  const { succeed, items, write, site, finds, folder } = await setUp();
  await succeed('crawl', site.url, ...DOWNLOAD, '-s', 'matchImages=false');
  expect(await finds()).toEqual([]);
  expect(await items('match', '--crawl', 'site')).toMatchObject([{ id: 'one.jpg', url: `${site.url}1.jpg` }]);
  const before = await finds();

  write('photos/two.jpg', await photoJpeg(2));
  await succeed('catalogue', 'add', 'photos');
  expect((await succeed('match', '--crawl', 'site')).stderr).toContain('2 finds on 1 site, 2 new.');
  const after = await finds();
  expect(after).toMatchObject([before[0], { original: { id: 'two.jpg' }, pageCount: 1 }]);
  await succeed('match', '--crawl', 'site');
  expect(await finds()).toEqual(after);

  for (const gone of ['.dragline/crawls', 'photos']) rmSync(join(folder, gone), { recursive: true });
  const report = (await succeed('report', '-o', '-')).stdout;
  expect(contentsOf(report)).toEqual({ [siteName(site)]: ['one.jpg', 'two.jpg'] });
  expect(report.match(/<img /g)).toHaveLength(4);
});

it('records a standing crawl’s finds while it waits, with their pages', async () => {
  const { succeed, start, site, finds, status } = await setUp();
  await succeed('seed', 'site', site.url, ...DOWNLOAD, '-s', 'standing=true');
  start(['work']);
  await until(async () => (await finds()).length > 0, 300);
  expect(await finds()).toMatchObject([{ original: { id: 'one.jpg' }, pageCount: 1, pages: [{ url: site.url }] }]);
  expect((await status('site')).state).toBe('running');
});

it('stops warning of unmatched pictures once a command has matched them', async () => {
  const { succeed, site, folder } = await setUp();
  await succeed('crawl', site.url, ...DOWNLOAD);
  // As on a stack that has no match function.
  await inBackend({ backend: 'local', state: join(folder, '.dragline'), stack: '' }, async ({ engine }) => {
    const { id } = (await findCrawl(engine.backend.records, 'site'))!;
    await changeCrawl(engine.backend.records, id, ({ finish }) => ({ finish: { ...finish!, followed: [] } }));
  });
  expect((await succeed('finds')).stderr).toContain('is not fully matched');
  await succeed('match', '--crawl', 'site');
  expect((await succeed('finds')).stderr).not.toContain('is not fully matched');
});

it('takes a snapshot that failed when its crawl is retried, and nothing else', async () => {
  let visits = 0;
  const { succeed, start, status, site, hashesIn } = await setUp({
    '/': () => (++visits === 2 ? { status: 404 } : pageWith('<img src="/1.jpg"><a href="/more"></a>')),
  });
  await succeed('crawl', site.url, ...DOWNLOAD, '-s', 'matchImages=false');
  await succeed('match', '--crawl', 'site');
  const { id } = (await status()).find((crawl: { id: string }) => crawl.id.includes('snapshots'));
  site.hits.length = 0;
  await succeed('retry', id);
  start(['work']);
  await until(async () => (await status(id)).finishedAt, 200);
  expect([site.paths(), hashesIn('snapshots').length]).toEqual([['/'], 1]);
});

it('puts a picture that was asked for by its own URL on that URL’s site', async () => {
  const { succeed, site, finds } = await setUp();
  await succeed('crawl', 'download', `${site.url}1.jpg`);
  expect(await finds()).toMatchObject([{ site: siteName(site), pages: [], pageCount: 0 }]);
});

it('lets a licence cover the same file under another id', async () => {
  const { succeed, write, site, finds } = await setUp();
  write('twin.jpg', await photoJpeg(1));
  write('list.csv', 'path,id,licensed domains\ntwin.jpg,P-1,127.0.0.1\n');
  await succeed('catalogue', 'add', 'list.csv');
  await succeed('crawl', site.url, ...DOWNLOAD);
  const found = await finds();
  expect(found).toMatchObject([{ status: 'licensed' }, { status: 'licensed' }]);
  await succeed('crawl', site.url, ...DOWNLOAD);
  await succeed('catalogue', 'remove', ...found.map(({ original }: any) => original.id));
  expect(await finds()).toMatchObject([{ status: 'licensed' }, { status: 'licensed' }]);
});

it('keeps a find and its mark with its picture when another picture takes its id', async () => {
  const { succeed, write, site, copies, finds } = await setUp();
  await succeed('crawl', site.url, ...DOWNLOAD);
  const [{ id }] = await finds();
  await succeed('finds', 'mark', id, 'dismissed');
  write('two.jpg', await photoJpeg(2));
  write('list.csv', 'path,id\nphotos/one.jpg,P-1\n');
  await succeed('catalogue', 'add', 'list.csv');
  write('list.csv', 'path,id\ntwo.jpg,one.jpg\n');
  await succeed('catalogue', 'add', 'list.csv');
  await succeed('crawl', site.url, ...DOWNLOAD);
  expect(await finds()).toMatchObject([
    { original: { id: 'one.jpg' }, status: 'open', copies: [{ sha256: sha256(copies[1]) }] },
    { id, original: { id: 'P-1' }, status: 'dismissed', copies: [{ sha256: sha256(copies[0]) }] },
  ]);
});

it('drops other pictures while the crawl runs, and loses no find to a kill', async () => {
  const gate = turnstile(0);
  const late = await edited(1, EDITS.mirrored!);
  const { start, succeed, status, site, copies, finds, hashesIn } = await setUp({
    '/more': async () => (await gate.pass(), pageWith('<img src="/again.jpg"><img src="/late.jpg">')),
    '/again.jpg': picture(await edited(2, EDITS.grey!)),
    '/late.jpg': picture(late),
  });
  const command = ['crawl', site.url, ...ONLY_MATCHES, '-s', 'thumbnailSize=64', '-s', 'perHostConcurrency=4'];
  const crawl = start(command);
  await until(() => hashesIn('images').length > 0);
  await until(async () => (await status('site')).images === 2 && hashesIn('crawls').length === 0);
  crawl.kill('SIGKILL');
  await crawl.ended;
  expect((await succeed('finds')).stderr).toContain('has not ended, so some of its finds may be missing');
  expect((await succeed('match', '--crawl', 'site')).stderr).toContain('1 find on 1 site');
  gate.open();
  await succeed(...command);

  const kept = [sha256(copies[0]), sha256(late)].sort();
  expect([hashesIn('images'), hashesIn('thumbnails'), hashesIn('crawls')]).toEqual([kept, kept, []]);
  const [find, ...others] = await finds();
  expect([find.pageCount, find.copies.map((copy: any) => copy.sha256).sort(), others]).toEqual([2, kept, []]);
});

it('never drops bytes that another crawl kept', async () => {
  const { succeed, site, copies, hashesIn } = await setUp();
  await succeed('crawl', site.url, ...DOWNLOAD, ...UNPACKED);
  await succeed('crawl', site.url, ...ONLY_MATCHES);
  expect([hashesIn('images'), hashesIn('crawls')]).toEqual([copies.map(sha256).sort(), []]);
});

it('counts a find as reported only once a file of all the new finds has it as unlicensed', async () => {
  const { succeed, run, read, write, site, finds } = await setUp();
  const licence = async (domains: string) => {
    write('licences.csv', `path,id,licensed domains\nphotos/one.jpg,IMG-1,${domains}\n`);
    await succeed('catalogue', 'add', 'licences.csv');
  };
  await succeed('crawl', site.url, ...DOWNLOAD);
  const [{ id }] = await finds();
  write('taken', '');
  expect((await run('report', '--new', '-o', 'taken/report.html')).status).toBe(2);
  await succeed('report', '--new', '-o', '-');
  await succeed('report', '--site', 'example.com');
  expect(read('report.html')).toContain('No finds on example.com');

  // The picture gets another id here, and the find must keep its own.
  await licence('127.0.0.1');
  await succeed('crawl', site.url, ...DOWNLOAD);
  await succeed('report', '-o', 'all.csv');
  expect(readCsv(read('all.csv'))).toMatchObject([{ find: id, catalogue_id: 'IMG-1', domain_licensed: 'yes' }]);
  await licence('example.com');
  for (const mark of ['dismissed', 'licensed']) {
    await succeed('finds', 'mark', id, mark);
    expect(await finds('--new')).toEqual([]);
  }
  await succeed('finds', 'mark', id, 'open');
  await succeed('report', '--new', '--site', site.url, '-o', 'new.csv');
  expect(readCsv(read('new.csv'))).toMatchObject([{ find: id, domain_licensed: 'no', new: 'yes' }]);
  await succeed('crawl', site.url, ...DOWNLOAD);
  await succeed('report', '--new', '-o', 'new.csv');
  expect(readCsv(read('new.csv'))).toMatchObject([{ find: id }]);
  await succeed('crawl', site.url, ...DOWNLOAD);
  await succeed('report', '--new', '-o', 'new.csv');
  expect(read('new.csv')).toMatch(/^\uFEFFsite,find,[^\n]*\n$/);
});

it('explains wrong calls', async () => {
  const { run, succeed, site, finds } = await setUp();
  await succeed('crawl', site.url, ...DOWNLOAD);
  const [{ id }] = await finds();
  await succeed('crawl', site.url);
  const calls: [string[], string][] = [
    [['finds', 'mark', id, 'confirmd'], 'confirmed'],
    [['finds', 'mark', id, `${id}x`, 'dismissed'], 'so nothing was marked'],
    [['report', '-o', 'report.pdf'], 'ends in .html or .csv'],
    [['report', '--site', 'ftp://x'], '--site needs a site'],
    [['report', '--state', 'elsewhere'], 'does not exist'],
    [['match'], 'or --crawl'],
    [['match', '--crawl', 'site'], 'stored no pictures'],
    [['crawl', site.url, ...ONLY_MATCHES, '--state', 'empty'], 'the catalogue is empty'],
  ];
  for (const [args, message] of calls) {
    expect(await run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect((await succeed('finds')).stdout).toMatch(new RegExp(`^${id} +open, new +${siteName(site)} +1 `, 'm'));
});

it('finds and outlines copies that are turned, cut off, animated or in a rare format', async () => {
  const user = project();
  const search = async (urls: string[]) =>
    expect((await user.succeed('crawl', ...urls, ...DOWNLOAD)).stderr).toContain('1 complete');
  await searchAwkwardSite({ user, place: [], search });
});

it('makes no find of a similar shot, keeps none, and prints it only on request', async () => {
  const { succeed, write, site, copies, finds, hashesIn, folder } = await setUp();
  write('shot.jpg', copies[0]);
  await succeed('match', 'shot.jpg');
  // The remembered result stands in for the matcher's judgement.
  await inBackend(
    { backend: 'local', state: join(folder, '.dragline'), stack: '' },
    async ({ engine: { backend } }) => {
      const name = sha256(copies[0]);
      const place = `matched/${name.slice(0, 2)}`;
      const { value } = (await backend.records.get<any>(place, name))!;
      value.matches[0].verdict = 'similar';
      await backend.records.put(place, [{ name, value }]);
    },
  );

  await succeed('crawl', site.url, ...ONLY_MATCHES);
  expect([await finds(), hashesIn('')]).toEqual([[], [sha256(await photoJpeg(1))]]);
  await succeed('crawl', site.url, ...DOWNLOAD, ...UNPACKED);
  for (const what of [['shot.jpg'], ['--crawl', 'site']]) {
    expect(await succeed('match', ...what)).toMatchObject({ stdout: '', stderr: expect.stringContaining('--similar') });
    const { stdout } = await succeed('match', ...what, '--similar');
    expect(JSON.parse(stdout)).toMatchObject({ id: 'one.jpg', verdict: 'similar' });
  }
  expect(await finds()).toEqual([]);
});
