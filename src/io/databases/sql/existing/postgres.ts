import { codeOf } from '../../../../util/errors.ts';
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

const TABLE = `SELECT relkind, EXISTS (SELECT FROM pg_trigger WHERE tgrelid = pg_class.oid AND NOT tgisinternal) AS triggers
  FROM pg_class WHERE oid = to_regclass($1)`;

/** A domain stands for the type under it, whose sizes it holds. */
const COLUMNS = `SELECT attname AS name, format_type(atttypid, atttypmod) AS declared,
    format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(atttypmod, typtypmod)) AS base,
    NOT (attnotnull OR typnotnull) AS nullable, attidentity <> '' AS identity, attgenerated <> '' AS generated,
    coalesce(pg_get_expr(adbin, adrelid), typdefault) AS fallback,
    ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid IN (atttypid, typbasetype, typelem) ORDER BY enumsortorder) AS labels
  FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

/** Those that ON CONFLICT can go by. */
const KEYS = `SELECT ARRAY(SELECT attname::text FROM pg_attribute
    WHERE attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) ORDER BY attnum) AS names
  FROM pg_index WHERE indrelid = to_regclass($1) AND indisunique AND indisvalid AND indimmediate
    AND indpred IS NULL AND indexprs IS NULL ORDER BY indisprimary DESC, indexrelid`;

interface Described {
  name: string;
  declared: string;
  base: string;
  nullable: boolean;
  identity: boolean;
  generated: boolean;
  fallback: string | null;
  labels: string[];
}

const INTEGER_BITS = new Map(Object.entries({ smallint: 16, integer: 32, bigint: 64 }));

function typeOf(base: string, labels: string[]): ColumnType {
  if (base.endsWith('[]')) return { kind: 'array', of: typeOf(base.slice(0, -2), labels) };
  if (labels.length > 0) return { kind: 'enum', labels };
  const [name, [size]] = [base.replace(/\(.*\)/, ''), sizesOf(base)];
  if (INTEGER_BITS.has(name)) return integerType(INTEGER_BITS.get(name)!);
  if (/^(text|citext|bpchar|character( varying)?)$/.test(name)) return { kind: 'text', characters: size ?? Infinity };
  if (name === 'name') return { kind: 'text', bytes: 63 };
  if (name === 'numeric') return decimalType(base);
  if (name === 'money') return { kind: 'decimal', precision: 19, scale: 2 };
  if (/^(real|double precision)$/.test(name)) return { kind: 'float', isSingle: name === 'real' };
  if (name === 'boolean' || name === 'date') return { kind: name };
  if (name.startsWith('timestamp with')) return { kind: 'time', decimals: size ?? 6, form: 'zoned' };
  return /^jsonb?$/.test(name) ? { kind: 'json' } : { kind: 'other' };
}

function columnOf({ name, declared, base, nullable, identity, generated, fallback, labels }: Described): TableColumn {
  const isCounter = identity || fallback?.startsWith('nextval(');
  const filledBy = generated ? 'formula' : isCounter ? 'counter' : undefined;
  const type = typeOf(base, labels);
  return {
    name,
    declared,
    type,
    isNullable: nullable,
    fallback: fallback ?? undefined,
    ...(filledBy && { filledBy }),
    // Some types, such as json, have no equality.
    ...(/^(json|array|other)$/.test(type.kind) && {
      equals: (column, mark) => `${column}::text = ${mark}::${declared}::text`,
    }),
  };
}

export function postgresTables(sql: SqlDialect): TableDialect {
  return {
    async describe(path) {
      const name = [path.map((part) => sql.quote(part)).join('.')];
      const [found] = await sql.query<{ relkind: string; triggers: boolean }>(TABLE, name);
      if (!found) return undefined;
      const columns = (await sql.query<Described>(COLUMNS, name)).map(columnOf);
      const keys = (await sql.query<{ names: string[] }>(KEYS, name)).map(({ names }) => names);
      const isMadeUp = (key: string[]): boolean =>
        key.length === 1 &&
        columns.some((one) => one.name === key[0] && !one.isNullable && (one.fallback ?? one.filledBy));
      const obstacle = 'rp'.includes(found.relkind)
        ? undefined
        : 'It is a view, or no table at all. Name the table itself.';
      return { path, columns, keys, serial: keys.find(isMadeUp)?.[0], hasTriggers: found.triggers, obstacle };
    },
    // Compiling the long statements that look for rows takes many times longer than running them.
    adapt: () => sql.query("SELECT set_config(name, 'off', false) FROM pg_settings WHERE name = 'jit'"),
    insert: 'INSERT INTO',
    update: 'UPDATE',
    defaultOf: () => 'DEFAULT',
    overriding: 'OVERRIDING SYSTEM VALUE',
    onConflict: standardOnConflict,
    async insertRows(statement, values, _count, serial) {
      const rows = await sql.query<{ made: string }>(
        `${statement} RETURNING ${serial ?? 'NULL'}::text AS made`,
        values,
      );
      return rows.map(({ made }) => made);
    },
    address: 'ctid',
    justOne: (table, condition) =>
      `(tableoid, ctid) = (SELECT tableoid, ctid FROM ${table} WHERE ${condition} LIMIT 1)`,
    valueAtFault(error) {
      const position = /parameter \$(\d+)/.exec((Object(error) as { where?: string }).where ?? '')?.[1];
      return position === undefined ? undefined : Number(position) - 1;
    },
    isClash: (error) => codeOf(error) === '23505',
    refusesNul: true,
  };
}
