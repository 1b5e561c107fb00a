import { afterAll, beforeAll, onTestFinished } from 'vitest';
import type { StoredItem } from '../../../src/engine/parts/parts.ts';
import { SinkError } from '../../../src/io/databases/faults.ts';
import { openSink } from '../../../src/io/databases/sink.ts';
import { parseSinkUrl } from '../../../src/io/databases/spec.ts';
import { startDatabase, type DatabaseName, type TestDatabase } from '../../support/databases.ts';

export const NOON = Date.UTC(2026, 0, 2, 12, 0, 0, 345);

export interface Writer {
  /** Crawls are numbered in the order that they started. */
  crawl?: number;
  spider?: string;
  secrets?: Record<string, string>;
  isExport?: boolean;
}

export async function openUrl(
  url: string,
  { crawl = 1, spider = 'shop', secrets = {}, isExport = false }: Writer = {},
) {
  const { spec, password } = parseSinkUrl(url, { table: spider });
  const sink = await openSink(JSON.parse(JSON.stringify(spec)), {
    crawl: `${spider}-${crawl}`,
    spider,
    startedAt: NOON + crawl,
    secrets: { get: async (name) => secrets[name], locate: (name) => `the variable ${name}` },
    password,
    isExport,
  });
  onTestFinished(() => sink.close());
  return sink;
}

export function item(id: string | number, value: object | string, fetchedAt = NOON): StoredItem {
  const json = typeof value === 'string' ? value : JSON.stringify(value);
  return { id: `page${id}-0`, json, url: `https://shop.test/${id}`, fetchedAt };
}

export const numbered = (...numbers: number[]) => numbers.map((n) => item(n, { n }));
export const range = (length: number) => Array.from({ length }, (_, n) => n);

export async function faultOf(work: Promise<unknown>): Promise<SinkError> {
  const outcome = await work.catch((error: unknown) => error);
  if (outcome instanceof SinkError) return outcome;
  throw new Error('A SinkError was expected.', { cause: outcome });
}

/** For a sink with a short time limit, which a loaded machine may pass although the server is up. */
export async function patiently<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof SinkError && error.passing) || tries === 20) throw error;
    }
  }
}

export type Bench = ReturnType<typeof useDatabase>;

/** One server for the suite, and a fresh table for each test that asks. */
export function useDatabase(name: DatabaseName) {
  let database: TestDatabase;
  let tables = 0;
  beforeAll(async () => {
    database = await startDatabase(name);
  });
  afterAll(() => database?.remove());
  return {
    name,
    get database() {
      return database;
    },
    table(query = '', table = `t${++tables}`) {
      const open = (writer: Writer = {}, more = '') =>
        openUrl(`${database.url}?table=${encodeURIComponent(table)}&${query}&${more}`, writer);
      const rows = () => database.rows(table);
      return {
        name: table,
        open,
        rows,
        hidden: () => database.hiddenRows(table),
        numbers: async () => (await rows()).map((row) => row.item.n).sort((a, b) => a - b),
        /** As a whole export does, on a connection of its own. */
        async deliver(items: StoredItem[], writer: Writer = {}, more = '') {
          const sink = await open(writer, more);
          const rejected = await sink.write(items);
          await sink.commit();
          await sink.close();
          return rejected;
        },
      };
    },
  };
}
