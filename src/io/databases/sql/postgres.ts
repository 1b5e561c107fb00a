import type { Client } from 'pg';
import { codeOf, messageOf } from '../../../util/errors.ts';
import { loadDriver } from '../drivers.ts';
import { matchFault, type DatabaseFault } from '../faults.ts';
import type { DatabaseStore, Target } from '../store.ts';
import { checkText, parseForDatabase } from '../values.ts';
import { INSISTS_ON_TLS, PostgresConnector } from './postgres-connect.ts';
import { chooseStore } from './choose.ts';
import { postgresTables } from './existing/postgres.ts';
import { STANDARD_SQL, type SqlDialect } from './store.ts';

const COLUMNS_OF = `SELECT attname FROM pg_attribute
  WHERE attrelid = to_regclass(quote_ident($1)) AND attnum > 0 AND NOT attisdropped`;

/** For one transaction, turns off what would end it for being long, or on finding that the client has left. */
const UNATTENDED = `SET LOCAL client_min_messages = error; SELECT set_config(name, '0', true) FROM pg_settings
  WHERE name IN ('statement_timeout', 'transaction_timeout', 'client_connection_check_interval')`;

export function recognise(error: unknown): DatabaseFault | undefined {
  // These have the code of a refused login.
  if (INSISTS_ON_TLS.test(messageOf(error))) return 'insecure';
  if (/client certificate|^certificate authentication/.test(messageOf(error))) return 'tls';
  return matchFault(codeOf(error) ?? messageOf(error), {
    login: /^28...$|^SASL|password must be/,
    permission: /^(42501|3F000)$/,
    missing: /^3D000$/,
    unreachable: /^(08...|57P0.)$|Connection terminated|not queryable|timeout expired/,
    busy: /^(40...|53...|55P03|57014|58...|25006|25P03)$/,
  });
}

export async function createStore(target: Target): Promise<DatabaseStore> {
  const driver = await loadDriver('pg', async () => (await import('pg')).default);
  const connector = new PostgresConnector(driver.Client, target);
  let client: Client;
  const query: SqlDialect['query'] = async (statement, values) => (await client.query(statement, values)).rows as never;

  const dialect: SqlDialect = {
    ...STANDARD_SQL,
    async connect() {
      client = await connector.connect();
    },
    close: async () => connector.close(),
    query,
    recognise,
    mark: (position) => `$${position}`,
    columnsOf: async (table) => (await query<{ attname: string }>(COLUMNS_OF, [table])).map((row) => row.attname),
    types: { name: 'text COLLATE "C"', text: 'text', longText: 'text', time: 'timestamptz', json: 'jsonb' },
    // A writer that is frozen, or cut off with no word to the server, must not keep its locks.
    begin: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${target.timeoutMs}`,
    lockSchema: "SELECT pg_advisory_xact_lock(hashtext('dragline'))",
    forUpdate: 'FOR UPDATE',
    noWait: 'NOWAIT',
    isLocked: (error) => codeOf(error) === '55P03',
    literal: (text) => client.escapeLiteral(text),
    async runUnattended(statements) {
      await query(UNATTENDED);
      await query(statements.join(';'));
    },
    check({ json }) {
      if (/\\u(0000|d[89a-f])/i.test(json))
        checkText(parseForDatabase(json), 'PostgreSQL', { inNames: true, inValues: true });
    },
    rowFault(error) {
      // P0001 is what a trigger raises.
      if (!/^((21|22|23|54)...|P0001)$/.test(codeOf(error) ?? '')) return undefined;
      const { detail } = error as { detail?: string };
      return `PostgreSQL says: ${messageOf(error)}${detail?.startsWith('Key ') ? `: ${detail.replace(/\.$/, '')}` : ''}`;
    },
  };
  return chooseStore(dialect, postgresTables(dialect), target);
}
