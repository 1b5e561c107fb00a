// Dragline's own table of JSON in PostgreSQL, MySQL and SQLite. The file of each supplies its dialect.
import { setTimeout as sleep } from 'node:timers/promises';
import { keepsOtherwise, SinkError, type DatabaseFault } from '../faults.ts';
import { putByHalves, type DatabaseRow, type DatabaseStore, type Refused, type Target } from '../store.ts';
import type { Latest } from '../succession.ts';
import { convertFit } from '../values.ts';

/** What differs between the SQL databases. */
export interface SqlDialect {
  connect(): Promise<void>;
  close(): Promise<void>;
  query<Result>(statement: string, values?: (string | null)[]): Promise<Result[]>;
  /** Hands the server all the statements at once, so that it runs them to their end even if this client leaves. */
  runUnattended(statements: string[]): Promise<unknown>;
  quote(name: string): string;
  /** Only for `runUnattended`. Other statements have their values bound. */
  literal(this: void, text: string): string;
  /** The mark of a statement's nth value, from 1. */
  mark(position: number): string;
  /** The columns of a table or view, or none if it does not exist. */
  columnsOf(table: string): Promise<string[]>;
  types: { name: string; text: string; longText: string; time: string; json: string };
  tableOptions: string;
  begin: string;
  /** Keeps others from creating tables until the transaction ends, where "IF NOT EXISTS" is not enough. */
  lockSchema?: string;
  /** Ends a SELECT so that its rows stay locked until the transaction ends. */
  forUpdate: string;
  /** Follows that, so that the SELECT fails at once if another holds the rows. `isLocked` knows that failure. */
  noWait: string;
  isLocked(error: unknown): boolean;
  /** Ends an INSERT so that it leaves alone a spider's row that exists. */
  keepExisting: string;
  /** An INSERT of `rows` that replaces the `columns` of a row with a lesser version. */
  upsert(table: string, rows: string, columns: string[]): string;
  time(iso: string): string;
  /** Throws UnfitItemError for a row that is known not to fit. */
  check(row: DatabaseRow): void;
  /** The part of that which holds for any table. */
  checkSize?(row: DatabaseRow): void;
  recognise(error: unknown): DatabaseFault | undefined;
  /** The reason, if a statement failed because of what a row holds. */
  rowFault(this: void, error: unknown): string | undefined;
}

const LOCK_RETRY_MS = 250;
const REPLACED = ['url', 'fetched_at', 'item', 'version'];
export const COLUMNS = ['spider', 'crawl', 'id', ...REPLACED];

/** Takes a dialect that is connected. With keep=latest, rows wait in a staging table, and one transaction moves them. */
export class SqlStore implements DatabaseStore {
  readonly #sql: SqlDialect;
  readonly #target: Target;
  readonly #table: string;
  readonly #staging: string;
  readonly #latest: string;

  constructor(sql: SqlDialect, target: Target) {
    this.#sql = sql;
    this.#target = target;
    this.#table = sql.quote(target.table);
    this.#staging = sql.quote(`${target.table}__staging`);
    this.#latest = sql.quote(`${target.table}__latest`);
  }

