import { groupBy } from '../../../../util/collections.ts';
import { codeOf } from '../../../../util/errors.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import type { SqlDialect } from '../store.ts';
import { decimalType, integerType, sizesOf, type ColumnType, type TableColumn, type TableDialect } from './table.ts';

const OF_TABLE = 'WHERE table_schema = ? AND table_name = ?';
const TABLE = `SELECT table_type AS kind, engine AS engine, version() AS server, @@auto_increment_increment AS step,
    (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine) AS transactions
  FROM information_schema.tables t ${OF_TABLE}`;
const COLUMNS = `SELECT column_name AS name, column_type AS declared, is_nullable AS nullable, extra AS extra,
    column_default AS fallback FROM information_schema.columns ${OF_TABLE} ORDER BY ordinal_position`;
const KEYS = `SELECT index_name AS name, column_name AS part FROM information_schema.statistics
  ${OF_TABLE} AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`;
const TRIGGERS = `SELECT 1 FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?`;
/** MariaDB's JSON is text under such a check. */
const CHECKS = `SELECT check_clause AS clause FROM information_schema.check_constraints
  ${OF_TABLE.replace('table_schema', 'constraint_schema')}`;

interface Described {
  name: string;
  declared: string;
  nullable: string;
  extra: string;
  fallback: string | null;
}

const INTEGER_BITS = new Map(Object.entries({ tinyint: 8, smallint: 16, mediumint: 24, int: 32, bigint: 64 }));
const TEXT_BYTES = new Map(Object.entries({ tiny: 2 ** 8, '': 2 ** 16, medium: 2 ** 24, long: 2 ** 32 }));

function typeOf(declared: string): ColumnType {
  const [name, [size, scale]] = [/^\w*/.exec(declared)![0], sizesOf(declared)];
  if (name === 'enum') {
    const labels = [...declared.matchAll(/'((?:[^']|'')*)'/g)].map(([, label]) =>
      label!.replaceAll(/(['\\])\1/g, '$1'),
    );
    return { kind: 'enum', labels };
  }
  if (INTEGER_BITS.has(name)) return integerType(INTEGER_BITS.get(name)!, declared.includes('unsigned'));
  if (name === 'bit') return integerType(size!, true);
  if (name === 'year') return { kind: 'integer', min: 1901n, max: 2155n };
  if (/^(var)?char$/.test(name)) return { kind: 'text', characters: size! };
  if (name.endsWith('text')) return { kind: 'text', bytes: TEXT_BYTES.get(name.slice(0, -4))! - 1 };
  if (name === 'decimal') return decimalType(declared);
  if (name === 'float' || name === 'double')
    return { kind: 'float', isSingle: name === 'float', scale: scale ?? Infinity };
  if (name === 'date') return { kind: name };
  if (name === 'datetime' || name === 'timestamp') return { kind: 'time', decimals: size ?? 0, form: 'bare' };
  return name === 'json' ? { kind: 'json', roundsIntegers: true } : { kind: 'other' };
}

function columnOf(
  { name, declared, nullable, extra, fallback }: Described,
  isMaria: boolean,
  isJson: boolean,
): TableColumn {
  const isFormula = /(VIRTUAL|STORED) GENERATED/i.test(extra);
  const filledBy = isFormula ? 'formula' : /auto_increment/i.test(extra) ? 'counter' : undefined;
  // MySQL gives a constant with no quotes, and MariaDB gives the lack of a default as a word.
  const isBare = !isMaria && !extra.includes('DEFAULT_GENERATED');
  const cast = /^(json$|float)/.exec(declared)?.[0];
  return {
    name,
    declared,
    type: isJson ? { kind: 'json' } : typeOf(declared),
    isNullable: nullable === 'YES',
    fallback: fallback === null || (isMaria && fallback === 'NULL') ? undefined : isBare ? `'${fallback}'` : fallback,
    ...(cast && { equals: (column, mark) => `${column} = CAST(${mark} AS ${cast})` }),
    ...(filledBy && { filledBy }),
    // Text would be taken for the bits themselves.
    ...(declared.startsWith('bit') && { wrap: (mark) => `CAST(${mark} AS UNSIGNED)` }),
  };
}

export function mysqlTables(sql: SqlDialect): TableDialect {
  let step = 1n;
  return {
    async describe(path) {
      const schema = path.at(-2) ?? (await sql.query<{ name: string }>('SELECT database() AS name'))[0]!.name;
      const place = [schema, path.at(-1)!];
      const [found] = await sql.query<Record<string, string>>(TABLE, place);
      if (!found) return undefined;
      step = BigInt(found.step!);
      const isMaria = found.server!.includes('MariaDB');
      const checks = isMaria ? await sql.query<{ clause: string }>(CHECKS, place) : [];
      const isJson = (name: string): boolean =>
        checks.some(({ clause }) => clause === `json_valid(${sql.quote(name)})`);
      const columns = (await sql.query<Described>(COLUMNS, place)).map((one) =>
        columnOf(one, isMaria, isJson(one.name)),
      );
      const parts = await sql.query<{ name: string; part: string | null }>(KEYS, place);
      const keys = [...groupBy(parts, ({ name }) => name).values()]
        .filter((key) => key.every(({ part }) => part !== null))
        .map((key) => key.map(({ part }) => part!));
      const serial = columns.find(({ filledBy }) => filledBy === 'counter')?.name;
      const unsafe = `Its engine, ${found.engine}, has no transactions, so a crash could double rows. Change it to InnoDB.`;
      const obstacle = found.kind!.includes('VIEW')
        ? 'It is a view. Name the table itself.'
        : found.transactions === 'YES'
          ? undefined
          : unsafe;
      const hasTriggers = (await sql.query(TRIGGERS, place)).length > 0;
      return { path, columns, keys, serial, hasTriggers, obstacle };
    },
    // A TIMESTAMP is read in the session's zone.
    async adapt({ columns }) {
      if (columns.some(({ declared }) => declared.startsWith('timestamp'))) await sql.query("SET time_zone = '+00:00'");
    },
    insert: 'INSERT INTO',
    update: 'UPDATE',
    defaultOf: () => 'DEFAULT',
    overriding: '',
    onConflict(key, columns) {
      // A clash on any other unique key comes here too. The two rows make that an error, in place of an overwrite.
      const isSame = key.map((name) => `${name} = VALUES(${name})`).join(' AND ');
      const guard = `${key[0]} = IF(${isSame}, ${key[0]}, (SELECT NULL UNION ALL SELECT NULL))`;
      return `ON DUPLICATE KEY UPDATE ${[guard, ...columns.map((name) => `${name} = VALUES(${name})`)].join()}`;
    },
    async insertRows(statement, values, count, serial) {
      await sql.query(statement, values).catch((error: unknown) => {
        if (codeOf(error) !== 'ER_SUBQUERY_NO_1_ROW') throw error;
        throw new UnfitItemError('Another row has the same values in another unique key of the table.');
      });
      // InnoDB numbers the rows of such a statement in one run.
      const [first] = serial ? await sql.query<{ id: string }>('SELECT CAST(LAST_INSERT_ID() AS CHAR) AS id') : [];
      return Array.from({ length: count }, (_, index) => first && String(BigInt(first.id) + BigInt(index) * step));
    },
    justOne: (_table, condition) => `${condition} LIMIT 1`,
    isClash: (error) => codeOf(error) === 'ER_DUP_ENTRY',
    refusesNul: false,
  };
}
