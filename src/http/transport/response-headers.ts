import { isUtf8 } from 'node:buffer';
import type { Response } from '../../spider/response.ts';

const HIGH_BYTE = /[\x80-\xff]/;

/** undici gives each byte of a value as one character. Over HTTP/2 it has also encoded those as UTF-8 once more. */
export function readHeaders(
  raw: Record<string, string | string[] | undefined>,
  overHttp2: boolean,
): Pick<Response, 'headers' | 'setCookies'> {
  const headers: Response['headers'] = {};
  let setCookies: string[] = [];
  for (const name in raw) {
    const value = raw[name] ?? '';
    if (typeof value === 'string' && name !== 'set-cookie' && !HIGH_BYTE.test(value)) {
      headers[name] = value.trimEnd();
      continue;
    }
    const values = [value].flat().map((one) => (overHttp2 ? Buffer.from(one, 'latin1').toString() : one));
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
