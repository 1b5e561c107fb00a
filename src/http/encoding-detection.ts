import { isAscii, isUtf8 } from 'node:buffer';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { detect } from 'chardet';

/** The likeliest encoding of bytes that declare none. `ifAscii` is the answer when any would do. */
export function detectEncoding(bytes: Buffer, ifAscii: string): string {
  if (isAscii(bytes)) return ifAscii;
  if (isUtf8(bytes)) return 'utf-8';
  return normalizeEncoding(detect(bytes.subarray(0, 16_384)) ?? '') ?? 'windows-1252';
}
