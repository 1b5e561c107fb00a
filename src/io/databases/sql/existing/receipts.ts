// The user's table has no room for an item's id. So a table beside it holds a receipt for each row, written in the
// row's own transaction. That is how a batch that comes again is known, and which rows are Dragline's to delete.
import { batchesOf } from '../../../../util/collections.ts';
import { messageOf } from '../../../../util/errors.ts';
import { SinkError } from '../../faults.ts';
import type { Target } from '../../store.ts';
import { shortHash, type Latest } from '../../succession.ts';
import type { SqlDialect } from '../store.ts';

export interface Receipt {
  /** Of the DatabaseRow, which differs from crawl to crawl. */
  id: string;
  crawl: string;
  version: string;
  /** A hash of the row's unique key. Of the receipts that are not waiting, only the last for a slot is kept. */
  slot: string;
  /** `waiting`: keep=latest holds it back. `added`: Dragline made the row. `updated`: the row is the user's. */
  state: 'waiting' | 'added' | 'updated';
  /** As JSON: the DatabaseRow while it waits, and then its RowPlace. */
  body: string;
}

const FIELDS = ['id', 'crawl', 'version', 'slot', 'state', 'body'] as const;
const PAGE = 500;
/** MySQL limits the size of a statement. */
export const BATCH_SIZE = { size: 1_000_000, of: ({ body }: Receipt): number => body.length };

export class Receipts {
  readonly name: string;
  readonly #sql: SqlDialect;
  readonly #target: Target;
  /** The id of the spider's own row, which holds its `keep` and its Latest, and which writers lock. */
  readonly #head: string;

  constructor(sql: SqlDialect, target: Target, path: string[]) {
    this.#sql = sql;
    this.#target = target;
    this.name = path.map((part, index) => sql.quote(index === path.length - 1 ? `${part}__rows` : part)).join('.');
    this.#head = shortHash(target.spider, 32);
  }

