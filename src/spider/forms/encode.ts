import { createHash } from 'node:crypto';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { UsageError } from '../../errors.ts';
import { encodeForm, escapeParts, FORM_TYPE, joinParts, type Part } from '../request-body.ts';
import type { Request } from '../request.ts';
import type { Text } from '../secret.ts';
import type { Field } from './fill.ts';

type Body = NonNullable<Request['body']>;

const ESCAPED_IN_FORMS = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

/** The first encoding that the form accepts, or else the page's. Some cannot be sent, and stand for UTF-8. */
export function encodingFor(acceptCharset: string | undefined, pageEncoding: string): string {
  const labels = acceptCharset === undefined ? [pageEncoding] : acceptCharset.split(/[\s,]+/);
  const encoding = labels.map((label) => normalizeEncoding(label)).find(Boolean) ?? 'utf-8';
  return /^(utf-16|replacement)/.test(encoding) ? 'utf-8' : encoding;
}

const withCrLf = (text: string): string => text.replaceAll(/\r\n?|\n/g, '\r\n');

export function urlEncode(fields: Field[], encoding: string): Text {
  return encodeForm(
    fields.map(([name, value]) => [name, value]),
    (text) => percentEncodeAfterEncoding(encoding, withCrLf(text), ESCAPED_IN_FORMS, true),
  );
}

function inEncoding(text: Text, encoding: string): Body {
  const texts = typeof text === 'string' ? [text] : text.parts.filter((part) => typeof part === 'string');
  if (encoding === 'utf-8' || texts.every((part) => /^\p{ASCII}*$/u.test(part))) return text;
  if (typeof text !== 'string') {
    throw new UsageError(`This form is sent in ${encoding}, in which a secret can stand beside ASCII text only.`);
  }
  const escaped = percentEncodeAfterEncoding(encoding, text, ESCAPED_IN_FORMS, true).replaceAll('+', ' ');
  const bytes = escaped.replaceAll(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return { base64: btoa(bytes) };
}

function multipart(fields: Field[], boundary: string): Part[] {
  const parts = fields.flatMap(([name, value, isFile]) => [
    `--${boundary}\r\nContent-Disposition: form-data; name="${withCrLf(name).replaceAll(/["\r\n]/g, encodeURIComponent)}"`,
    isFile ? '; filename=""\r\nContent-Type: application/octet-stream\r\n\r\n' : '\r\n\r\n',
    ...escapeParts(value, undefined, withCrLf),
    '\r\n',
  ]);
  return [...parts, `--${boundary}--\r\n`];
}

export function encodeFields(fields: Field[], enctype: string, encoding: string): { body: Body; type: string } {
  if (enctype === 'multipart/form-data') {
    // The same fields must make the same body, or a repeated submission would not be known for one.
    const boundary = `dragline-${createHash('sha256').update(JSON.stringify(fields)).digest('hex').slice(0, 32)}`;
    return {
      body: inEncoding(joinParts(multipart(fields, boundary)), encoding),
      type: `${enctype}; boundary=${boundary}`,
    };
  }
  if (enctype === 'text/plain') {
    const lines = fields.flatMap(([name, value]) => [`${name}=`, ...escapeParts(value, undefined, withCrLf), '\r\n']);
    return { body: inEncoding(joinParts(lines), encoding), type: enctype };
  }
  return { body: urlEncode(fields, encoding), type: FORM_TYPE };
}
