import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPostgres } from '../../../scripts/lib/databases.mjs';
import { findProgram } from '../../../scripts/lib/programs.mjs';
import {
  LOGIN,
  parseWithBigints,
  PASSWORD,
  READER_LOGIN,
  readRow,
  run,
  type Certificates,
  type Recipe,
} from './recipe.ts';

const doubleQuoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

function readers(native: Recipe['native'], quote: (name: string) => string, item: string, noTable: RegExp) {
  const select = (columns: string, table: string) =>
    native(`SELECT ${columns} FROM ${quote(table)}`).catch((error) => {
      if (noTable.test(error.message)) return [];
      throw error;
    });
  return {
    native,
    rows: async (table: string) =>
      (await select(`spider, crawl, url, fetched_at, ${item} AS item`, table)).map((row: any) =>
        readRow({ ...row, item: parseWithBigints(row.item) }),
      ),
    hiddenRows: async (table: string) => (await select('id', `${table}__staging`)).length,
  };
}

export async function postgres(folder: string, port: number, tls: Certificates): Promise<Recipe> {
  const { default: pg } = await import('pg');
  const data = join(folder, 'data');
  const passwordFile = join(folder, 'password');
  writeFileSync(passwordFile, PASSWORD, { mode: 0o644 });
  const options = ['--username=writer', `--pwfile=${passwordFile}`, '--auth=scram-sha-256', '--no-sync'];
  await run(folder, findPostgres('initdb')!, data, ...options, '--encoding=UTF8', '--no-locale');
  const url = `postgres://${LOGIN}@127.0.0.1:${port}/postgres`;
  async function native(statement: string) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(statement).finally(() => client.end())).rows;
  }
  const settings = ['--listen_addresses=127.0.0.1', '--unix_socket_directories=', '--fsync=off'];
  if (tls) settings.push('--ssl=on', `--ssl_cert_file=${tls.cert}`, `--ssl_key_file=${tls.key}`);
  return {
    command: [findPostgres('postgres')!, '-D', data, '-p', String(port), ...settings],
    // Ends its child processes too, with no checkpoint.
    killSignal: 'SIGQUIT',
    ping: () => native('SELECT 1'),
    async setUp() {
      await native(`CREATE USER reader PASSWORD '${PASSWORD}'; REVOKE CREATE ON SCHEMA public FROM PUBLIC`);
    },
    url,
    readerUrl: url.replace(LOGIN, READER_LOGIN),
    ...readers(native, doubleQuoted, 'item::text', /^relation .* does not exist/),
  };
}

export async function mariadb(folder: string, port: number, tls: Certificates): Promise<Recipe> {
  const { default: mysql } = await import('mysql2/promise');
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, '--innodb-log-file-size=16M'];
  await run(folder, findProgram('mariadb-install-db')!, ...common, '--skip-test-db', '--skip-name-resolve', '--force');
  const setUpFile = join(folder, 'set-up.sql');
  const grants = [
    'CREATE DATABASE IF NOT EXISTS shop;',
    `GRANT ALL ON *.* TO writer@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`,
    `GRANT SELECT ON shop.* TO reader@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`,
  ];
  writeFileSync(setUpFile, grants.join('\n'), { mode: 0o644 });
  async function native(statement: string) {
    const login = { user: 'writer', password: PASSWORD, database: 'shop' };
    const connection = await mysql.createConnection({
      host: '127.0.0.1',
      port,
      ...login,
      timezone: 'Z',
      jsonStrings: true,
    });
    return (await connection.query(statement).finally(() => connection.end()))[0];
  }
  const place = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${join(folder, 'socket')}`];
  if (tls) place.push(`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`);
  const url = `mysql://${LOGIN}@127.0.0.1:${port}/shop`;
  return {
    command: [findProgram('mariadbd')!, ...common, ...place, '--skip-name-resolve', `--init-file=${setUpFile}`],
    ping: () => native('SELECT 1'),
    url,
    readerUrl: url.replace(LOGIN, READER_LOGIN),
    ...readers(native, (name) => `\`${name.replaceAll('`', '``')}\``, 'item', /^Table .* doesn't exist/),
  };
}

export async function sqlite(folder: string): Promise<Recipe> {
  const { default: Database } = await import('libsql');
  const path = join(folder, 'items.db');
  const database = new Database(path, { timeout: 30_000 });
  async function native(statement: string) {
    return statement.startsWith('SELECT') ? database.prepare(statement).all() : void database.exec(statement);
  }
  return {
    ping: async () => {},
    lock: () => database.inTransaction || database.exec('BEGIN IMMEDIATE'),
    unlock: () => database.inTransaction && database.exec('ROLLBACK'),
    url: `sqlite://${path}`,
    ...readers(native, doubleQuoted, 'item', /^no such table/),
  };
}
