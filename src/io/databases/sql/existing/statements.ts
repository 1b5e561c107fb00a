// The statements that touch the user's table. Every name is quoted, and every value is bound.
import { batchesOf, groupBy } from '../../../../util/collections.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import type { SqlDialect } from '../store.ts';
import type { SqlCell, Cells, ExistingTable, TableColumn, TableDialect } from './table.ts';

type Pairs = [column: string, value: SqlCell][];

/** How to find a row again. */
export interface RowPlace {
  /** Its unique key, if it has one. */
  key: Pairs;
  /** Some of what was written. A row that no longer holds it has been edited or is another, and is left alone. */
  witness: Pairs;
  /** The columns that were written, and a hash of their values. */
  columns: string[];
  digest: string;
}

type Sought = Pick<RowPlace, 'key' | 'witness'>;

export interface NewRow {
  cells: Cells;
  /** The key whose row it updates, if there is one. */
  updates?: string[] | undefined;
  /** The columns of that row which an earlier item filled and this one does not. They get their defaults back. */
  cleared?: string[];
}

/** SQLite's limit is the lowest. */
const MAX_VALUES = 32_000;
const PLACES_A_QUERY = 100;

export class TableStatements {
  readonly #sql: SqlDialect;
  readonly #dialect: TableDialect;
  readonly #name: string;
  readonly #serial: string | undefined;
  readonly #columns: Map<string, TableColumn>;

  constructor(sql: SqlDialect, dialect: TableDialect, { path, serial, columns }: ExistingTable) {
    this.#sql = sql;
    this.#dialect = dialect;
    this.#name = path.map((part) => sql.quote(part)).join('.');
    this.#serial = serial;
    this.#columns = new Map(columns.map((column) => [column.name, column]));
  }

  async isEmpty(): Promise<boolean> {
    return (await this.#sql.query(`SELECT 1 AS one FROM ${this.#name} LIMIT 1`, [])).length === 0;
  }

  /** Adds no row, and fails if this user may add none. */
  async tryInserting(): Promise<void> {
    const column = [...this.#columns.values()].find(({ filledBy }) => !filledBy);
    if (!column) return;
    const name = this.#sql.quote(column.name);
    await this.#sql
      .query(`EXPLAIN INSERT INTO ${this.#name} (${name}) SELECT ${name} FROM ${this.#name}`)
      .catch((error: unknown) => {
        if (!this.#sql.rowFault(error)) throw error;
      });
  }

  /** Gives the serial key of each row that got one. */
  async insert(rows: NewRow[]): Promise<Map<NewRow, Pairs>> {
    const quoted = (names: string[]): string[] => names.map((name) => this.#sql.quote(name));
    const dialect = this.#dialect;
    const serials = new Map<NewRow, Pairs>();
    for (const alike of groupBy(rows, ({ cells, updates, cleared }) =>
      JSON.stringify([[...cells.keys()], updates, cleared]),
    ).values()) {
      const { cells, updates, cleared = [] } = alike[0]!;
      const names = [...cells.keys()];
      const serial = updates || cells.has(this.#serial!) ? undefined : this.#serial;
      const changed = [...names, ...cleared].filter((name) => !updates?.includes(name));
      const ending = updates ? dialect.onConflict(quoted(updates), quoted(changed.length > 0 ? changed : names)) : '';
      const opening = `${dialect.insert} ${this.#name} (${quoted(names).join()}) ${dialect.overriding}`;
      for (const batch of batchesOf(alike, Math.floor(MAX_VALUES / names.length))) {
        const values: SqlCell[] = [];
        const tuples = batch.map((row) => `(${[...row.cells].map((pair) => this.#bind(pair, values)).join()})`);
        const made = await dialect
          .insertRows(
            `${opening} VALUES ${tuples.join()} ${ending}`,
            values,
            batch.length,
            serial && quoted([serial])[0],
          )
          .catch((error: unknown) => {
            const column = names[(dialect.valueAtFault?.(error) ?? NaN) % names.length];
            const reason = column && this.#sql.rowFault(error);
            throw reason ? new UnfitItemError(`The column "${column}" does not take the value. ${reason}`) : error;
          });
        if (!updates && made.length < batch.length) throw new UnfitItemError('A trigger kept it out of the table.');
        if (serial) for (const [index, row] of batch.entries()) serials.set(row, [[serial, made[index]!]]);
      }
    }
    return serials;
  }

  /** Whether each of these rows is there. */
  async exist(sought: Sought[]): Promise<boolean[]> {
    const answers: boolean[] = [];
    for (const batch of batchesOf(sought, PLACES_A_QUERY)) {
      const values: SqlCell[] = [];
      const tests = batch.map(
        (place, index) => `EXISTS (SELECT 1 FROM ${this.#name} WHERE ${this.#holds(place, values)}) AS r${index}`,
      );
      const [found] = await this.#sql.query<Record<string, unknown>>(`SELECT ${tests.join()}`, values);
      for (const index of batch.keys()) answers.push(Number(found![`r${index}`]) === 1);
    }
    return answers;
  }

  async update(place: Sought, { cells, cleared = [] }: NewRow): Promise<void> {
    const values: SqlCell[] = [];
    const changes = [...cells].map((pair) => `${this.#sql.quote(pair[0])} = ${this.#bind(pair, values)}`);
    for (const name of cleared)
      changes.push(`${this.#sql.quote(name)} = ${this.#dialect.defaultOf(this.#columns.get(name)!)}`);
    const condition = this.#holds(place, values);
    const one = place.key.length > 0 ? condition : this.#dialect.justOne(this.#name, condition);
    await this.#sql.query(`${this.#dialect.update} ${this.#name} SET ${changes.join()} WHERE ${one}`, values);
  }

  async delete(places: RowPlace[]): Promise<void> {
    const keyed = places.filter(({ key }) => key.length > 0);
    for (const batch of batchesOf(keyed, PLACES_A_QUERY)) {
      const values: SqlCell[] = [];
      const conditions = batch.map((place) => `(${this.#holds(place, values)})`);
      await this.#sql.query(`DELETE FROM ${this.#name} WHERE ${conditions.join(' OR ')}`, values);
    }
    for (const place of places.filter(({ key }) => key.length === 0)) {
      const values: SqlCell[] = [];
      const one = this.#dialect.justOne(this.#name, this.#holds(place, values));
      await this.#sql.query(`DELETE FROM ${this.#name} WHERE ${one}`, values);
    }
  }

  /** With nothing to go by, as when a key's column has been dropped, no row is taken for it. */
  #holds({ key, witness }: Sought, values: SqlCell[]): string {
    const pairs = [...key, ...witness];
    if (pairs.length === 0 || pairs.some(([name]) => !this.#columns.has(name))) return '1 = 0';
    const tests = pairs.map((pair, index) => {
      const name = this.#sql.quote(pair[0]);
      if (pair[1] === null) return `${name} IS NULL`;
      const mark = this.#bind(pair, values);
      return (index >= key.length && this.#columns.get(pair[0])!.equals?.(name, mark)) || `${name} = ${mark}`;
    });
    return tests.join(' AND ');
  }

  #bind([name, cell]: Pairs[number], values: SqlCell[]): string {
    const mark = this.#sql.mark(values.push(cell));
    return this.#columns.get(name)!.wrap?.(mark) ?? mark;
  }
}
