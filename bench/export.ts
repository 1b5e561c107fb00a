// Exports a crawl from the local backend in each format, each in a process of its own.
// It takes [items] [ending...], and docs/feeds.md says how to run it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openLocalBackend } from '../src/backend/local/index.ts';
import { writePart } from '../src/engine/parts.ts';
import { digest, type Row } from '../src/engine/rows.ts';
import { exportItems } from '../src/output/export.ts';

const CRAWL = 'bench';
const ITEMS_A_PAGE = 10;
const PAGES_A_PART = 50;
const ENDINGS = ['jsonl', 'json', 'csv', 'tsv', 'xml', 'parquet', 'csv.gz'];

function product(number: number): string {
  const code = digest(String(number));
  return JSON.stringify({
    id: number,
    url: `https://shop.example/products/${code}`,
    title: `Café chair no. ${number}, "classic"`,
    description: `Model ${code} is made of beech, and comes flat-packed with all of its screws.`,
    price: { amount: (number % 100_000) / 100, currency: 'EUR' },
    inStock: number % 3 > 0,
    tags: ['furniture', `range-${number % 97}`],
    seenAt: new Date(1.7e12 + number * 1000).toISOString(),
  });
}

async function fill(state: string, items: number): Promise<void> {
  const backend = await openLocalBackend(state);
  for (let next = 0; next < items;) {
    const part = `items/${String(next).padStart(12, '0')}.jsonl`;
    const pages = [];
    while (pages.length < PAGES_A_PART && next < items) {
      const request = { url: `https://shop.example/list/${next}` } as Row['request'];
      const row: Row = { shard: 0, id: digest(request.url), state: 'done', request, depth: 1, order: next, part };
      pages.push({ row, items: Array.from({ length: Math.min(ITEMS_A_PAGE, items - next) }, () => product(next++)) });
    }
    await writePart(backend, CRAWL, part, pages);
    await backend.ledger.create(
      CRAWL,
      pages.map(({ row }) => row),
    );
  }
  await backend.close();
}

async function measure(state: string, path: string): Promise<void> {
  const backend = await openLocalBackend(state);
  const items = await exportItems(backend, CRAWL, 'items', path);
  await backend.close();
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const peakMB = Math.round((maxRSS * 1024) / 1e6);
  const cpuSeconds = Math.round((userCPUTime + systemCPUTime) / 1e5) / 10;
  console.log(JSON.stringify({ items, peakMB, cpuSeconds, fileMB: Math.round(statSync(path).size / 1e6) }));
}

// Linux hands a parent's peak memory down to its child, so even the filling has a process of its own.
function inChild(...args: string[]): string {
  return execFileSync(process.execPath, [process.argv[1]!, ...args], { encoding: 'utf8' }).trim();
}

const [first = '1000000', ...rest] = process.argv.slice(2);
if (first === 'fill') await fill(rest[0]!, Number(rest[1]));
else if (first === 'measure') await measure(rest[0]!, rest[1]!);
else {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-export-'));
  try {
    inChild('fill', folder, first);
    for (const ending of rest.length > 0 ? rest : ENDINGS) {
      const path = join(folder, `items.${ending}`);
      console.log(ending.padEnd(8), inChild('measure', folder, path));
      rmSync(path);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
