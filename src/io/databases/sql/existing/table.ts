// What is known of a table that the user made, and what each SQL database must supply to fill one.

/** A value as it is bound. Text keeps every digit of a number. */
export type SqlCell = string | null;
/** By the column's name. */
export type Cells = Map<string, SqlCell>;

export type ColumnType =
  | { kind: 'text'; characters?: number; bytes?: number }
  | { kind: 'integer'; min: bigint; max: bigint }
  /** `digits` is for a database that keeps decimals as doubles. */
  | { kind: 'decimal'; precision?: number; scale?: number; digits?: number }
  | { kind: 'float'; isSingle: boolean; scale?: number }
  | { kind: 'boolean' }
  | { kind: 'date' }
  /** `decimals` is of the seconds. `asGiven` is for a database that keeps times as text. */
  | { kind: 'time'; decimals: number; form: 'zoned' | 'bare' | 'asGiven' }
  | { kind: 'enum'; labels: string[] }
  | { kind: 'json'; roundsIntegers?: boolean }
  | { kind: 'array'; of: ColumnType }
  /** SQLite's column with no type, which is sent JSON so that a number stays one. */
  | { kind: 'any' }
  /** The database judges it. SQLite turns text that looks like a number into one. */
  | { kind: 'other'; readsNumbers?: boolean };

export interface TableColumn {
  name: string;
  /** The type in the database's words. */
  declared: string;
  type: ColumnType;
  isNullable: boolean;
  /** Its default as SQL, if it has one. */
  fallback: string | undefined;
  /** A `counter` is filled only on request, since a value from outside would clash with its later ones. */
  filledBy?: 'counter' | 'formula';
  /** The SQL around a value's mark, if it needs any. */
  wrap?(this: void, mark: string): string;
  /** The test that it holds a value, where `=` will not do. */
  equals?(name: string, mark: string): string;
}

export interface ExistingTable {
  /** With its schema, if the URL names one. */
  path: string[];
  columns: TableColumn[];
  /** The columns of each unique key, the primary one first. */
  keys: string[][];
  /** A unique column whose values the database makes up, and can tell. */
  serial: string | undefined;
  /** A trigger may fill columns, and change what is written. */
  hasTriggers: boolean;
  /** Why it cannot be filled, as in "It is …". */
  obstacle: string | undefined;
}

export interface TableDialect {
  /** Nothing if there is no such table. */
  describe(path: string[]): Promise<ExistingTable | undefined>;
  /** Sets the connection up for this table. */
  adapt?(table: ExistingTable): Promise<unknown>;
  /** The words before a table's name. */
  insert: string;
  update: string;
  /** What an UPDATE sets a column to, to give it its default. */
  defaultOf(column: TableColumn): string;
  /** Between an INSERT's columns and its values. */
  overriding: string;
  /** Ends an INSERT so that it changes these columns of the row with this key. All names are quoted. */
  onConflict(key: string[], columns: string[]): string;
  /** Runs an INSERT of `count` rows. For each row that went in, it gives the value of `serial`, if that is named. */
  insertRows(statement: string, values: SqlCell[], count: number, serial?: string): Promise<(string | undefined)[]>;
  /** What says where a row lies, so that it is reached with no scan. MySQL has no such thing. */
  address?: string;
  /** Narrows the condition of an UPDATE or DELETE to one row. */
  justOne(table: string, condition: string): string;
  /** Which of a statement's values the database refused, from 0, where its message names no column. */
  valueAtFault?(error: unknown): number | undefined;
  isClash(error: unknown): boolean;
  refusesNul: boolean;
}

export function integerType(bits: number, isUnsigned = false): ColumnType {
  const size = 1n << BigInt(bits);
  return { kind: 'integer', min: isUnsigned ? 0n : -size / 2n, max: (isUnsigned ? size : size / 2n) - 1n };
}

/** The numbers in a type such as `numeric(10,2)`. */
export function sizesOf(declared: string): (number | undefined)[] {
  return /\(([\d\s,-]+)\)/.exec(declared)?.[1]!.split(',').map(Number) ?? [];
}

export function decimalType(declared: string): ColumnType & { kind: 'decimal' } {
  const [precision, scale = 0] = sizesOf(declared);
  return precision === undefined ? { kind: 'decimal' } : { kind: 'decimal', precision, scale };
}

/** What a column holds when it is given nothing, unless that is worked out for each row. */
export function constantOf({ fallback, filledBy, wrap }: TableColumn): SqlCell | undefined {
  if (filledBy) return undefined;
  if (fallback === undefined) return null;
  if (wrap) return undefined;
  if (/^(true|false)$/i.test(fallback)) return /true/i.test(fallback) ? '1' : '0';
  if (/^-?\d+(\.\d+)?$/.test(fallback)) return fallback;
  return /^'([^'\\]*)'(::[\w ]+(\[\])?)?$/.exec(fallback)?.[1];
}

/** As PostgreSQL and SQLite say it. */
export function standardOnConflict(key: string[], columns: string[]): string {
  return `ON CONFLICT (${key.join()}) DO UPDATE SET ${columns.map((name) => `${name} = excluded.${name}`).join()}`;
}
