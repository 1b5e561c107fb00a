import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { isSpider } from '../../src/spider/spider.ts';

const root = fileURLToPath(new URL('../../', import.meta.url));

it('the examples in the pages on spiders and selectors compile and define spiders', async () => {
  // Inside the checkout, so that the examples find its packages.
  mkdirSync(`${root}.tools`, { recursive: true });
  const folder = mkdtempSync(`${root}.tools/examples-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const examples = ['spiders', 'selectors'].flatMap((name) => {
    const blocks = readFileSync(`${root}docs/${name}.md`, 'utf8').matchAll(/^```ts\n(.*?)^```/gms);
    return [...blocks].map(([, code], at) => ({ file: `${folder}/${name}-${at}.ts`, code: code! }));
  });
  for (const { file, code } of examples) writeFileSync(file, code);
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify({ extends: '../../tsconfig.json', include: ['*.ts'] }));

  const compiled = spawnSync(process.execPath, [`${root}node_modules/typescript/bin/tsc`], {
    cwd: folder,
    encoding: 'utf8',
  });
  expect([compiled.stdout, compiled.status]).toEqual(['', 0]);
  expect(examples).not.toEqual([]);
  for (const { file } of examples) expect(isSpider((await import(file)).default)).toBe(true);
});
