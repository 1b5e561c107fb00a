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
  ['const seen = new Set(); const isNew = (all, one) => !all.has(one) && all.add(one);', 'isNew(seen, page.url);'],
  ['const totals = { pages: 0 };', 'const own = totals; return { number: ++own.pages };'],
  ['const totals = {};', 'totals[page.url.split("/")[3]] = 1;'],
  ['const lists = new Map([["a", []]]);', 'lists.get("a").push(page.url);'],
  ['const lists = { a: [] };', 'for (const list of Object.values(lists)) list.push(page.url);'],
  ['let last, before;', '[before, last] = [last, page.url];'],
  ['let last = "";', '({ url: last } = page);'],
  ['let sum = 0;', 'sum ^= page.status;'],
  ['function next() { return (next.count = (next.count ?? 0) + 1); }', 'return { id: next() };'],
  ['const run = {\n began: Date.now() };', 'return { began: run.began };'],
  ['function stamp() { return Date.now(); } const began = stamp();', 'return { began };'],
  ["import { createHash } from 'node:crypto'; const all = createHash('md5');", 'all.update(page.body);'],
  ['', 'process.env.LAST = page.url;'],
  ['', 'if (!page.store.get(page.title)) page.store.set(page.title, true);'],
  ['', 'const { store } = page; store.delete(page.title);'],
])('keeps a spider to one thread for %s %s', async (top, body) => {
  expect(await judge(top, body)).toBe(true);
});

it('lets a spider with constants and local variables have more, unless a pipeline may remember items', async () => {
  const top = `import { hash } from 'node:crypto'; const MOST = 5; const KINDS = new Set(['a']);
    const NAMES = { a: process.env.A ?? 'b' }; const tidy = (text) => text.replace(/ +/g, NAMES.a);`;
  const body = `const all = []; for (let at = 0; at < MOST; at++) all.push(KINDS.has(hash('md5', '')));
    const item = { all, store: tidy(page.title) }; item.url = page.url; return item;`;
  expect(await judge(top, body)).toBe(false);
  expect(await judge(top, body, defineSpider({ name: 'a', parse() {}, pipelines: [(item) => item] }))).toBe(true);
});
