import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { SinkKind, SinkSpec } from '../../engine/crawl/crawls.ts';
import { UsageError } from '../../util/errors.ts';
import { didYouMean } from '../../util/text/nearest.ts';
import { hasMark, isMark, joinAddress, splitAddress, splitQuery, unescaped, type DatabaseAddress } from './address.ts';
import { copyAuthority } from './certificates.ts';
import { DATABASE_KINDS } from './kinds.ts';

export type { SinkSpec };

const OURS = ['table', 'key', 'columns', 'keep', 'force', 'timeout'];
const OTHER_WORDS_FOR_TABLE = /^(collection|index|list)$/i;
const SECRET_PARAMETER = /password|authMechanismProperties/i;
/** Leaves room for the endings of the tables kept beside it, within PostgreSQL's 63 bytes. */
const MAX_TABLE_BYTES = 50;
const SCHEMES = Object.values(DATABASE_KINDS).flatMap(({ schemes }) => schemes);

/** True for near misses such as postgresql+psycopg2:// too, so that they are refused with no password repeated. */
export function isSinkUrl(text: string): boolean {
  return /^\s*(jdbc:)?(postgres|pg|mysql|mariadb|sqlite|mongo|redis|valkey|elastic|opensearch)[a-z\d+]*:/i.test(text);
}

/** Where the items go, for messages. */
export function describeSink(spec: SinkSpec): string {
  return `${JSON.stringify(spec.table)} in ${spec.url.replace(/\/?(\?.*)?$/s, '')}`;
}

