// CPU time of selectors on 1,000 and on 10,000 rows. A ratio near 10 means that time grows in proportion.
//
//   npx esbuild bench/selectors.ts --bundle --platform=node --log-level=error | node
import { createLogger } from '../src/spider/logger.ts';
import { createPage } from '../src/spider/page.ts';
import { withDefaults } from '../src/spider/settings/index.ts';
import type { Store } from '../src/spider/store.ts';

const SELECTORS = [
  ['xpath', '//li/a/@href'],
  ['xpath', '//li[@class="row"]//text()'],
  ['xpath', '//a[1]'],
  ['xpath', '//a | //b'],
  ['xpath', '//b/ancestor::li'],
  ['xpath', '//li/following-sibling::li'],
  ['xpath', '//li/preceding-sibling::li[1]'],
  ['xpath', '//a/following::b'],
  ['css', 'ul li > a::attr(href)'],
  ['css', 'li ~ li:nth-child(n) b::text'],
] as const;

function pageOf(rows: number): ReturnType<typeof createPage> {
  const items = Array.from(
    { length: rows },
    (_, row) => `<li class="row"><a href="/${row}">link</a><b>${row}</b></li>`,
  );
  const url = 'https://example.com/';
  const body = Buffer.from(`<ul>${items.join('')}</ul>`);
  return createPage({
    response: { url, status: 200, headers: { 'content-type': 'text/html' }, setCookies: [], body },
    request: { url },
    depth: 0,
    context: { args: {}, log: createLogger(() => {}), store: {} as Store, settings: withDefaults() },
  });
}

/** The best of five rounds, each of which selects from 100,000 rows in all. */
function milliseconds(rows: number, method: 'css' | 'xpath', selector: string): number {
  const page = pageOf(rows);
  const repeats = 100_000 / rows;
  const rounds = Array.from({ length: 5 }, () => {
    const before = process.cpuUsage();
    for (let repeat = 0; repeat < repeats; repeat++) page[method](selector).getAll();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / repeats;
  });
  return Math.min(...rounds);
}

console.table(
  SELECTORS.map(([method, selector]) => {
    const [small, large] = [milliseconds(1000, method, selector), milliseconds(10_000, method, selector)];
    return {
      selector,
      '1,000 (ms)': +small.toFixed(2),
      '10,000 (ms)': +large.toFixed(2),
      ratio: +(large / small).toFixed(1),
    };
  }),
);
