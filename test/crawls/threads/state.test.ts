import { join } from 'node:path';
import { expect, it } from 'vitest';
import { mayKeepState } from '../../../src/crawls/threads/callbacks/state.ts';
import { compileSpider } from '../../../src/spider/loader/compile.ts';
import { defineSpider } from '../../../src/spider/spider.ts';
import { folderWith } from '../../support/folder-with.ts';

const plain = defineSpider({ name: 'a', parse() {} });

async function judge(top: string, body: string, spider = plain) {
  const source = `import { defineSpider } from 'dragline';\n${top}
    export default defineSpider({ name: 'a', parse(page) { ${body} } });`;
  const folder = folderWith({ 'a.ts': source });
  return mayKeepState(spider, await compileSpider(join(folder, 'a.ts'), join(folder, 'state')));
}

it.each([
  ['const seen = new Set();', 'seen.add(page.url);'],
  ['let pages = 0;', 'return { number: ++pages };'],
  ['let last;', 'last = page.url;'],
  ['const totals = { of: {} };', 'totals.of[page.url] ??= 1;'],
  ['const run = crypto.randomUUID();', 'return { run };'],
  ['', 'globalThis.pages++;'],
  ['const counter = () => { let count = 0; return () => count++; }; const next = counter();', 'return { id: next() };'],
  ["import { writeFileSync } from 'node:fs'; writeFileSync('out.csv', '');", ''],
  ['', "return import('node:fs');"],
])('keeps a spider to one thread for %s %s', async (top, body) => {
  expect(await judge(top, body)).toBe(true);
});

it('lets a spider with constants and local variables have more, unless a pipeline may remember items', async () => {
  const top = "import { hash } from 'node:crypto'; const MOST = 5; const KINDS = new Set(['a']);";
  const body =
    "const all = []; for (let at = 0; at < MOST; at++) all.push(KINDS.has(hash('md5', ''))); return { all };";
  expect(await judge(top, body)).toBe(false);
  expect(await judge(top, body, defineSpider({ name: 'a', parse() {}, pipelines: [(item) => item] }))).toBe(true);
});
