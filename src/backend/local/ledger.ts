import { setImmediate as nextTurn } from 'node:timers/promises';
import { decode, encode } from '../format.ts';
import { scanByPages } from '../pages.ts';
import type { Ledger, LedgerPage, LedgerRow, PagePlace, RowKey } from '../ports.ts';
import type { Database } from './database.ts';

const PAGE_ROWS = 500;
const WHAT = 'A ledger row';

const CREATE = 'INSERT INTO ledger (crawl, shard, id, state, value) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING';
const REPLACE = `
  UPDATE ledger INDEXED BY ledger_by_key SET state = ?4, value = ?5
  WHERE crawl = ?1 AND shard = ?2 AND id = ?3`;
const UPDATE = `${REPLACE} AND state = 'pending'`;
const REVIVE = `${REPLACE} AND state IN ('failed', 'skipped')`;
const READ = `
  SELECT wanted.key, ledger.value FROM json_each(?2) AS wanted CROSS JOIN ledger INDEXED BY ledger_by_key
  ON crawl = ?1 AND shard = wanted.value ->> 0 AND ledger.id = wanted.value ->> 1`;
const SCAN_PENDING = `
  SELECT position, value FROM ledger INDEXED BY ledger_pending
  WHERE crawl = ?1 AND shard = ?2 AND position > ?3 AND state = 'pending'
  ORDER BY position LIMIT ${PAGE_ROWS}`;
// Rows in other states count towards the page, so that looking for a rare state never blocks the thread for long.
const SCAN = `
  SELECT position, iif(?4 IS NULL OR state = ?4, value, NULL) FROM ledger INDEXED BY ledger_in_order
  WHERE crawl = ?1 AND shard = ?2 AND position > ?3 ORDER BY position LIMIT ${PAGE_ROWS}`;
const COUNT = 'SELECT total, pending FROM tallies WHERE crawl = ? AND shard = ?';
const REMOVE = `
  DELETE FROM ledger WHERE position IN
  (SELECT position FROM ledger INDEXED BY ledger_in_order WHERE crawl = ? AND shard = ? LIMIT ${4 * PAGE_ROWS})`;

export function localLedger(database: Database): Ledger {
  async function write(statement: string, crawl: string, rows: readonly LedgerRow[]): Promise<boolean[]> {
    if (rows.length === 0) return [];
    const encoded = rows.map((row) => [row.shard, row.id, row.state, encode(row)] as const);
    return database.transaction((sql) => encoded.map((row) => sql.run(statement, crawl, ...row) > 0));
  }

  async function page<Row>(crawl: string, shard: number, { state, after }: PagePlace = {}): Promise<LedgerPage<Row>> {
    if (after !== undefined) await nextTurn();
    const start = Number(after ?? 0);
    const found = await database.use((sql) =>
      state === 'pending'
        ? sql.all<[number, string]>(SCAN_PENDING, crawl, shard, start)
        : sql.all<[number, string | null]>(SCAN, crawl, shard, start, state ?? null),
    );
    return {
      rows: found.flatMap(([, value]) => (value === null ? [] : [decode<Row>(value, WHAT)])),
      next: found.length < PAGE_ROWS ? undefined : String(found.at(-1)![0]),
    };
  }

  return {
    create: (crawl, rows) => write(CREATE, crawl, rows),
    update: (crawl, rows) => write(UPDATE, crawl, rows),
    revive: (crawl, rows) => write(REVIVE, crawl, rows),
    removeSome: (crawl, shard) => database.transaction((sql) => sql.run(REMOVE, crawl, shard)),

    async read<Row>(crawl: string, keys: readonly RowKey[]) {
      const wanted = JSON.stringify(keys.map(({ shard, id }) => [shard, id]));
      const found = await database.use((sql) => sql.all<[number, string]>(READ, crawl, wanted));
      const rows = keys.map((): Row | undefined => undefined);
      for (const [index, value] of found) rows[index] = decode<Row>(value, WHAT);
      return rows;
    },

    page,
    scan: scanByPages(page),

    async count(crawl, shard) {
      const [rows, pending] = (await database.use((sql) => sql.first<[number, number]>(COUNT, crawl, shard))) ?? [0, 0];
      return { rows, pending };
    },
  };
}
