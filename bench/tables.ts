// Measures the rows that one CPU second of this process writes to Dragline's table of JSON and to tables of the user's.
// It takes [--items N] [database...], and docs/internals/figures.md says more.
import { parseArgs } from 'node:util';
import type { StoredItem } from '../src/engine/parts/parts.ts';
import { openSink } from '../src/io/databases/sink.ts';
import { parseSinkUrl } from '../src/io/databases/spec.ts';
import { batchesOf } from '../src/util/collections.ts';
import { startDatabase, type DatabaseName } from '../test/support/databases.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { items: { type: 'string', default: '20000' } },
});

const COLUMNS = 'title varchar(200), description text, price decimal(8,2), in_stock boolean, seen timestamp NULL';
const SERIALS: Partial<Record<DatabaseName, string>> = { postgres: 'serial', sqlite: 'integer' };

const items = Array.from({ length: Number(values.items) }, (_, n): StoredItem => {
  const description = `Model ${n} is made of beech, and comes flat-packed with all of its screws.`;
  const item = {
    sku: `S${n}`,
    title: `Café chair no. ${n}`,
    description,
    price: (n % 10_000) / 100,
    inStock: n % 2 === 0,
  };
  const json = JSON.stringify({ ...item, seen: '2026-03-01T10:00:00+02:00' });
  return { id: `page${n}-0`, json, url: `https://shop.example/${n}`, fetchedAt: 0 };
});

async function measure(url: string, crawl: string): Promise<string> {
  const { spec, password } = parseSinkUrl(url, { table: 'shop' });
  const secrets = { get: async () => undefined, locate: () => '' };
  const sink = await openSink(spec, { crawl, spider: 'shop', startedAt: 0, secrets, password });
  const [before, start] = [process.cpuUsage(), performance.now()];
  for (const part of batchesOf(items, 1000)) {
    const [rejected] = await sink.write(part);
    if (rejected) throw new Error(rejected.reason);
  }
  const [{ user, system }, ms] = [process.cpuUsage(before), performance.now() - start];
  await sink.close();
  const rate = (seconds: number): number => Math.round(items.length / seconds);
  return `${rate((user + system) / 1e6)} rows a CPU second, ${rate(ms / 1000)} a second`;
}

for (const name of (positionals.length > 0 ? positionals : ['postgres', 'mysql', 'sqlite']) as DatabaseName[]) {
  const database = await startDatabase(name);
  try {
    const serial = `id ${SERIALS[name] ?? 'int AUTO_INCREMENT'} PRIMARY KEY`;
    await database.native(`CREATE TABLE no_key (sku varchar(20), ${COLUMNS})`);
    await database.native(`CREATE TABLE serial_key (${serial}, sku varchar(20), ${COLUMNS})`);
    await database.native(`CREATE TABLE sku_key (sku varchar(20) PRIMARY KEY, ${COLUMNS})`);
    await measure(`${database.url}?table=warm_up`, 'first');
    for (const table of ['of_json', 'no_key', 'serial_key', 'sku_key']) {
      console.log(`${name}, ${table}: ${await measure(`${database.url}?table=${table}`, 'first')}`);
    }
    console.log(`${name}, sku_key updated: ${await measure(`${database.url}?table=sku_key`, 'second')}`);
  } finally {
    await database.remove();
  }
}
