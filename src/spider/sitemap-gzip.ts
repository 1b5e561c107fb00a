import { gunzipSync } from 'node:zlib';
import { codeOf, messageOf, RequestError } from '../errors.ts';

/** A .gz file is often compressed once more by its server, which then declares only one of the two. */
const MAX_LAYERS = 2;

export function unpackSitemap(body: Buffer, maxBytes: number): Buffer {
  let bytes = body;
  for (let layer = 0; layer < MAX_LAYERS && bytes[0] === 0x1f && bytes[1] === 0x8b; layer++) {
    try {
      bytes = gunzipSync(bytes, { maxOutputLength: maxBytes });
    } catch (cause) {
      if (codeOf(cause) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(maxBytes);
      throw new RequestError('bad-sitemap', `The sitemap’s gzip data is damaged: ${messageOf(cause)}.`, { cause });
    }
  }
  if (bytes.length > maxBytes) throw tooLarge(maxBytes);
  return bytes;
}

function tooLarge(maxBytes: number): RequestError {
  return new RequestError(
    'too-large',
    `The sitemap is larger than maxSitemapBytes (${maxBytes.toLocaleString('en')}).`,
  );
}
