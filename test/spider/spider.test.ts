import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { defineSpider } from '../../src/index.ts';
import { isSpider } from '../../src/spider/spider.ts';

const parse = () => {};

describe('defineSpider', () => {
  it('fills in what was left out, and is recognised by another copy of the library', () => {
    const spider = defineSpider({ name: 'a-1_B', parse });
    expect(spider).toMatchObject({ name: 'a-1_B', startUrls: [], args: {}, settings: {}, middleware: [], parse });
    expect('toString' in spider.callbacks).toBe(false);
    expect([spider, { [Symbol.for('dragline.spider')]: true }, { name: 'a', parse }, null].map(isSpider)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  it.each<[object, RegExp]>([
    [{ name: undefined }, /needs a name/],
    [{ name: 'a/b' }, /needs a name/],
    [{ name: 'a'.repeat(65) }, /up to 64/],
    [{ start_urls: [] }, /Did you mean "startUrls"/],
    [{ allowed_domains: [] }, /Did you mean "allowedDomains"/],
    [{ custom_settings: {} }, /Use "settings"/],
    [{ start_requests: parse }, /Use "start"/],
    [{ rules: [] }, /defineRuleSpider/],
    [{ parse_author: parse }, /move it into "callbacks"/],
    [{ startUrls: 'https://example.com/' }, /startUrls must be a list of strings/],
    [{ parse: undefined }, /add parse\(page\)/],
    [{ callbacks: { parse } }, /move parse out/],
    [{ callbacks: { author: 'x' } }, /callbacks must be an object that maps names to functions/],
    [{ args: { tag: 'a' } }, /tag: \{ default/],
    [{ args: { tag: { default: 1 } } }, /argument tag: default must be a string/],
    [{ settings: { delay_ms: 1 } }, /Did you mean "delayMs"/],
    [{ middleware: [undefined] }, /middleware must be a list of functions/],
  ])('explains %o', (fields, message) => {
    expect(() => defineSpider({ name: 'a', parse, ...fields })).toThrow(message);
  });
});

it('imports no parser and no HTTP client with the public surface', async () => {
  const { metafile } = await build({
    entryPoints: ['src/index.ts'],
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    packages: 'external',
  });
  const loaded = new Set(['src/index.ts']);
  for (const path of loaded) {
    for (const next of metafile.inputs[path]?.imports ?? [])
      if (next.kind === 'import-statement') loaded.add(next.path);
  }
  expect([...loaded].filter((path) => !path.startsWith('src/') && !path.startsWith('node:'))).toEqual([
    'fastest-levenshtein',
  ]);
});
