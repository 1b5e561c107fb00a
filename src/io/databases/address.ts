import type { Secrets } from '../../backend/ports.ts';
import { parseSecretMarks } from '../../spider/request/secret.ts';
import { UsageError } from '../../util/errors.ts';
import { SinkError } from './faults.ts';

/** A database URL in pieces, with no escapes left in them. The URL class takes neither marks nor a list of hosts. */
export interface DatabaseAddress {
  scheme: string;
  user: string;
  password: string;
  /** One or several, each with its port if it has one. */
  hosts: string;
  /** Without the first slash. */
  path: string;
  parameters: [name: string, value: string][];
}

const MARK = /\{secret:[\w./-]{1,200}\}/g;
const HOST = /^(\[[\da-f:.]+\]|[^\s:[\]]*)(:(\d{1,5}|x+))?$/i;
/** An @ anywhere else after the host is taken to end a password that holds a / or a ?. */
const MAY_HOLD_AT = /^(table|key|columns|user|password)=/i;
const ESCAPE_ADVICE = 'If the password holds / ? or #, write them as %2F %3F and %23, or give it as {secret:NAME}.';

export function isMark(text: string): boolean {
  return text.match(MARK)?.[0] === text;
}

export function hasMark(text: string): boolean {
  return typeof parseSecretMarks(text) !== 'string';
}

/** A % that starts no escape stands for itself. */
export function unescaped(text: string): string {
  return text.replaceAll(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

function escaped(text: string): string {
  const whole = encodeURIComponent(Buffer.from(text).toString());
  return whole.replaceAll(/%7Bsecret%3A((?:[\w.-]|%2F)+)%7D/g, (mark) => decodeURIComponent(mark));
}

export function splitQuery(query: string): DatabaseAddress['parameters'] {
  return query
    .split('&')
    .filter((pair) => pair !== '')
    .map((pair) => {
      const [name, ...value] = pair.split('=');
      return [unescaped(name!), unescaped(value.join('='))];
    });
}

/** No message repeats any of the text, since it is not yet known which part is the password. */
export function splitAddress(text: string): DatabaseAddress {
  // A secret's name may hold a slash.
  const masked = text.replaceAll(MARK, (mark) => 'x'.repeat(mark.length));
  const match = /^([^:]+):\/\/(?:([^/?]*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/ds.exec(masked);
  if (!match) throw new UsageError('A database URL needs :// after its scheme, as in postgres://host/database.');
  const piece = (group: number): string => text.slice(...(match.indices![group] ?? [0, 0]));
  const hostsAreSound = match[3]!.split(',').every((host) => HOST.test(host) && !host.includes('#'));
  const portsAreSound = [...match[3]!.matchAll(/:(\d+)(,|$)/g)].every(([, port]) => Number(port) <= 65_535);
  const pairs = piece(5).split('&');
  const hasStrayAt = piece(4).includes('@') || pairs.some((pair) => pair.includes('@') && !MAY_HOLD_AT.test(pair));
  if (!hostsAreSound || !portsAreSound || hasStrayAt) {
    throw new UsageError(`The database URL's host and port cannot be made out. ${ESCAPE_ADVICE}`);
  }

  const scheme = piece(1).toLowerCase();
  const login = piece(2);
  const colon = (match[2] ?? '').indexOf(':');
  // As redis-cli reads it, a lone word before the @ is the password.
  const lone = scheme.startsWith('redis') ? ['', login] : [login, ''];
  const [user, password] = colon === -1 ? lone : [login.slice(0, colon), login.slice(colon + 1)];
  const place = { hosts: piece(3), path: unescaped(piece(4)), parameters: splitQuery(piece(5)) };
  return { scheme, user: unescaped(user!), password: unescaped(password!), ...place };
}

export function joinAddress({ scheme, user, password, hosts, path, parameters }: DatabaseAddress): string {
  const colon = password || scheme.startsWith('redis') ? ':' : '';
  const login = user || password ? `${escaped(user)}${colon}${escaped(password)}@` : '';
  const query = parameters.map(([name, value]) => `${name}=${escaped(value)}`).join('&');
  return `${scheme}://${login}${hosts}/${escaped(path).replaceAll('%2F', '/')}${query && `?${query}`}`;
}

export function parameterOf(address: DatabaseAddress, name: string): string | undefined {
  return address.parameters.find(([given]) => given === name)?.[1];
}

export function hostAndPort({ hosts }: DatabaseAddress, usualPort: number): { host: string; port: number } {
  const [, host, , port] = HOST.exec(hosts) ?? [];
  if (host === undefined) throw new SinkError('This database takes one host, and the URL names several.');
  return { host: host.replace(/^\[(.*)\]$/, '$1') || 'localhost', port: Number(port ?? usualPort) };
}

/** Puts the secrets' values in place of their marks, and adds each value to `hidden`. */
export async function resolveAddress(url: string, secrets: Secrets, hidden: Set<string>): Promise<DatabaseAddress> {
  async function fill(text: string): Promise<string> {
    const parsed = parseSecretMarks(text);
    if (typeof parsed === 'string') return parsed;
    const parts = parsed.parts.map(async (part) => {
      if (typeof part === 'string') return part;
      const value = await secrets.get(part.secret);
      if (!value)
        throw new SinkError(`The secret ${part.secret} is not set. Put it in ${secrets.locate(part.secret)}.`);
      hidden.add(value);
      return value;
    });
    return (await Promise.all(parts)).join('');
  }

  const { scheme, ...given } = splitAddress(url);
  const [user, password] = [await fill(given.user), await fill(given.password)];
  const [hosts, path] = [await fill(given.hosts), await fill(given.path)];
  const parameters: DatabaseAddress['parameters'] = [];
  for (const [name, value] of given.parameters) parameters.push([name, await fill(value)]);
  if (!isMark(given.hosts) || !hosts.includes('://')) return { scheme, user, password, hosts, path, parameters };

  // The secret holds a whole URL, as hosting services hand them out.
  const whole = splitAddress(hosts.trim());
  return {
    ...whole,
    user: user || whole.user,
    password: password || whole.password,
    path: path || whole.path,
    parameters: [...parameters, ...whole.parameters],
  };
}
