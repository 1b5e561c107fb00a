import { groupBy } from '../../../../util/collections.ts';
import { messageOf } from '../../../../util/errors.ts';
import type { SqlDialect } from '../store.ts';
import {
  decimalType,
  integerType,
  sizesOf,
  standardOnConflict,
  type ColumnType,
  type TableColumn,
  type TableDialect,
} from './table.ts';

const TABLE = "SELECT type, sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type IN ('table', 'view')";
const TRIGGERS = "SELECT name FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND type = 'trigger'";
const COLUMNS =
  'SELECT name, type, "notnull" AS required, dflt_value AS fallback, pk, hidden FROM pragma_table_xinfo(?)';
const KEYS = `SELECT list.name, list.origin, info.name AS part FROM pragma_index_list(?) list, pragma_index_info(list.name) info
  WHERE list."unique" AND NOT list.partial ORDER BY list.origin <> 'pk', list.name, info.seqno`;

interface Described {
  name: string;
  type: string;
  required: number;
  fallback: string | null;
  pk: number;
  hidden: number;
}

/** SQLite would take any value in any column, so the declared type is held to, in the order of its own rules. */
function typeOf(declared: string): ColumnType {
  if (/INT/i.test(declared)) return integerType(64);
  if (/CHAR|CLOB|TEXT/i.test(declared)) return { kind: 'text', characters: sizesOf(declared)[0] ?? Infinity };
  if (/BLOB|^(ANY)?$/i.test(declared)) return { kind: 'any' };
  if (/REAL|FLOA|DOUB/i.test(declared)) return { kind: 'float', isSingle: false };
  if (/^BOOL/i.test(declared)) return { kind: 'boolean' };
  if (/^(DATETIME|TIMESTAMP)/i.test(declared)) return { kind: 'time', decimals: 9, form: 'asGiven' };
  if (/^DATE$/i.test(declared)) return { kind: 'date' };
  if (/^JSON/i.test(declared)) return { kind: 'json' };
  if (/^(DEC|NUM|MONEY)/i.test(declared)) return { ...decimalType(declared), digits: 15 };
  return { kind: 'other', readsNumbers: true };
}

export function sqliteTables(sql: SqlDialect): TableDialect {
  return {
    async describe(path) {
      const [found] = path.length === 1 ? await sql.query<{ type: string; sql: string }>(TABLE, path) : [];
      if (!found) return undefined;
      const described = await sql.query<Described>(COLUMNS, path);
      const parts = await sql.query<{ name: string; origin: string; part: string | null }>(KEYS, path);
      // A primary key with no index of its own is the rowid.
      const serial = parts.some(({ origin }) => origin === 'pk') ? undefined : described.find(({ pk }) => pk)?.name;
      const columns = described.map(({ name, type: declared, required, fallback, pk, hidden }): TableColumn => {
        const isCounter = name === serial && /\bAUTOINCREMENT\b/i.test(found.sql);
        const [type, filledBy] = [typeOf(declared), hidden ? 'formula' : isCounter ? 'counter' : undefined] as const;
        return {
          name,
          declared,
          type,
          isNullable: !required && !pk,
          fallback: name === serial ? 'rowid' : (fallback ?? undefined),
          ...(filledBy && { filledBy }),
          ...(type.kind === 'any' && { wrap: (mark) => `json_extract(${mark}, '$')` }),
        };
      });
      const indexed = [...groupBy(parts, ({ name }) => name).values()]
        .filter((key) => key.every(({ part }) => part !== null))
        .map((key) => key.map(({ part }) => part!));
      const obstacle = found.type === 'view' ? 'It is a view. Name the table itself.' : undefined;
      const hasTriggers = (await sql.query(TRIGGERS, path)).length > 0;
      return { path, columns, keys: serial ? [[serial], ...indexed] : indexed, serial, hasTriggers, obstacle };
    },
    adapt: () => sql.query('PRAGMA foreign_keys = ON'),
    // A table's own ON CONFLICT REPLACE would delete the row that is in the way.
    insert: 'INSERT OR ABORT INTO',
    update: 'UPDATE OR ABORT',
    defaultOf: ({ fallback }) => `(${fallback ?? 'NULL'})`,
    overriding: '',
    onConflict: standardOnConflict,
    async insertRows(statement, values) {
      await sql.query(statement, values);
      const select = 'SELECT changes() AS count, CAST(last_insert_rowid() AS TEXT) AS last';
      const { count, last } = (await sql.query<{ count: number; last: string }>(select, []))[0]!;
      return Array.from({ length: count }, (_, index) => String(BigInt(last) - BigInt(count - 1 - index)));
    },
    address: '_rowid_',
    justOne: (table, condition) => `_rowid_ = (SELECT _rowid_ FROM ${table} WHERE ${condition} LIMIT 1)`,
    isClash: (error) => messageOf(error).includes('UNIQUE constraint'),
    refusesNul: true,
  };
}
