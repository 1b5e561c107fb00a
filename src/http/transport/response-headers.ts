import { isUtf8 } from 'node:buffer';
import type { Response } from '../../spider/response.ts';
import type { RawHeaders } from './connection.ts';

const HIGH_BYTE = /[\x80-\xff]/;

export function readHeaders(raw: RawHeaders): Pick<Response, 'headers' | 'setCookies'> {
  const headers: Response['headers'] = {};
  let setCookies: string[] = [];
  for (const name in raw) {
    const value = raw[name] ?? '';
    if (typeof value === 'string' && name !== 'set-cookie' && !HIGH_BYTE.test(value)) {
      headers[name] = value.trimEnd();
      continue;
    }
    const values = [value].flat();
    // Cookies stay as bytes, since they must go back exactly as they came.
    if (name === 'set-cookie') setCookies = values;
    else if (name === 'location') headers[name] = values[0]!.replaceAll(/[\x80-\xff]/g, percentEncode).trimEnd();
    else headers[name] = values.map(decode).join(', ');
  }
  return { headers, setCookies };
}

function percentEncode(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
}

function decode(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return (isUtf8(bytes) ? bytes.toString() : value).trimEnd();
}
