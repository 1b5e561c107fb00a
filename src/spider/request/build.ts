import { UsageError } from '../../util/errors.ts';
import {
  ANYTHING,
  BOOLEAN,
  checkShape,
  isListOf,
  isPlainObject,
  isString,
  OBJECT,
  STRING,
  wholeBetween,
  type Shape,
} from '../shape.ts';
import { resolveWithRoute, withoutUserinfo } from '../url/resolve.ts';
import { encodeBody, isFormFields, isText } from './body.ts';
import type { AnyCallbacks, RequestOptions } from './options.ts';
import { storedRender } from './rendering.ts';
import type { Request } from './request.ts';
import { isSecretText, type Text } from './secret.ts';

/** A request without its URL. One template serves all the links that a call follows. */
export type RequestTemplate = Omit<Request, 'url'>;

// An enumerable symbol is copied by a spread, and left out of JSON. Its value is the URL that was checked.
const BRAND = Symbol.for('dragline.request');
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
const CONNECTION_HEADERS = new Set(['content-length', 'transfer-encoding', 'keep-alive', 'upgrade', 'expect']);

const OPTIONS: Shape = {
  fields: {
    callback: { expects: 'the name of a callback, since a request is stored as JSON', accepts: isString },
    onError: { expects: 'the name of an error callback, since a request is stored as JSON', accepts: isString },
    data: ANYTHING,
    method: {
      expects: 'an HTTP method other than CONNECT, such as POST',
      accepts: (value) => isString(value) && TOKEN.test(value) && value.toUpperCase() !== 'CONNECT',
    },
    headers: OBJECT,
    body: {
      expects: 'a string, a secret or bytes. For an object, use json or form',
      accepts: (value) => isText(value) || value instanceof Uint8Array,
    },
    json: ANYTHING,
    form: { expects: 'an object of strings, numbers, secrets or lists of them', accepts: isFormFields },
    priority: wholeBetween(-1_000_000, 1_000_000),
    dedupe: BOOLEAN,
    acceptStatuses: {
      expects: 'a list of statuses, or "all"',
      accepts: (value) => value === 'all' || isListOf(value, wholeBetween(100, 999).accepts),
    },
    session: STRING,
    timeoutMs: wholeBetween(1, 3_600_000),
    maxAgeMs: wholeBetween(0),
    proxy: {
      expects: 'a proxy’s URL. If it holds a password, keep the URL in a secret and pass secret("NAME")',
      accepts: (value) => (isString(value) ? /^(https?|socks5h?):\/\/[^@]+$/i.test(value) : isText(value)),
    },
    render: {
      expects: 'true, false or an object such as { waitFor: ".item" }',
      accepts: (value) => typeof value === 'boolean' || OBJECT.accepts(value),
    },
  },
  advice: {
    splash: 'Use "render".',
    playwright: 'Use "render".',
    meta: 'Use "data".',
    cbkwargs: 'Use "data".',
    userdata: 'Use "data".',
    label: 'Use "callback".',
    errback: 'Use "onError".',
    dontfilter: 'Use dedupe: false.',
    formdata: 'Use "form".',
    cookies: 'Use a "cookie" header, or a "session".',
  },
};

function checkHeader(name: string, value: unknown): asserts value is Text {
  const refuse = (problem: string): never => {
    throw new UsageError(`The request header ${JSON.stringify(name)} ${problem}.`);
  };
  if (!TOKEN.test(name)) refuse('has a character that a header’s name cannot hold');
  if (CONNECTION_HEADERS.has(name.toLowerCase())) refuse('is set as the request is sent. Leave it out');
  if (!isText(value)) return refuse('must be a string or a secret');
  if ((isString(value) ? [value] : value.parts).some((part) => isString(part) && !HEADER_VALUE.test(part))) {
    refuse('holds a line break, a control character or a character beyond Latin-1. Percent-encode it');
  }
}

function headersOf(given: RequestOptions['headers'] = {}, contentType?: string): Request['headers'] {
  const headers = new Map<string, Text>(contentType ? [['content-type', contentType]] : []);
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    checkHeader(name, value);
    headers.set(name.toLowerCase(), value);
  }
  return headers.size > 0 ? Object.fromEntries(headers) : undefined;
}

