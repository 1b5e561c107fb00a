import { expect, test } from 'vitest';
import { existingTableSuite } from './existing.ts';
import { item, numbered, range, type Bench } from './support.ts';

/** `price` is the documented way to a number in an item. */
export function sqlSuite(bench: Bench, price: string) {
  existingTableSuite(bench);

  test('a column of your own is filled from the item, and outlives a commit', async () => {
    const table = bench.table('keep=latest');
    await table.deliver([item(1, { price: 5 })]);
    const kind = bench.name === 'sqlite' ? 'VIRTUAL' : 'STORED';
    await bench.database.native(`ALTER TABLE ${table.name} ADD price numeric GENERATED ALWAYS AS (${price}) ${kind}`);
    await table.deliver([item(1, { price: 7 }), item(2, { price: 30 })], { crawl: 2 });
    const found = await bench.database.native(`SELECT url FROM ${table.name} WHERE price > 10`);
    expect(found).toEqual([{ url: 'https://shop.test/2' }]);
  });

  test('a constraint of your own rejects only the items that break it', async () => {
    const table = bench.table();
    await table.open();
    const column = bench.name === 'sqlite' ? 'note text' : '';
    await bench.database.native(`ALTER TABLE ${table.name} ADD ${column} CHECK (url NOT LIKE '%3')`);
    const rejected = await table.deliver(numbered(...range(15)));
    expect(rejected).toEqual([3, 13].map((n) => ({ id: `page${n}-0`, reason: expect.stringMatching(/constraint/i) })));
    expect(await table.numbers()).toHaveLength(13);
  });

  test('a unique index of your own rejects the item that clashes, and leaves the row that was there', async () => {
    const table = bench.table();
    await table.deliver(numbered(1));
    await bench.database.native(`CREATE UNIQUE INDEX ${table.name}_once ON ${table.name} (fetched_at)`);
    expect(await table.deliver(numbered(1, 2))).toEqual([{ id: 'page2-0', reason: expect.stringMatching(/unique/i) }]);
    expect(await table.numbers()).toEqual([1]);
  });

  test('a table that was dropped is made again, in either mode', async () => {
    const table = bench.table();
    for (const keep of ['latest', 'latest', 'all', 'all', 'latest']) {
      await table.deliver(numbered(1), {}, `keep=${keep}`);
      expect(await table.numbers()).toEqual([1]);
      await bench.database.native(`DROP TABLE ${table.name}`);
    }
  });
}
