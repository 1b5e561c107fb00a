import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runContracts } from '../../../src/devtools/project/contracts.ts';
import { defineSpider } from '../../../src/spider/spider.ts';
import { project, spiderFile } from '../../support/program.ts';
import { serveSite } from '../../support/site.ts';
import { linkPackages } from './support.ts';

it('check shows every problem of a project in one run', async () => {
  const site = await serveSite({ '/': '<title>Home</title>' });
  const { run } = project({
    'spiders/typed.ts': spiderFile("{ name: 'typed', parse: (page) => ({ title: page.titel }) }"),
    'spiders/twin.js': spiderFile("{ name: 'typed', parse() {} }"),
    'spiders/broken.js': 'export default nothing;',
    'spiders/start.js': spiderFile("{ name: 'start', startUrls: ['/home'], parse() {} }"),
    'spiders/throws.js': spiderFile(
      `{ name: 'throws', parse() { console.log('noise'); throw new Error('no price'); }, contracts: [{ url: '${site.url}' }] }`,
    ),
  });
  const { status, stdout } = await run('check');
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL {2}types\n +spiders\/typed\.ts:2:\d+: TS2551: .*'titel'/);
  expect(stdout).toMatch(/broken\.js:1:\d+: the spider failed to load/);
  expect(stdout).toContain('spiders/twin.js is named "typed" too');
  expect(stdout).toMatch(/FAIL {2}start .*\n.*is a path, not a URL/);
  expect(stdout).toMatch(/FAIL {2}throws\.parse .*\n +spiders\/throws\.js:2:\d+: no price/);
  expect(stdout).not.toContain('noise');

  const fetches = site.paths().length;
  expect(await run('check', 'throws', '--no-contracts')).toMatchObject({ status: 0 });
  expect(site.paths()).toHaveLength(fetches);
});

it('a contract’s callback and data are type-checked', async () => {
  const spider = (contract: string) => `import { defineSpider } from 'dragline';
    export default defineSpider<{ detail: { n: number } }>({ name: 'x', parse() {}, callbacks: { detail() {} },
    contracts: [{ url: 'x', ${contract} }] });`;
  const { run } = project({
    'spiders/right.ts': spider("callback: 'detail', data: { n: 1 }"),
    'spiders/name.ts': spider("callback: 'detial', data: { n: 1 }"),
    'spiders/data.ts': spider("callback: 'detail', data: { n: 'one' }"),
  });
  const { problems } = JSON.parse((await run('check', '--no-contracts', '--json')).stdout).findings[0];
  expect(problems.map((problem: string) => problem.split(':')[0])).toEqual(['spiders/data.ts', 'spiders/name.ts']);
});

it('check follows an item’s type through the pipelines, and names each yield that lacks its star', async () => {
  const source = readFileSync(join(import.meta.dirname, 'typed-spiders.txt'), 'utf8');
  const { run, folder } = project({ 'spiders/typed.ts': `\uFEFF${source.replaceAll('\n', '\r\n')}` });
  linkPackages(folder, ['zod', 'valibot']);
  const { problems } = JSON.parse((await run('check', '--no-contracts', '--json')).stdout).findings[0];
  // A line that is wrong ends with a comment: the word at fault, and a part of the message.
  const expected = source.split('\n').flatMap((line, at) => {
    const [, word, message] = /\/\/ ! (\S+) (.*)/.exec(line) ?? [];
    return word ? [{ place: `spiders/typed.ts:${at + 1}:${line.indexOf(word) + 1}`, message }] : [];
  });
  const found = new Map<string, string>(problems.map((problem: string) => [problem.split(': ')[0], problem]));
  expect([...found.keys()].sort(), problems.join('\n')).toEqual(expected.map(({ place }) => place).sort());
  for (const { place, message } of expected) expect(found.get(place)).toContain(message);
  expect(problems.filter((problem: string) => /yield\*/.test(problem) && problem.includes('\n'))).toEqual([]);
});

it('check names the callback that yields a list, with a TypeScript that has only tsc', async () => {
  const tsc = new URL('../../../node_modules/typescript/lib/tsc.js', import.meta.url);
  const { run } = project({
    'package.json': '{}',
    'node_modules/typescript/package.json': '{ "name": "typescript", "version": "7.0.0" }',
    'node_modules/typescript/bin/tsc': `import(${JSON.stringify(tsc)});`,
    'spiders/list.ts': spiderFile("{ name: 'list', *parse(page) { yield page.follow('a'); } }"),
  });
  const { problems } = JSON.parse((await run('check', '--no-contracts', '--json')).stdout).findings[0];
  expect(problems).toEqual([expect.stringMatching(/^spiders\/list\.ts:\d+:\d+: This callback .* Write yield\* .*$/)]);
});

it.each<[object, RegExp | undefined]>([
  [{ items: 2, requests: { min: 1, max: 1 }, fields: ['title', 'size.width'] }, undefined],
  [{ callback: 'detail', data: { n: 1 }, args: { tag: 'a' }, fields: ['n', 'tag'] }, undefined],
  [{ callback: 'nothing', items: { max: 1 }, fields: ['title'] }, undefined],
  [{ items: 3 }, /^Expected 3 items, and got 2\.$/],
  [{ items: { max: 1 } }, /^Expected at most 1 item, and got 2\.$/],
  [{ requests: { min: 2 } }, /^Expected at least 2 requests, and got 1\. A crawl would drop 1 more \(offsite\)/],
  [{ fields: ['price'] }, /^"price" is missing or empty in 1 of 2/],
  [{ fields: ['titel'] }, /No item has "titel"\. Did you mean "title"/],
  [{ callback: 'nothing', fields: ['title'] }, /Expected an item with title, and got none/],
  [{ callback: 'detial' }, /"detial".*"detail"/],
  [{ url: '/gone' }, /The page did not come.*404/],
  [{ args: { tga: 'a' } }, /no argument "tga"\. Did you mean "tag"/],
])('the contract %j', async ({ url = '/', ...contract }: any, problem) => {
  const site = await serveSite({
    '/': '<a href="/a">a</a> <a href="http://localhost:9/">b</a>',
    '/gone': { status: 404 },
  });
  const spider = defineSpider<Record<string, unknown>>({
    name: 'shop',
    allowedDomains: ['127.0.0.1'],
    args: { tag: {} },
    *parse(page) {
      yield* [0, ' '].map((price) => ({ title: 'A', price, size: { width: 1 } }));
      yield* page.follow('a');
    },
    callbacks: { detail: ({ data, args }) => ({ ...(data as object), ...args }), nothing() {} },
    contracts: [{ url: site.origin + url, ...contract }],
  });
  const problems = [];
  for await (const result of runContracts({ spider })) problems.push(result.problems);
  expect(problems).toEqual([problem ? [expect.stringMatching(problem)] : []]);
});

it.each([
  [{}, 'add url'],
  [{ url: 'x', item: 1 }, 'Did you mean "items"'],
  [{ url: 'x', scrapes: [] }, 'Use "fields"'],
  [{ url: 'x', items: { min: 2, max: 1 } }, 'items must be a whole number, or bounds'],
  [{ url: 'x', requests: { minimum: 2 } }, 'requests must be a whole number, or bounds'],
])('the contract %j is refused', (contract: any, message) => {
  expect(() => defineSpider({ name: 'x', parse() {}, contracts: [contract] })).toThrow(message);
});
