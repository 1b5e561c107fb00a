import type { Socket } from 'node:net';
import type { Connection, SslOptions } from 'mysql2';
import { codeOf, messageOf } from '../../../util/errors.ts';
import { UnfitItemError } from '../../feeds/unfit.ts';
import { hostAndPort, parameterOf } from '../address.ts';
import { loadDriver } from '../drivers.ts';
import { isTlsFault, matchFault, SinkError, type DatabaseFault } from '../faults.ts';
import type { DatabaseStore, Target } from '../store.ts';
import { checkText, parseForDatabase } from '../values.ts';
import { chooseStore } from './choose.ts';
import { mysqlTables } from './existing/mysql.ts';
import { type SqlDialect } from './store.ts';

/** MariaDB's JSON functions read no deeper. */
const MAX_DEPTH = 31;
/** For what is sent along with an item. */
const SPARE_BYTES = 4096;
/** A null, a duplicate, a value of the wrong kind or size, a failed CHECK, foreign key or trigger, or bad JSON. */
const ROW_FAULTS = new Set([
  1048, 1062, 1264, 1265, 1292, 1364, 1366, 1406, 1416, 1451, 1452, 1526, 1644, 1690, 3140, 3141, 3157, 3819, 4025,
]);

const numberOf = (error: unknown): number => (Object(error) as { errno?: number }).errno ?? 0;

export function recognise(error: unknown): DatabaseFault | undefined {
  return matchFault(numberOf(error) > 0 ? String(numberOf(error)) : (codeOf(error) ?? messageOf(error)), {
    login: /^(1045|1130|1698|1820|1862|3118|4151)$/,
    permission: /^(1044|1142|1143|1227)$/,
    missing: /^1049$/,
    insecure: /^3159$/,
    unreachable: /^(1053|1152|115[89]|116[01]|1927|4031)$|PROTOCOL_CONNECTION_LOST|closed state/,
    busy: /^(1021|1040|1114|1203|1205|1213|1226|1290|1317|1836)$/,
  });
}

/** What to try, in turn. With no mode given this is what the mysql client does: TLS if the server has it. */
function tlsChoices({ address, authorities }: Target): (SslOptions | undefined)[] {
  const usual = authorities ? 'VERIFY_IDENTITY' : parameterOf(address, 'socket') ? 'DISABLED' : 'PREFERRED';
  const mode = parameterOf(address, 'ssl-mode')?.toUpperCase() ?? usual;
  if (!/^(DISABLED|PREFERRED|REQUIRED|VERIFY_CA|VERIFY_IDENTITY)$/.test(mode)) {
    throw new SinkError('ssl-mode is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.');
  }
  const rejectUnauthorized = mode.startsWith('VERIFY');
  const tls = { ca: authorities, rejectUnauthorized, verifyIdentity: mode === 'VERIFY_IDENTITY' };
  return mode === 'DISABLED' ? [undefined] : mode === 'PREFERRED' ? [tls, undefined] : [tls];
}

const socketOf = (link: Connection): Socket => (link as unknown as { stream: Socket }).stream;

