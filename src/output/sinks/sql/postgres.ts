import { codeOf, messageOf } from '../../../errors.ts';
import { joinAddress } from '../address.ts';
import { loadDriver } from '../drivers.ts';
import { checkText, parseItem } from '../values.ts';
import { matchFault, type Fault } from '../faults.ts';
import type { Store, Target } from '../store.ts';
import { SqlStore, STANDARD_SQL, type Dialect } from './store.ts';

const COLUMNS_OF = `SELECT attname FROM pg_attribute
  WHERE attrelid = to_regclass(quote_ident($1)) AND attnum > 0 AND NOT attisdropped`;

export function recognise(error: unknown): Fault | undefined {
  return matchFault(codeOf(error) ?? messageOf(error), {
    login: /^28...$|^SASL|password must be/,
    permission: /^(42501|3F000)$/,
    missing: /^3D000$/,
    unreachable: /^(08...|57P0.)$|Connection terminated|not queryable|timeout expired/,
    busy: /^(40...|53...|55P03|57014|58...|25006|25P03)$/,
  });
}

export async function createStore(target: Target): Promise<Store> {
  const { Client } = await loadDriver('pg', async () => (await import('pg')).default);
  const client = new Client({ connectionString: joinAddress(target.address), keepAlive: true });
  // The next query reports a lost connection.
  client.on('error', () => {});
  const query: Dialect['query'] = async (statement, values) => (await client.query(statement, values)).rows as never;

  const dialect: Dialect = {
    ...STANDARD_SQL,
    async connect() {
      await client.connect();
    },
    async close() {
      client.end().catch(() => {});
      client.connection.stream.destroy();
    },
    query,
    mark: (position) => `$${position}`,
    columnsOf: async (table) => (await query<{ attname: string }>(COLUMNS_OF, [table])).map((row) => row.attname),
    types: { name: 'text COLLATE "C"', text: 'text', time: 'timestamptz', json: 'jsonb' },
    // A writer that is frozen, or cut off with no word to the server, must not keep its locks.
    begin: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${target.timeoutMs}`,
    lockSchema: "SELECT pg_advisory_xact_lock(hashtext('dragline'))",
    forUpdate: 'FOR UPDATE',
    check({ json }) {
      if (/\\u(0000|d[89a-f])/i.test(json)) checkText(parseItem(json), 'PostgreSQL', { inNames: true, inValues: true });
    },
    rowFault: (error) =>
      /^(22|23|54)...$/.test(codeOf(error) ?? '') ? `PostgreSQL says: ${messageOf(error)}` : undefined,
  };
  return new SqlStore(dialect, target);
}