export function buildTemplate(options?: RequestOptions<AnyCallbacks>): RequestTemplate {
  if (options === undefined) return {};
  checkShape(options, OPTIONS, 'Request options');
  const { body, type } = encodeBody(options);
  const method = options.method?.toUpperCase() ?? (body === undefined ? 'GET' : 'POST');
  if (body !== undefined && (method === 'GET' || method === 'HEAD')) {
    throw new UsageError(`A ${method} request has no body. Put the values in the URL’s query, or use POST.`);
  }
  const { callback, data, acceptStatuses = [] } = options;
  const template: RequestTemplate = {
    method: method === 'GET' ? undefined : method,
    headers: headersOf(options.headers, type),
    body,
    callback: callback === 'parse' ? undefined : callback,
    onError: options.onError,
    data: data === undefined ? undefined : copyData(data),
    priority: options.priority || undefined,
    dedupe: options.dedupe === false ? false : undefined,
    acceptStatuses: acceptStatuses === 'all' ? 'all' : acceptStatuses.length > 0 ? [...acceptStatuses] : undefined,
    session: options.session,
    timeoutMs: options.timeoutMs,
    maxAgeMs: options.maxAgeMs,
    proxy: options.proxy,
    render: storedRender(options.render),
  };
  return Object.fromEntries(Object.entries(template).filter(([, value]) => value !== undefined));
}

/** `url` must have come from `resolveUrl` or `resolveWithRoute`. */
export function requestFrom(url: string, template: RequestTemplate): Request {
  const request = { url, [BRAND]: url, ...template };
  return request;
}

/** The URL in its stored form, for an address that a spider wrote and that therefore must be right. */
export function checkUrl(address: unknown, base?: string, encoding?: string): string {
  if (!isString(address)) throw new UsageError(`A request’s URL must be a string, not ${typeof address}.`);
  const url = resolveWithRoute(address, base, encoding);
  if (/^\s*\w+:\/\/[^/?#]*@/.test(address) || (url && url !== withoutUserinfo(url))) {
    throw new UsageError(
      'A request’s URL must not hold a user name or password, since URLs are stored and logged. ' +
        'Send headers: { authorization: secret.basic(user, passwordName) }.',
    );
  }
  if (url) return url;
  throw new UsageError(
    `${JSON.stringify(address.slice(0, 200))} is not a web address. Give one such as "https://example.com/".`,
  );
}

export function buildRequest(url: string, options?: RequestOptions<AnyCallbacks>): Request {
  return requestFrom(checkUrl(url), buildTemplate(options));
}

export function isRequest(value: unknown): value is Request {
  return typeof value === 'object' && value !== null && BRAND in value;
}

/** False if a spread has put another URL in it, which may be any text. */
export function hasCheckedUrl(request: Request): boolean {
  return (request as Request & { [BRAND]?: unknown })[BRAND] === request.url;
}

/** A copy of a request's data. It throws for anything that JSON would change, since the callback would get that. */
export function copyData(value: unknown, path = 'data', holders: unknown[] = []): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || typeof value === 'bigint')
    return value;
  // JSON has no negative zero.
  if (Number.isFinite(value)) return (value as number) + 0;
  if (holders.includes(value)) throw new UsageError(`A request’s data must be plain JSON, but ${path} holds itself.`);
  const inside = [...holders, value];
  if (Array.isArray(value)) return Array.from(value, (entry, at) => copyData(entry, `${path}[${at}]`, inside));
  if (isPlainObject(value)) {
    const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return Object.fromEntries(entries.map(([key, entry]) => [key, copyData(entry, `${path}.${key}`, inside)]));
  }
  throw new UsageError(
    `A request’s data must be plain JSON, but ${path} is ${describe(value)}. ` +
      'Turn it into strings, numbers, lists or plain objects.',
  );
}

function describe(value: unknown): string {
  if (isSecretText(value)) return 'a secret';
  if (typeof value === 'number' || value === undefined) return String(value);
  return typeof value === 'object' ? `an instance of ${value?.constructor?.name}` : `a ${typeof value}`;
}
