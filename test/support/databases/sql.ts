import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPostgres, MYSQL } from '../../../scripts/lib/databases.mjs';
import { findProgram } from '../../../scripts/lib/programs.mjs';
import {
  condaHome,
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
    const client = new pg.Client({ host: folder, port, user: 'writer', password: PASSWORD, database: 'postgres' });
    await client.connect();
    return (await client.query(statement).finally(() => client.end())).rows;
  }
  const settings = ['--listen_addresses=127.0.0.1', `--unix_socket_directories=${folder}`, '--fsync=off'];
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

/** Has PostgreSQL take connections with TLS, without it, or both. The tests' own queries use its socket. */
export async function admit(
  database: Pick<Recipe, 'native'> & { restart(): Promise<void> },
  rule: 'hostssl' | 'hostnossl' | 'host',
) {
  const [{ hba_file: file }] = await database.native('SHOW hba_file');
  writeFileSync(file, `local all all trust\n${rule} all all 127.0.0.1/32 scram-sha-256\n`);
  await database.restart();
}

export async function mariadb(folder: string, port: number, tls: Certificates): Promise<Recipe> {
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, '--innodb-log-file-size=16M'];
  await run(folder, findProgram('mariadb-install-db')!, ...common, '--skip-test-db', '--skip-name-resolve', '--force');
  return mysqlRecipe([findProgram('mariadbd')!, ...common], folder, port, tls);
}

export async function mysql(folder: string, port: number, tls: Certificates): Promise<Recipe> {
  const home = condaHome(MYSQL.home, folder);
  const program = join(home, 'bin/mysqld');
  const common = [
    '--no-defaults',
    `--basedir=${home}`,
    `--datadir=${join(folder, 'data')}`,
    '--performance-schema=OFF',
  ];
  common.push('--innodb-redo-log-capacity=16M', '--innodb-flush-log-at-trx-commit=2', '--skip-log-bin');
  await run(folder, program, ...common, '--initialize-insecure');
  return mysqlRecipe([program, ...common, '--mysqlx=OFF', '--max-allowed-packet=16M'], folder, port, tls);
}

async function mysqlRecipe(command: string[], folder: string, port: number, tls: Certificates): Promise<Recipe> {
  const { default: driver } = await import('mysql2/promise');
  const setUpFile = join(folder, 'set-up.sql');
  // The tests' own queries are a third user's, so that they never warm MySQL's cache of the others' logins.
  const rights = { admin: 'ALL ON *.*', writer: 'ALL ON *.*', reader: 'SELECT ON shop.*' };
  const grants = Object.entries(rights).flatMap(([user, what]) => [
    `CREATE USER IF NOT EXISTS ${user}@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`,
    `GRANT ${what} TO ${user}@'127.0.0.1'${user === 'admin' ? ' WITH GRANT OPTION' : ''};`,
  ]);
  writeFileSync(setUpFile, ['CREATE DATABASE IF NOT EXISTS shop CHARACTER SET utf8mb4;', ...grants].join('\n'), {
    mode: 0o644,
  });
  async function native(statement: string) {
    const login = { user: 'admin', password: PASSWORD, database: 'shop', allowPublicKeyRetrieval: true };
    const connection = await driver.createConnection({
      host: '127.0.0.1',
      port,
      ...login,
      ssl: tls && { rejectUnauthorized: false },
      timezone: 'Z',
      jsonStrings: true,
    });
    return (await connection.query(statement).finally(() => connection.end()))[0];
  }
  const place = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${join(folder, 'socket')}`];
  if (tls) place.push(`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`);
  const url = `mysql://${LOGIN}@127.0.0.1:${port}/shop`;
  return {
    command: [...command, ...place, '--skip-name-resolve', `--init-file=${setUpFile}`],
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
