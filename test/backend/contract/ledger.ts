import { beforeEach, expect, it } from 'vitest';
import type { Ledger, LedgerRow } from '../../../src/backend/ports.ts';
import { AWKWARD_JSON, collect, fresh, times } from './support.ts';

const row = (id: string | number, rest = {}): LedgerRow => ({ shard: 0, id: `r${id}`, state: 'pending', ...rest });
const idsOf = (rows: LedgerRow[]) => rows.map(({ id }) => id).sort();

export function ledgerContract(port: () => Ledger) {
  let ledger: Ledger;
  let crawl: string;
  beforeEach(() => {
    ledger = port();
    crawl = fresh();
  });
  const scan = async (shard: number, state?: LedgerRow['state']) =>
    (await collect(ledger.scan(crawl, shard, state))).flat();

  it('creates a row once, even if the second is the same', async () => {
    expect(await ledger.create(crawl, [row(1, { by: 'first' }), row(3)])).toEqual([true, true]);
    expect(await ledger.create(crawl, [row(2), row(1, { by: 'second' }), row(3)])).toEqual([true, false, false]);
    expect(await ledger.read(crawl, [row(1)])).toEqual([row(1, { by: 'first' })]);
  });

  it('keeps the rest of a row as given', async () => {
    const rows = [row(1, AWKWARD_JSON), row(2, { crawl: 'x', value: 1, format: 99, body: 'é'.repeat(25_000) })];
    await ledger.create(crawl, rows);
    expect(await ledger.read(crawl, rows)).toEqual(rows);
    expect(await scan(0)).toEqual(expect.arrayContaining(rows));
  });

  it('keeps crawls and shards apart', async () => {
    const rows = [row(1, { shard: 1 }), row(1, { shard: 11 })];
    expect(await ledger.create(crawl, rows)).toEqual([true, true]);
    expect(await ledger.create(`${crawl}1`, [row(1, { shard: 1, other: true })])).toEqual([true]);
    expect(await ledger.read(crawl, [row(1), ...rows])).toEqual([undefined, ...rows]);
    expect(await scan(1)).toEqual([rows[0]]);
    expect(await ledger.count(crawl, 11)).toEqual({ rows: 1, pending: 1 });
  });

  it('replaces a pending row whole, and may leave it pending', async () => {
    await ledger.create(crawl, [row(1, { old: true })]);
    expect(await ledger.update(crawl, [row(1, { tries: 1 })])).toEqual([true]);
    expect(await scan(0, 'pending')).toEqual([row(1, { tries: 1 })]);
    expect(await ledger.count(crawl, 0)).toEqual({ rows: 1, pending: 1 });
  });

  it.each(['done', 'skipped', 'failed'])('never changes a row that is %s', async (state) => {
    const ended = [row(1, { state }), row(2, { state })];
    await ledger.create(crawl, [row(1), ended[1]!]);
    expect(await ledger.update(crawl, [ended[0]!])).toEqual([true]);
    expect(await ledger.update(crawl, [ended[0]!, row(2)])).toEqual([false, false]);
    expect(await ledger.create(crawl, [row(1)])).toEqual([false]);
    expect(await ledger.read(crawl, ended)).toEqual(ended);
    expect(await ledger.count(crawl, 0)).toEqual({ rows: 2, pending: 0 });
  });

  it('does not create a row by updating it', async () => {
    expect(await ledger.update(crawl, [row(1, { state: 'done' })])).toEqual([false]);
    expect(await ledger.read(crawl, [row(1)])).toEqual([undefined]);
  });

  it('takes empty lists and knows an empty shard', async () => {
    expect(await ledger.create(crawl, [])).toEqual([]);
    expect(await ledger.update(crawl, [])).toEqual([]);
    expect(await ledger.read(crawl, [])).toEqual([]);
    expect(await scan(0)).toEqual([]);
    expect(await ledger.count(crawl, 0)).toEqual({ rows: 0, pending: 0 });
  });

  it('answers large batches in the order asked', async () => {
    const rows = times(230, (i) => row((i * 37) % 230, { shard: i % 4 }));
    const early = (_: unknown, i: number) => i % 3 === 0;
    await ledger.create(crawl, rows.filter(early));
    expect(await ledger.read(crawl, rows)).toEqual(rows.map((each, i) => (early(each, i) ? each : undefined)));

    const ended = rows.map((each): LedgerRow => ({ ...each, state: 'done' }));
    expect(await ledger.update(crawl, ended)).toEqual(rows.map(early));
    expect(await ledger.create(crawl, rows)).toEqual(rows.map((each, i) => !early(each, i)));
  });

  it.each(['create', 'update'] as const)('lets one of several racing calls %s each row', async (method) => {
    const keys = times(12, (i) => row(i));
    if (method === 'update') await ledger.create(crawl, keys);
    const attempts = times(5, (racer) => times(12, (i) => row(i, { state: 'done', racer })));
    const won = await Promise.all(attempts.map((rows) => ledger[method](crawl, rows)));

    const stored = await ledger.read<LedgerRow & { racer: number }>(crawl, keys);
    expect(won).toEqual(times(5, (racer) => stored.map((each) => each!.racer === racer)));
  });

  it('scans and counts by state', async () => {
    const states = ['pending', 'done', 'skipped', 'failed'] as const;
    const rows = times(14, (i) => row(i, { state: states[i % 4] }));
    await ledger.create(crawl, rows);
    for (const state of states) {
      expect(idsOf(await scan(0, state))).toEqual(idsOf(rows.filter((each) => each.state === state)));
    }
    expect(await ledger.count(crawl, 0)).toEqual({ rows: 14, pending: 4 });
  });

  it('gives each row once over many pages, while rows are written in between', async () => {
    const rows = times(620, (i) => row(i, { padding: 'x'.repeat(2000) }));
    await ledger.create(crawl, rows);
    const counts = [await ledger.count(crawl, 0)];
    while (counts.at(-1)!.next) counts.push(await ledger.count(crawl, 0, counts.at(-1)!.next));
    expect(counts.reduce((sum, { rows, pending }) => sum + rows + pending, 0)).toBe(2 * 620);
    const pages = [await ledger.page(crawl, 0)];
    while (pages.at(-1)!.next) pages.push(await ledger.page(crawl, 0, { after: pages.at(-1)!.next }));
    expect([pages.length > 1, idsOf(pages.flatMap((page) => page.rows))]).toEqual([true, idsOf(rows)]);
    expect(idsOf(await scan(0))).toEqual(idsOf(rows));

    const seen: LedgerRow[] = [];
    for await (const page of ledger.scan(crawl, 0, 'pending')) {
      seen.push(...page);
      await ledger.update(
        crawl,
        page.slice(-20).map((each) => ({ ...each, state: 'done' })),
      );
    }
    expect(idsOf(seen)).toEqual(idsOf(rows));
    expect(await scan(0, 'failed')).toEqual([]);
  });

  it('revives only rows that failed or were skipped', async () => {
    await ledger.create(
      crawl,
      ['failed', 'skipped', 'done', 'pending'].map((state, id) => row(id, { state })),
    );
    const again = times(5, (id) => row(id, { again: true }));
    expect(await ledger.revive(crawl, again)).toEqual([true, true, false, false, false]);
    expect(await ledger.count(crawl, 0)).toEqual({ rows: 4, pending: 3 });
    expect(idsOf(await scan(0, 'pending'))).toEqual(['r0', 'r1', 'r3']);
    expect(await ledger.read(crawl, [row(0), row(3)])).toEqual([again[0], row(3)]);
  });

  it('removes one shard of one crawl', async () => {
    await ledger.create(crawl, [...times(40, (id) => row(id, id % 2 ? { state: 'done' } : {})), row(0, { shard: 1 })]);
    await ledger.create(`${crawl}.keys`, [row(0)]);
    let removed = 0;
    for (let some; (some = await ledger.removeSome(crawl, 0)) > 0;) removed += some;
    expect([removed, await scan(0), await ledger.count(crawl, 0)]).toEqual([40, [], { rows: 0, pending: 0 }]);
    const others = [await ledger.count(crawl, 1), await ledger.count(`${crawl}.keys`, 0)];
    expect(others.map(({ rows }) => rows)).toEqual([1, 1]);
  });
}
