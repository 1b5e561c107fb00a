import { constants } from 'node:fs';
import { access, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Libsql from 'libsql';
import { faultCode } from '../../../backend/local/faults.ts';
import { held, holdThread } from '../../../backend/local/safe-worker.ts';
import { messageOf } from '../../../util/errors.ts';
import { matchFault, SinkError, type DatabaseFault } from '../faults.ts';
import type { DatabaseStore, Target } from '../store.ts';
import { chooseStore } from './choose.ts';
import { sqliteTables } from './existing/sqlite.ts';
import { STANDARD_SQL, type SqlDialect } from './store.ts';

export function recognise(error: unknown): DatabaseFault | undefined {
  return matchFault(faultCode(error), {
    permission: /^(EACCES|EPERM|EROFS|SQLITE_(READONLY|PERM|CANTOPEN))/,
    busy: /^(ENOSPC|EDQUOT|SQLITE_(BUSY|LOCKED|PROTOCOL|FULL|IOERR))/,
  });
}

export async function createStore(target: Target): Promise<DatabaseStore> {
  const { path } = target.address;
  const release = holdThread();
  const { default: Database } = await import('libsql').finally(release);
  let database: Libsql.Database | undefined;

  function run(statement: string, values: (string | null)[] | undefined): unknown[] {
    if (!database?.open) throw new SinkError('The file was closed while in use.', { passing: true });
    if (!values) database.exec(statement);
    else if (statement.startsWith('SELECT')) return database.prepare(statement).all(values);
    else database.prepare(statement).run(values);
    return [];
  }

  /** SQLite's own wait for a lock would block the thread. */
  const query: SqlDialect['query'] = async (statement, values) => {
    // Ahead of the general time limit, which could not name the cause.
    const deadline = performance.now() + target.timeoutMs * 0.9;
    for (; performance.now() < deadline; await sleep(5 + Math.random() * 20)) {
      try {
        return held(() => run(statement, values)) as never;
      } catch (error) {
        const code = faultCode(error);
        if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) {
          throw new SinkError('The file is not a SQLite database, or is damaged. Choose another file.');
        }
        if (!code.startsWith('SQLITE_BUSY')) throw error;
      }
    }
    throw new SinkError('Another program keeps the file locked. End its transaction, or close it.', { passing: true });
  };

  const dialect: SqlDialect = {
    ...STANDARD_SQL,
    async connect() {
      const existing = await stat(path).catch(() => undefined);
      if (existing?.isDirectory()) throw new SinkError('That is a folder. Give the path of a file.');
      await mkdir(dirname(path), { recursive: true });
      await access(existing ? path : dirname(path), constants.W_OK);
      database = held(() => new Database(path, { timeout: 0 }));
    },
    close: async () =>
      held(() => {
        // libsql lets go of the file only once its statements have been collected, and would keep its locks till then.
        if (database?.inTransaction) database.exec('ROLLBACK');
        database?.close();
      }),
    query,
    recognise,
    mark: () => '?',
    columnsOf: async (table) =>
      (await query<{ name: string }>('SELECT name FROM pragma_table_info(?)', [table])).map(({ name }) => name),
    types: { name: 'TEXT', text: 'TEXT', longText: 'TEXT', time: 'TEXT', json: 'TEXT CHECK (json_valid(item))' },
    begin: 'BEGIN IMMEDIATE',
    forUpdate: '',
    noWait: '',
    isLocked: () => false,
    literal: (text) => `'${text.replaceAll("'", "''")}'`,
    // One by one, since a statement that meets a lock is run again.
    async runUnattended(statements) {
      for (const statement of statements) await query(statement);
    },
    check() {},
    rowFault(error) {
      if (!/^SQLITE_(CONSTRAINT|TOOBIG|MISMATCH)/.test(faultCode(error))) return undefined;
      const isTooDeep = messageOf(error).includes('json_valid(item)');
      return isTooDeep ? 'The item is nested too deep for SQLite to read.' : `SQLite says: ${messageOf(error)}`;
    },
  };
  return chooseStore(dialect, sqliteTables(dialect), target);
}