  async prepare(): Promise<void> {
    const sql = this.#sql;
    const { table, keep, spider } = this.#target;
    await inTransaction(sql, async () => {
      if (sql.lockSchema) await sql.query(sql.lockSchema);
      const columns = await sql.columnsOf(table);
      const isStaged = (await sql.columnsOf(`${table}__staging`)).length > 0;
      if (columns.length === 0) return this.#createTables(isStaged);
      if (isStaged !== (keep === 'latest')) throw keepsOtherwise(keep);
    });
    if (keep === 'all' || (await this.#selectLatest('')) !== undefined) return;
    // The row must exist before it can be locked.
    const blank = `(spider, crawl, generation, newest) VALUES (${sql.mark(1)}, '', '', '')`;
    await sql.query(`INSERT INTO ${this.#latest} ${blank} ${sql.keepExisting}`, [spider]);
  }

  async sampleId(): Promise<string | undefined> {
    const staged = this.#target.keep === 'latest' ? await this.#idIn(this.#staging) : undefined;
    return staged ?? this.#idIn(this.#table);
  }

  async put(rows: DatabaseRow[]): Promise<Refused> {
    const refused: Refused = new Map();
    const fit = convertFit(rows, refused, (row) => {
      this.#sql.check(row);
      return row;
    });
    // Writers that lock rows in the same order cannot deadlock.
    fit.sort((a, b) => (a.id < b.id ? -1 : 1));
    return new Map([...refused, ...(await putByHalves(fit, (some) => this.#insert(some), this.#sql.rowFault))]);
  }

  remove(rows: DatabaseRow[]): Promise<void> {
    const sql = this.#sql;
    const { keep, spider, crawl } = this.#target;
    const values = [spider, crawl];
    const among = (texts: string[]): string => texts.map((text) => sql.mark(values.push(text))).join();
    // A version ends in its item's id, so it cannot be that of another of these rows.
    const [ids, versions] = [among(rows.map(({ id }) => id)), among(rows.map(({ version }) => version))];
    const own = `spider = ${sql.mark(1)} AND crawl = ${sql.mark(2)} AND id IN (${ids}) AND version IN (${versions})`;
    return inTransaction(sql, async () => {
      if (keep === 'latest') await this.#lockLatest();
      for (const table of keep === 'latest' ? [this.#staging, this.#table] : [this.#table]) {
        await sql.query(`DELETE FROM ${table} WHERE ${own}`, values);
      }
    });
  }

  async commit(onReplacing: () => Promise<void>): Promise<void> {
    if (this.#target.keep === 'all') return;
    const sql = this.#sql;
    // A client that has left may still have a replacement running. Waiting on the server would tie up a connection.
    for (; ; await sleep(LOCK_RETRY_MS)) {
      await sql.query(sql.begin);
      try {
        const hasRows = async (): Promise<boolean> => (await this.#idIn(this.#staging)) !== undefined;
        const next = await this.#target.succession.after(await this.#lockLatest(sql.noWait), hasRows);
        if (next) await onReplacing();
        await sql.runUnattended([...(next ? this.#replacement(next) : []), 'COMMIT']);
        return;
      } catch (error) {
        await sql.query('ROLLBACK').catch(() => {});
        if (!sql.isLocked(error)) throw error;
      }
    }
  }

  close(): Promise<void> {
    return this.#sql.close();
  }

  /** The table itself comes last, since MySQL cannot create them all in one step. */
  async #createTables(isStaged: boolean): Promise<void> {
    const sql = this.#sql;
    const { name, text, time, json } = sql.types;
    const create = (table: string, columns: string[], key: string): Promise<unknown> => {
      const body = columns.map((column) => column.replace(/( CHECK .*)?$/, ' NOT NULL$1')).join(', ');
      return sql.query(`CREATE TABLE IF NOT EXISTS ${table} (${body}, PRIMARY KEY (${key})) ${sql.tableOptions}`);
    };
    const names = (...columns: string[]): string[] => columns.map((column) => `${column} ${name}`);
    const row = [
      ...names('spider', 'crawl'),
      `url ${text}`,
      `fetched_at ${time}`,
      `item ${json}`,
      ...names('id', 'version'),
    ];
    if (this.#target.keep === 'latest') {
      await create(this.#latest, names('spider', 'crawl', 'generation', 'newest'), 'spider');
      await create(this.#staging, [...row, ...names('generation')], 'spider, crawl, id');
    } else if (isStaged) {
      for (const table of [this.#latest, this.#staging]) await sql.query(`DROP TABLE IF EXISTS ${table}`);
    }
    await create(this.#table, row, 'spider, crawl, id');
  }

  #replacement(next: Latest): string[] {
    const { literal } = this.#sql;
    const [crawl, generation, newest] = [next.crawl, next.generation, next.newest].map(literal);
    const ofSpider = `WHERE spider = ${literal(this.#target.spider)}`;
    const columns = COLUMNS.join();
    return [
      `DELETE FROM ${this.#table} ${ofSpider}`,
      `INSERT INTO ${this.#table} (${columns}) SELECT ${columns} FROM ${this.#staging} ${ofSpider} AND crawl = ${crawl}`,
      `DELETE FROM ${this.#staging} ${ofSpider} AND generation <= ${newest}`,
      `UPDATE ${this.#latest} SET crawl = ${crawl}, generation = ${generation}, newest = ${newest} ${ofSpider}`,
    ];
  }

  #insert(rows: DatabaseRow[]): Promise<void> {
    const sql = this.#sql;
    const { keep, spider, crawl, succession } = this.#target;
    return inTransaction(sql, async () => {
      const isShown = keep === 'all' || succession.isShown(await this.#lockLatest());
      const [table, columns] = isShown ? [this.#table, COLUMNS] : [this.#staging, [...COLUMNS, 'generation']];
      const values: string[] = [];
      const tuples = rows.map(({ id, url, fetchedAt, json, version }) => {
        const all = [spider, crawl, id, url, sql.time(fetchedAt), json, version, succession.generation];
        return `(${columns.map((_name, index) => sql.mark(values.push(all[index]!))).join()})`;
      });
      await sql.query(sql.upsert(table, `(${columns.join()}) VALUES ${tuples.join()}`, REPLACED), values);
    });
  }

  /** Holding this row keeps a write and a commit apart. */
  async #lockLatest(wait = ''): Promise<Latest | undefined> {
    const latest = await this.#selectLatest(`${this.#sql.forUpdate} ${wait}`);
    if (!latest) throw new SinkError(`${this.#latest} was emptied while in use. Try again.`, { passing: true });
    return latest.generation === '' ? undefined : latest;
  }

  async #selectLatest(lock: string): Promise<Latest | undefined> {
    const select = `SELECT crawl, generation, newest FROM ${this.#latest} WHERE spider = ${this.#sql.mark(1)}`;
    return (await this.#sql.query<Latest>(`${select} ${lock}`, [this.#target.spider]))[0];
  }

  async #idIn(table: string): Promise<string | undefined> {
    const sql = this.#sql;
    const select = `SELECT id FROM ${table} WHERE spider = ${sql.mark(1)} AND crawl = ${sql.mark(2)} LIMIT 1`;
    return (await sql.query<{ id: string }>(select, [this.#target.spider, this.#target.crawl]))[0]?.id;
  }
}

export async function inTransaction(sql: SqlDialect, work: () => Promise<void>): Promise<void> {
  await sql.query(sql.begin);
  try {
    await work();
    await sql.query('COMMIT');
  } catch (error) {
    await sql.query('ROLLBACK').catch(() => {});
    throw error;
  }
}

/** What PostgreSQL and SQLite say alike. */
export const STANDARD_SQL = {
  quote: (name: string): string => `"${name.replaceAll('"', '""')}"`,
  tableOptions: '',
  keepExisting: 'ON CONFLICT DO NOTHING',
  upsert(table: string, rows: string, columns: string[]): string {
    const changes = columns.map((column) => `${column} = excluded.${column}`).join();
    const update = `UPDATE SET ${changes} WHERE excluded.version > held.version`;
    return `INSERT INTO ${table} AS held ${rows} ON CONFLICT (spider, crawl, id) DO ${update}`;
  },
  time: (iso: string): string => iso,
};
