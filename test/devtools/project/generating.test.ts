import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { TEMPLATES } from '../../../src/devtools/project/templates/spiders.ts';
import { SAMPLE_URL } from '../../../src/devtools/sample/address.ts';
import { thisCopy } from '../../../src/spider/loader/this-copy.ts';
import { folderWith } from '../../support/folder-with.ts';
import { project, spiderFile, until } from '../../support/program.ts';
import { linkPackages, ROOT, sampleSite, within } from './support.ts';

it('a new user goes from an empty folder to a CSV file', async () => {
  const { succeed, start, read, write } = project();
  await succeed('init');
  const { output } = start(['sample', '--port', '0']);
  await until(() => output.stdout.endsWith('\n'));
  const url = output.stdout.trim();
  write('spiders/photos.ts', read('spiders/photos.ts').replaceAll(SAMPLE_URL, url));

  await succeed('new', 'shop', url);
  expect((await succeed('shell', url, '-c', "page.css('h2').at(0).text()")).stdout).toContain('Glacier in fog');
  expect((await succeed('parse', 'shop', url)).stdout).toMatch(/Photos, page 1[^]*\/page\/2/);
  expect((await succeed('check')).stdout.trim().split('\n')).toEqual([
    'ok    types',
    'ok    photos (spiders/photos.ts)',
    `ok    photos.parse on ${url}: 10 items, 1 request`,
    'ok    shop (spiders/shop.ts)',
    `ok    shop.parse on ${url}: 1 item, 1 request`,
  ]);
  await succeed('crawl', 'shop', '-o', 'shop.csv');
  const rows = read('shop.csv').trim().split(/\r?\n/);
  expect(rows.map((row) => row.split(',')[0])).toEqual(['url', url, `${url}page/2`, `${url}page/3`]);
});

it('every template passes check and crawls the sample site, as generated', async () => {
  const url = await sampleSite();
  const { succeed, items, status } = project();
  const names = Object.keys(TEMPLATES);
  for (const [name, { samplePath }] of Object.entries(TEMPLATES)) {
    await succeed('genspider', name, new URL(samplePath, url).href, '-t', name);
  }
  const { findings } = JSON.parse((await succeed('check', '--json')).stdout);
  expect(findings[0]).toEqual({ kind: 'types', problems: [] });
  expect(new Set(findings.filter(({ kind }: any) => kind === 'contract').map(({ spider }: any) => spider))).toEqual(
    new Set(names),
  );

  const crawled: Record<string, unknown[]> = {};
  for (const name of names) crawled[name] = await items('crawl', name);
  expect(names.map((name) => crawled[name]!.length)).toEqual([3, 30, 30, 30, 30, 3]);
  const photo = { url: `${url}photos/1`, title: 'Glacier in fog', heading: 'Glacier in fog' };
  expect(crawled.rules).toContainEqual(photo);
  expect(crawled.sitemap).toContainEqual(photo);
  expect(crawled.api).toContainEqual({ id: 1, title: 'Glacier in fog', place: 'Chile', price: 17 });
  expect(crawled.yaml).toEqual(crawled.plain);
  expect((await status('pictures')).images).toBe(30);
});