export async function createStore(target: Target): Promise<DatabaseStore> {
  const driver = await loadDriver('mysql2', async () => (await import('mysql2')).default);
  const { address, timeoutMs } = target;
  const { host, port } = hostAndPort(address, 3306);
  const [preferred, ...fallbacks] = tlsChoices(target);

  function open(ssl: SslOptions | undefined): Connection {
    const opened = driver.createConnection({
      host,
      port,
      socketPath: parameterOf(address, 'socket'),
      user: address.user,
      password: address.password,
      database: address.path,
      ssl,
      // Without TLS, MySQL takes a first login only under its own key. That is no weaker than TLS left unverified.
      allowPublicKeyRetrieval: true,
      charset: 'utf8mb4',
      connectTimeout: 0,
      maxPreparedStatements: 16,
      multipleStatements: true,
    });
    // The driver does not tell TLS of an IP address, and Node would then check the certificate against "localhost".
    Object.assign(socketOf(opened), { _host: host });
    // The next query reports a lost connection.
    return opened.on('error', () => {});
  }

  let link = open(preferred);
  let isClosed = false;
  let maxBytes = 0;
  const quote = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
  const query: SqlDialect['query'] = async (statement, values) =>
    (await (values ? link.promise().execute(statement, values) : link.promise().query(statement)))[0] as never;

  const dialect: SqlDialect = {
    async connect() {
      try {
        await link.promise().connect();
      } catch (error) {
        if (fallbacks.length === 0 || !isTlsFault(error) || isClosed) throw error;
        socketOf(link).destroy();
        link = open(fallbacks[0]);
        await link.promise().connect();
      }
      // Strict, so that nothing is cut to fit. The time limit frees the locks of a writer that is frozen or cut off.
      await query(`SET SESSION sql_mode = 'STRICT_ALL_TABLES', wait_timeout = ${Math.ceil(timeoutMs / 1000)}`);
      await query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
      maxBytes = Number((await query<{ bytes: number }>('SELECT @@max_allowed_packet AS bytes'))[0]!.bytes);
    },
    async close() {
      isClosed = true;
      link.end(() => {});
      socketOf(link).destroy();
    },
    query,
    recognise,
    quote,
    mark: () => '?',
    async columnsOf(table) {
      try {
        // This waits for a table that another writer is creating, where SHOW COLUMNS fails.
        const [, columns] = await link.promise().query(`SELECT * FROM ${quote(table)} LIMIT 0`);
        return columns.map(({ name }) => name);
      } catch (error) {
        // A user with rights to single tables is refused any other name, such as one that begins with a database's.
        if (codeOf(error) === 'ER_NO_SUCH_TABLE' || (numberOf(error) === 1142 && table.includes('.'))) return [];
        throw error;
      }
    },
    // MySQL's own JSON type would round integers beyond 64 bits.
    types: {
      name: 'varchar(250)',
      text: 'mediumtext',
      longText: 'longtext',
      time: 'datetime(3)',
      json: 'longtext CHECK (JSON_VALID(item))',
    },
    tableOptions: 'ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin',
    begin: 'BEGIN',
    forUpdate: 'FOR UPDATE',
    // Only the releases that know the word read it.
    noWait: '/*!80001 NOWAIT */ /*M!100300 NOWAIT */',
    isLocked: (error) => [1205, 3572].includes(numberOf(error)),
    literal: (text) => driver.escape(text),
    runUnattended: (statements) => query(statements.join(';')),
    keepExisting: 'ON DUPLICATE KEY UPDATE spider = spider',
    upsert(table, rows, columns) {
      // These are applied in turn, and the version comes last.
      const changes = columns.map((name) => `${name} = IF(VALUES(version) > version, VALUES(${name}), ${name})`);
      // A clash on the user's own unique index comes here too. The null makes it an error, in place of an overwrite.
      const sameRow = 'id = IF(id = VALUES(id), id, NULL)';
      return `INSERT INTO ${table} ${rows} ON DUPLICATE KEY UPDATE ${sameRow}, ${changes.join()}`;
    },
    time: (iso) => iso.replace('T', ' ').replace('Z', ''),
    checkSize({ json, url }) {
      const bytes = Buffer.byteLength(json);
      if (bytes + url.length + SPARE_BYTES > maxBytes) {
        throw new UnfitItemError(
          `The item has ${bytes} bytes, too many for the server's max_allowed_packet of ${maxBytes}.`,
        );
      }
    },
    check(row) {
      dialect.checkSize!(row);
      checkText(parseForDatabase(row.json, MAX_DEPTH), "MySQL's JSON", {});
    },
    rowFault(error) {
      if (!ROW_FAULTS.has(numberOf(error))) return undefined;
      const isClash = codeOf(error) === 'ER_BAD_NULL_ERROR' && messageOf(error).includes("'id'");
      return isClash ? 'The item breaks a unique constraint of the table.' : `MySQL says: ${messageOf(error)}`;
    },
  };
  return chooseStore(dialect, mysqlTables(dialect), target);
}