  async create(isRefusal: (error: unknown) => boolean): Promise<void> {
    const { name, longText } = this.#sql.types;
    const short = name.replace('250', '64');
    const columns = `id ${short}, spider ${name}, crawl ${name}, version ${name}, slot ${short}, state ${short}, body ${longText}`;
    const keys = 'PRIMARY KEY (id), UNIQUE (slot, id), UNIQUE (spider, crawl, id)';
    const statement = `CREATE TABLE IF NOT EXISTS ${this.name} (${columns}, ${keys}) ${this.#sql.tableOptions}`.trim();
    await this.#sql.query(statement).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      throw new SinkError(
        `To write each item once, Dragline needs a table beside it, and may not create one (${messageOf(error)}). ` +
          `Have this run, and let this user select, insert, update and delete there: ${statement}`,
      );
    });
  }

  /** The spider's row must exist before it can be locked. */
  enrol(): Promise<void> {
    return this.#addOnce(this.#head, '', this.#target.keep, '');
  }

  /** Shows that the crawl has been here, even once a later one has updated all of its rows. */
  noteVisit(rowId: string): Promise<void> {
    const { spider, crawl } = this.#target;
    // It begins as the rows' ids do, with the mark of their key.
    return this.#addOnce(rowId.slice(0, -32) + shortHash([spider, crawl], 32), crawl, '', 'visit');
  }

  /** A slip in the URL must not delete what earlier crawls were meant to keep. */
  async checkKeep(): Promise<void> {
    const { keep, spider } = this.#target;
    const [held] = await this.#run<Receipt>('SELECT version FROM # WHERE id = ?', [this.#head]);
    if (held!.version === keep) return;
    if ((await this.#run("SELECT id FROM # WHERE spider = ? AND crawl > '' LIMIT 1", [spider])).length > 0) {
      throw new SinkError(
        `This spider has filled it with keep=${held!.version}. Give the same, or drop ${this.name} to start afresh, ` +
          'after which the rows that are there count as yours.',
      );
    }
    await this.#run("UPDATE # SET version = ?, body = '' WHERE id = ?", [keep, this.#head]);
  }

  /** Keeps the spider's other writers out until the transaction ends. */
  async lock(): Promise<Latest | undefined> {
    const [head] = await this.#run<Receipt>(`SELECT body FROM # WHERE id = ? ${this.#sql.forUpdate}`, [this.#head]);
    if (!head) throw new SinkError(`${this.name} was emptied while in use. Try again.`, { passing: true });
    return head.body === '' ? undefined : (JSON.parse(head.body) as Latest);
  }

  async noteLatest(latest: Latest): Promise<void> {
    await this.#run('UPDATE # SET body = ? WHERE id = ?', [JSON.stringify(latest), this.#head]);
  }

  async sampleId(): Promise<string | undefined> {
    const { spider, crawl } = this.#target;
    return (await this.#run<Receipt>('SELECT id FROM # WHERE spider = ? AND crawl = ? LIMIT 1', [spider, crawl]))[0]
      ?.id;
  }

  async find(by: 'id' | 'slot', values: string[]): Promise<Receipt[]> {
    if (values.length === 0) return [];
    return this.#run(`SELECT ${FIELDS.join()} FROM # WHERE ${by} IN (${marks(values.length)})`, values);
  }

  /** The spider's crawls that have receipts. */
  async crawls(): Promise<string[]> {
    const select = "SELECT DISTINCT crawl FROM # WHERE spider = ? AND crawl > ''";
    return (await this.#run<Receipt>(select, [this.#target.spider])).map(({ crawl }) => crawl);
  }

  async *ofCrawl(crawl: string): AsyncGenerator<Receipt[]> {
    const select = `SELECT ${FIELDS.join()} FROM # WHERE spider = ? AND crawl = ? AND id > ? AND body <> '' ORDER BY id LIMIT ${PAGE}`;
    for (let after = ''; ;) {
      const page = await this.#run<Receipt>(select, [this.#target.spider, crawl, after]);
      if (page.length === 0) return;
      yield page;
      after = page.at(-1)!.id;
    }
  }

  async add(receipts: Receipt[]): Promise<void> {
    for (const batch of batchesOf(receipts, 1000, BATCH_SIZE)) {
      const values = batch.flatMap((receipt) => [this.#target.spider, ...FIELDS.map((field) => receipt[field])]);
      const tuples = batch.map(() => `(${marks(FIELDS.length + 1)})`);
      await this.#run(`INSERT INTO # (spider, ${FIELDS.join()}) VALUES ${tuples.join()}`, values);
    }
  }

  async delete(receipts: Receipt[]): Promise<void> {
    for (const ids of batchesOf([...new Set(receipts.map(({ id }) => id))], 1000)) {
      await this.#run(`DELETE FROM # WHERE id IN (${marks(ids.length)})`, ids);
    }
  }

  /** The user has emptied the table, or made it anew. */
  async forgetWritten(): Promise<void> {
    await this.#run("DELETE FROM # WHERE spider = ? AND state IN ('added', 'updated', 'visit')", [this.#target.spider]);
  }

  async #addOnce(id: string, crawl: string, version: string, state: string): Promise<void> {
    const row = `(id, spider, crawl, version, state, slot, body) VALUES (${marks(5)}, '', '')`;
    await this.#run(`INSERT INTO # ${row} ${this.#sql.keepExisting}`, [id, this.#target.spider, crawl, version, state]);
  }

  /** `#` stands for the table, and `?` for a value. */
  #run<Result>(statement: string, values: string[]): Promise<Result[]> {
    let position = 0;
    const filled = statement.replaceAll(/[#?]/g, (sign) => (sign === '#' ? this.name : this.#sql.mark(++position)));
    return this.#sql.query<Result>(filled, values);
  }
}

const marks = (count: number): string => '?,'.repeat(count).slice(0, -1);
