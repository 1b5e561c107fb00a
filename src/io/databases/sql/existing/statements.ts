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

export interface Sought extends Pick<RowPlace, 'key' | 'witness'> {
  /** Where a row with no key was found, and whether it is the only one with these values. */
  address?: string | null;
  isAlone?: boolean;
}

export interface NewRow {
  cells: Cells;
  /** The key whose row it updates, if there is one. */
  updates?: string[] | undefined;
  /** The columns of that row which an earlier item filled and this one does not. They get their defaults back. */
  cleared?: string[];
}

export type Update = NewRow & { at: Sought };

/** SQLite's limit is the lowest. */
const MAX_VALUES = 32_000;
const PLACES_A_QUERY = 100;
const PLACES_A_SCAN = 500;
const SCAN_SIZE = { size: 1_000_000, of: ({ witness }: Sought) => JSON.stringify(witness).length };

const hasKey = ({ key }: Sought): boolean => key.length > 0;
const shapeOf = ({ cells, updates, cleared }: NewRow): string => JSON.stringify([[...cells.keys()], updates, cleared]);

/** How many different values these places have in each column, the most first. */
export function varietyOf(places: Sought[]): Map<string, number> {
  const pairs = places.flatMap(({ witness }) => witness).filter(([, cell]) => cell !== null);
  const counts = [...groupBy(pairs, ([name]) => name)].map(
    ([name, some]) => [name, new Set(some.map(([, cell]) => cell)).size] as const,
  );
  return new Map(counts.sort(([, a], [, b]) => b - a));
}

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
    for (const alike of groupBy(rows, shapeOf).values()) {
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

  /** Whether each of these rows, which have keys, is there. */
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

  /** Gives those of these rows that are there. Rows with no key are looked for together, since that takes a scan. */
  async locate(sought: Sought[]): Promise<Map<Sought, Sought>> {
    const keyed = sought.filter(hasKey);
    const areThere = await this.exist(keyed);
    const found = new Map(keyed.filter((_, index) => areThere[index]).map((place) => [place, place]));
    const keyless = sought.filter((place) => !hasKey(place));
    for (const batch of batchesOf(keyless, this.#scanLength(), SCAN_SIZE)) {
      const twins = [...groupBy(batch, ({ witness }) => JSON.stringify(witness)).values()];
      const [places, values] = [twins.map(([first]) => first!), [] as SqlCell[]];
      const address = this.#dialect.address ? `CAST(${this.#dialect.address} AS text)` : 'NULL';
      const select = `SELECT ${address} AS address, ${this.#whichOf(places, values)} AS place FROM ${this.#name}`;
      const rows = await this.#sql.query<{ address: string | null; place: number | null }>(
        `${select} WHERE ${this.#narrowTo(places, values)}`,
        values,
      );
      // In the WHERE, a server may try this slow test on every row.
      const placed = rows.filter(({ place }) => place !== null);
      for (const [index, alike] of groupBy(placed, ({ place }) => Number(place))) {
        // Of equal rows, those that were written last are the likeliest to be this crawl's.
        const own = alike.slice(-twins[index]!.length);
        for (const [turn, row] of own.entries()) {
          const place = twins[index]![turn]!;
          found.set(place, { ...place, address: row.address, isAlone: alike.length === 1 });
        }
      }
    }
    return found;
  }

  async update(rows: Update[]): Promise<void> {
    const wouldScan = ({ at }: Update): boolean => at.address === null && at.isAlone!;
    for (const alike of groupBy(rows.filter(wouldScan), shapeOf).values()) {
      const size = { ...SCAN_SIZE, of: ({ at }: Update) => SCAN_SIZE.of(at) };
      for (const batch of batchesOf(alike, this.#scanLength(), size)) await this.#updateInOneScan(batch);
    }
    for (const row of rows.filter((one) => !wouldScan(one))) {
      const values: SqlCell[] = [];
      const changes = this.#changes(row, (pair) => this.#bind(pair, values));
      const condition = this.#onlyRow(row.at, values);
      await this.#sql.query(`${this.#dialect.update} ${this.#name} SET ${changes} WHERE ${condition}`, values);
    }
  }

  async delete(places: Sought[]): Promise<void> {
    const keyless = await this.locate(places.filter((place) => !hasKey(place)));
    for (const batch of [...batchesOf(places.filter(hasKey), PLACES_A_QUERY), ...batchesOf([...keyless.values()], 1)]) {
      const values: SqlCell[] = [];
      const conditions = batch.map((place) => this.#onlyRow(place, values));
      await this.#sql.query(`DELETE FROM ${this.#name} WHERE ${conditions.join(' OR ')}`, values);
    }
  }

  /** In MySQL's words, since the others' rows have addresses. The rows fill the same columns. */
  async #updateInOneScan(rows: Update[]): Promise<void> {
    const [places, values] = [rows.map(({ at }) => at), [] as SqlCell[]];
    // The join settles each row's place before any value changes. MySQL would cut long values that were put in it.
    const numbers = rows.map((_, index) => `SELECT ${index} AS dragline_place`).join(' UNION ALL ');
    const place = `IF(${this.#narrowTo(places, values)}, ${this.#whichOf(places, values)}, NULL)`;
    const join = `(${numbers}) AS dragline_places ON dragline_place = ${place}`;
    const changes = this.#changes(rows[0]!, ([name]) => {
      const marks = rows.map(({ cells }) => this.#sql.mark(values.push(cells.get(name)!)));
      const value = `ELT(dragline_place + 1, ${marks.join()})`;
      return this.#columns.get(name)!.wrap?.(value) ?? value;
    });
    const condition = this.#narrowTo(places, values);
    await this.#sql.query(`UPDATE ${this.#name} STRAIGHT_JOIN ${join} SET ${changes} WHERE ${condition}`, values);
  }

  #changes({ cells, cleared = [] }: NewRow, valueOf: (pair: Pairs[number]) => string): string {
    return [
      ...[...cells].map((pair) => `${this.#sql.quote(pair[0])} = ${valueOf(pair)}`),
      ...cleared.map((name) => `${this.#sql.quote(name)} = ${this.#dialect.defaultOf(this.#columns.get(name)!)}`),
    ].join();
  }

  #scanLength(): number {
    return Math.min(PLACES_A_SCAN, Math.floor(MAX_VALUES / (2 * this.#columns.size + 2)));
  }

  /** The position of the place that a row is at, or null. */
  #whichOf(places: Sought[], values: SqlCell[]): string {
    return `CASE ${places.map((place, index) => `WHEN ${this.#holds(place, values)} THEN ${index}`).join(' ')} END`;
  }

  /** A quick test that rules out most other rows, by the most telling value of each place. */
  #narrowTo(places: Sought[], values: SqlCell[]): string {
    const ranked = [...varietyOf(places).keys()].filter((name) => {
      const column = this.#columns.get(name);
      return column && !column.equals;
    });
    const pairs = places.map(({ witness }) => {
      const cells = new Map(witness);
      const name = ranked.find((one) => typeof cells.get(one) === 'string');
      return name === undefined ? undefined : ([name, cells.get(name)!] satisfies Pairs[number]);
    });
    if (!pairs.every((pair) => pair !== undefined)) return '1 = 1';
    return [...groupBy(pairs, ([name]) => name)]
      .map(([name, some]) => `${this.#sql.quote(name)} IN (${some.map((pair) => this.#bind(pair, values)).join()})`)
      .join(' OR ');
  }

  #onlyRow(place: Sought, values: SqlCell[]): string {
    if (hasKey(place)) return this.#holds(place, values);
    const there = place.address ? `${this.#dialect.address} = ${this.#sql.mark(values.push(place.address))} AND ` : '';
    return this.#dialect.justOne(this.#name, there + this.#holds(place, values));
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