/** A password typed into the URL is returned apart from the spec, to be kept in memory only. */
export function parseSinkUrl(text: string, defaults: { table: string }): { spec: SinkSpec; password?: string } {
  const typed = text.trim();
  const scheme = /^[\w+]{1,40}(?=:)/.exec(typed)?.[0].toLowerCase() ?? '';
  const kind = (Object.keys(DATABASE_KINDS) as SinkKind[]).find((name) =>
    DATABASE_KINDS[name].schemes.includes(scheme),
  );
  if (!kind) {
    const advice = didYouMean(scheme, SCHEMES) || ` It takes ${SCHEMES.join(', ')}.`;
    throw new UsageError(`Dragline knows no database by the scheme "${scheme}".${advice}`);
  }
  if (kind === 'sqlite') {
    const [path, ...query] = typed.replace(/^sqlite:(\/\/)?/i, '').split('?');
    const { ours } = sortParameters(kind, splitQuery(query.join('?')));
    return { spec: { kind, url: `sqlite:${sqliteFile(unescaped(path!))}`, ...readOptions(kind, ours, defaults) } };
  }

  const address = splitAddress(typed);
  const { ours, theirs } = sortParameters(kind, address.parameters);
  checkAddress(kind, address);
  const password = ours.get('password') ?? address.password;
  const isLiteral = password !== '' && !isMark(password);
  if (isLiteral && /\{secret:/.test(password)) {
    throw new UsageError('A secret must be the whole password, as in user:{secret:DB_PASSWORD}@host.');
  }
  const url = joinAddress({ ...address, password: isLiteral ? '' : password, parameters: theirs });
  const authority = copyAuthority({ ...address, parameters: theirs });
  const spec = { kind, url, ...readOptions(kind, ours, defaults), ...(authority && { authority }) };
  return isLiteral ? { spec: { ...spec, needsPassword: true }, password } : { spec };
}

function sqliteFile(path: string): string {
  if (path === '' || /^\/?:memory:$|[\\/]$|\p{Cc}/u.test(path)) {
    throw new UsageError(`A SQLite URL needs the path of a file, as in ${DATABASE_KINDS.sqlite.example}`);
  }
  return resolve(path.replace(/^~(?=\/)/, () => homedir()).replace(/^\/(?=[a-z]:[\\/])/i, ''));
}

function checkAddress(kind: SinkKind, { hosts, path }: DatabaseAddress): void {
  const refuse = (problem: string): never => {
    throw new UsageError(`The database URL ${problem}. It should look like ${DATABASE_KINDS[kind].example}`);
  };
  if (hosts === '' && kind !== 'postgres' && kind !== 'mysql') refuse('names no host');
  if (hasMark(hosts) || hasMark(path)) return;
  if (path === '' && (kind === 'mysql' || kind === 'mongodb')) refuse('names no database');
  if (kind === 'redis' && !/^\d*$/.test(path))
    refuse("may have only a number as its path; a list's name goes in ?table=");
  if (kind === 'search' && path !== '') refuse("may have no path; an index's name goes in ?table=");
}

function sortParameters(
  kind: SinkKind,
  parameters: DatabaseAddress['parameters'],
): { ours: Map<string, string>; theirs: DatabaseAddress['parameters'] } {
  const own = kind === 'sqlite' ? OURS : [...OURS, 'password'];
  const known = [...own, ...DATABASE_KINDS[kind].parameters];
  const ours = new Map<string, string>();
  const theirs: DatabaseAddress['parameters'] = [];
  for (const [typed, value] of parameters) {
    const name = known.find((candidate) => candidate.toLowerCase() === typed.toLowerCase());
    if (!name) {
      const nearest = didYouMean(OTHER_WORDS_FOR_TABLE.test(typed) ? 'table' : typed, known);
      const advice = nearest || ` It takes ${known.join(', ')}.`;
      throw new UsageError(`The database URL has an unknown parameter, "${typed.slice(0, 50)}".${advice}`);
    }
    if (known.some((other) => value.includes(`?${other}=`))) {
      throw new UsageError('The database URL has a second "?". Join its parameters with "&", and put it in quotes.');
    }
    if (!own.includes(name)) {
      if (SECRET_PARAMETER.test(name) && !hasMark(value)) {
        throw new UsageError(`${name} would be stored with the crawl. Give it as ${name}={secret:NAME}.`);
      }
      if (value.includes('PRIVATE KEY-----')) {
        throw new UsageError(`${name} holds a private key, which would be stored with the crawl. Leave the key out.`);
      }
      theirs.push([name, value]);
    } else if (!ours.has(name)) ours.set(name, value);
    else if (name === 'key' || name === 'columns') ours.set(name, `${ours.get(name)},${value}`);
    else throw new UsageError(`The database URL gives ${name} twice. Leave one out.`);
  }
  return { ours, theirs };
}

function readOptions(
  kind: SinkKind,
  ours: Map<string, string>,
  defaults: { table: string },
): Omit<SinkSpec, 'kind' | 'url'> {
  function choice<Value extends string>(name: string, values: Value[]): Value {
    const given = ours.get(name) ?? values[0]!;
    const value = values.find((candidate) => candidate === given.toLowerCase());
    if (value) return value;
    throw new UsageError(`${name} is ${values.join(' or ')}, not "${given}".${didYouMean(given, values)}`);
  }

  const key = [...new Set(ours.get('key')?.split(/\s*,\s*/))];
  if (key.includes('')) throw new UsageError('key needs the names of fields, as in key=sku or key=shop,sku.');
  const timeoutMs = Math.ceil(Number(ours.get('timeout')) * 1000);
  if (ours.has('timeout') && !(timeoutMs > 0 && timeoutMs <= 86_400_000)) {
    throw new UsageError('timeout is a number of seconds, up to 86400, as in timeout=120.');
  }
  return {
    table: checkTable(kind, ours.get('table') ?? plainName(defaults.table)),
    key,
    ...(ours.has('columns') && { columns: readColumns(kind, ours.get('columns')!) }),
    keep: choice('keep', ['all', 'latest']),
    ...(choice('force', ['false', 'true']) === 'true' && { force: true }),
    ...(ours.has('timeout') && { timeoutMs }),
  };
}

function readColumns(kind: SinkKind, text: string): NonNullable<SinkSpec['columns']> {
  if (!['postgres', 'mysql', 'sqlite'].includes(kind))
    throw new UsageError('columns is for a table of a SQL database.');
  const pairs = text.split(',').map((pair): [string, string] => {
    // A field such as og:title may hold a colon itself.
    const [column, ...rest] = pair.split(':');
    const field = rest.join(':').trim();
    if (column!.trim() && field) return [column!.trim(), field];
    throw new UsageError('columns pairs each column with a field, as in columns=title:headline,maker:brand.name.');
  });
  const twice = pairs.find(([column], index) => pairs.findIndex(([other]) => other === column) < index);
  if (twice) throw new UsageError(`columns gives "${twice[0]}" two fields. Leave one out.`);
  return pairs;
}

/** A name that every database takes. */
function plainName(name: string): string {
  const plain = name.toLowerCase().replaceAll(/[^a-z\d]+/g, '_');
  return plain.replace(/^_/, '').slice(0, MAX_TABLE_BYTES) || 'items';
}

function checkTable(kind: SinkKind, table: string): string {
  if (table === '' || Buffer.byteLength(table) > MAX_TABLE_BYTES || /[\p{Cc}\p{Cs}]/u.test(table)) {
    throw new UsageError(`table needs a name of 1 to ${MAX_TABLE_BYTES} bytes, with no control characters.`);
  }
  const refuse = (rule: string): never => {
    throw new UsageError(`The name ${JSON.stringify(table)} cannot be used: ${rule}. Try table=${plainName(table)}`);
  };
  if (/__(staging|latest|rows)$/i.test(table)) refuse('Dragline gives that ending to tables of its own');
  if (kind === 'search' && (table !== table.toLowerCase() || /^[-_+.]|[\\/*?"<>|\s,#:]/.test(table))) {
    refuse('an index is named in lower case, with no space or \\ / * ? " < > | , # : and no - _ + . at the start');
  }
  if (kind === 'mongodb' && /\$|^system\.|^\.|\.$/.test(table)) refuse('MongoDB reserves $, "system." and outer dots');
  if (kind === 'mysql' && /[\u{10000}-\u{10FFFF}]| $/u.test(table))
    refuse('MySQL takes no emoji, and no space at the end');
  return table;
}