it('a new project passes its test and the type checker, and synthesises', async () => {
  const { succeed, folder, read } = project();
  await succeed('startproject');
  const { dependencies, devDependencies, scripts } = JSON.parse(read('package.json'));
  expect(dependencies).toEqual({ dragline: `file:${ROOT}` });
  linkPackages(folder, ['dragline', ...Object.keys(devDependencies)]);
  const env = {
    PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}`,
    NO_COLOR: '1',
    CDK_OUTDIR: 'cdk.out',
    AWS_ENDPOINT_URL: await sampleSite(),
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  function run(command: string) {
    const { status, stdout, stderr } = spawnSync(command, { cwd: folder, env, shell: true, encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  }
  // Vitest compiles a linked Dragline as it loads, which a busy machine does not finish in the usual five seconds.
  expect(run(`${scripts.test} --testTimeout 60000`)).toMatch(/Tests +1 passed/);
  run('tsc');
  run(JSON.parse(read('cdk.json')).app);
  expect(read('cdk.out/Dragline.template.json')).toMatch(/AWS::Lambda::Function[^]*photos=[\da-f]{64}/);
});

it('a project made with --no-aws has no CDK, until init is run again', async () => {
  const { succeed, folder, read } = project();
  await succeed('init', '--no-aws');
  expect(Object.keys(JSON.parse(read('package.json')).devDependencies)).toEqual([
    '@types/node',
    'typescript',
    'vitest',
  ]);
  expect(readdirSync(folder).filter((name) => /cdk|infra|docker/i.test(name))).toEqual([]);
  expect((await succeed('init')).stderr).toMatch(/Created cdk\.json[^]*npm install --save-dev .*aws-cdk-lib@/);
});

describe('nothing is overwritten', () => {
  it('by init', async () => {
    const own = {
      'package.json': '{}',
      'README.md': 'mine',
      'spiders/photos.ts': '// mine',
      'dragline.config.js': 'export default {};',
    };
    const { succeed, read, folder } = project(own);
    const { stderr } = await succeed('init');
    expect(stderr).toMatch(/Created cdk\.json[^]*Kept +package\.json[^]*npm install dragline@file:/);
    for (const [path, content] of Object.entries(own)) expect(read(path)).toBe(content);
    expect(readdirSync(folder)).not.toContain('dragline.config.ts');
    expect((await succeed('init')).stderr).toContain('Nothing was changed');
  });

  it.each([
    ['helper', 'spiders/helper.ts has that name'],
    ['shop', 'spiders/other.ts has that name'],
    ['broken', 'spiders/broken.js has that name'],
    ['site', 'built-in'],
    ['../up', 'up to 64 letters'],
  ])('by new %s', async (name, message) => {
    const own = {
      'helper.ts': 'export const x = 1;',
      'other.ts': spiderFile("{ name: 'shop', parse() {} }"),
      'broken.js': '}',
    };
    const { run, folder } = project(
      Object.fromEntries(Object.entries(own).map(([file, code]) => [`spiders/${file}`, code])),
    );
    expect(await run('new', name)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    const files = readdirSync(join(folder, 'spiders')).map((file) => [
      file,
      readFileSync(join(folder, 'spiders', file), 'utf8'),
    ]);
    expect(Object.fromEntries(files)).toEqual(own);
  });
});

it('list, new and edit work from a subfolder, and a URL stays text', async () => {
  const { start, read } = project({
    'dragline.config.js': 'export default {};',
    'spiders/broken.ts': '}',
    'notes/a': '',
  });
  const run = (...args: string[]) =>
    start(args, { wrapper: within('notes'), env: { VISUAL: '', EDITOR: 'head -n 1' } }).ended;
  const url = "http://127.0.0.1:9/it's?a=\\$&b=${c}";
  await run('new', 'odd', url, '-t', 'basic');
  const listed = await run('list', '--json');
  expect(JSON.parse(listed.stdout)).toMatchObject([{ name: 'odd', startUrls: [new URL(url).href] }]);
  expect(listed).toMatchObject({ status: 1, stderr: expect.stringContaining('broken.ts:1:1') });
  expect((await run('edit', 'odd')).stdout.trim()).toBe(read('spiders/odd.ts').split('\n')[0]);
  expect((await run('edit', 'broken')).stdout).toBe('}');
  expect((await run('edit', 'brokne')).stderr).toContain('Did you mean "broken"?');
});

it.each([
  ['file:packs/dragline.tgz', 'file:<folder>/packs/dragline.tgz'],
  ['file:packs/gone.tgz', 'file:<folder>/node_modules/dragline'],
  ['git+ssh://git@example.com/us/dragline.git#abc', 'git+ssh://git@example.com/us/dragline.git#abc'],
  ['git+https://me:token@example.com/dragline.git#abc', 'git+https://example.com/dragline.git#abc'],
  [undefined, 'file:<folder>/node_modules/dragline'],
])('a copy installed from %s is depended on as %s', (resolved, specifier) => {
  const notes = JSON.stringify({ packages: { 'node_modules/dragline': { resolved } } });
  const folder = folderWith({ 'node_modules/.package-lock.json': notes, 'packs/dragline.tgz': '' });
  expect(thisCopy(join(folder, 'node_modules/dragline')).specifier).toBe(specifier.replace('<folder>', folder));
});

it('bench crawls the whole of its site, whatever the project says, and leaves nothing', async () => {
  const { start, folder } = project({ 'dragline.config.js': 'export default { maxDepth: 0 };' });
  const { stdout } = await start(['bench', '--pages', '110', '-s', 'maxTimeMs=100000', '--json'], {
    env: { DRAGLINE_MAX_ITEMS: '1' },
  }).ended;
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({ pages: 110, items: 110, pagesPerSecond: Math.round(110 / result.seconds) });
  expect(readdirSync(folder)).toEqual(['dragline.config.js']);
});
