import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Mutex } from 'async-mutex';
import { codeOf, type RequestError } from '../../util/errors.ts';
import { gzipHeaderLength, isGzip } from '../../util/gzip.ts';

export interface DecodeLimit {
  maxBytes: number;
  /** The failure of a longer body, if the limit is not maxBodyBytes. */
  refusal?(this: void): RequestError;
  /** Keep the start of a longer body, instead of failing. */
  cut?: boolean;
  /** The input is known to be only the start of a stream. */
  partial?: boolean;
}

export interface Decoded {
  bytes: Buffer;
  /** How much of the input belonged to the stream. */
  used: number;
}

/** Rejects with the code TOO_LARGE or TRUNCATED, or with any other error if the input is corrupt. */
export type Codec = (input: Buffer, limit: DecodeLimit) => Promise<Decoded>;

export const TOO_LARGE = 'ERR_BUFFER_TOO_LARGE';
export const TRUNCATED = 'Z_BUF_ERROR';

export function failure(code: string): Error {
  return Object.assign(new Error(code), { code });
}

/** Up to this size, decoding on the spot is cheaper than a trip to a thread. */
const SMALL_BYTES = 2_000_000;
/** Of a page's size to its compressed size. Few have more. */
const USUAL_RATIO = 8;
const MOST_GZIP_MEMBERS = 1000;

/** Large bodies are decoded one at a time in the whole process, so that many bombs take the memory of one. */
export const largeBodies = new Mutex();

function zlibCodec(
  atOnce: (input: Buffer, options: object) => unknown,
  createStream: (options: object) => Transform & zlib.Zlib,
  partialFlush: number,
  sizeOf = (input: Buffer): number => USUAL_RATIO * input.length,
): Codec {
  return async (input, limit) => {
    const options = limit.partial ? { finishFlush: partialFlush } : {};
    if (input.length < SMALL_BYTES) {
      try {
        const maxOutputLength = Math.max(1, Math.min(limit.maxBytes, SMALL_BYTES));
        // With a byte to spare, the output is made in one piece and never copied.
        const chunkSize = Math.max(zlib.constants.Z_MIN_CHUNK, Math.min(sizeOf(input), maxOutputLength) + 1);
        const result = atOnce(input, { ...options, chunkSize, maxOutputLength, info: true });
        const { buffer, engine } = result as { buffer: Buffer; engine: zlib.Zlib };
        return { bytes: buffer, used: engine.bytesWritten };
      } catch (error) {
        if (codeOf(error) !== TOO_LARGE) throw error;
      }
    }
    return largeBodies.runExclusive(() => collect(createStream({ ...options, chunkSize: 1 << 20 }), input, limit));
  };
}

async function collect(stream: Transform & zlib.Zlib, input: Buffer, limit: DecodeLimit): Promise<Decoded> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream.end(input) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= limit.maxBytes) continue;
    if (!limit.cut) throw failure(TOO_LARGE);
    return { bytes: Buffer.concat(chunks, limit.maxBytes), used: input.length };
  }
  return { bytes: Buffer.concat(chunks), used: stream.bytesWritten };
}

/** By its trailer, which is only a hint: the stream may be cut short, or have several members. */
function sizeOfGzip(input: Buffer): number {
  return input.length < 4 ? 0 : Math.max(input.length, input.readUInt32LE(input.length - 4));
}

const { Z_DEFAULT_CHUNK, Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
const strictGzip = zlibCodec(zlib.gunzipSync, zlib.createGunzip, Z_SYNC_FLUSH, sizeOfGzip);
export const rawDeflate = zlibCodec(zlib.inflateRawSync, zlib.createInflateRaw, Z_SYNC_FLUSH);
/** One of many gzip members, of whose size the length of the input says nothing. */
const gzipMember = zlibCodec(zlib.inflateRawSync, zlib.createInflateRaw, Z_SYNC_FLUSH, () => Z_DEFAULT_CHUNK);
export const brotli = zlibCodec(zlib.brotliDecompressSync, zlib.createBrotliDecompress, BROTLI_OPERATION_FLUSH);

/** The checksum at the end is passed over, since some servers leave it out. */
export const zlibDeflate: Codec = async (input, limit) => {
  const { bytes, used } = await rawDeflate(input.subarray(2), limit);
  return { bytes, used: Math.min(input.length, used + 6) };
};

export const gzip: Codec = async (input, limit) => {
  try {
    return await strictGzip(input, limit);
  } catch (error) {
    if (codeOf(error) === TOO_LARGE) throw error;
    return sloppyGzip(input, limit);
  }
};

/** Node's gunzip fails on text after the stream and on a missing trailer. Browsers mind neither. */
const sloppyGzip: Codec = async (input, limit) => {
  const members: Buffer[] = [];
  let rest = input;
  let { maxBytes } = limit;
  while (isGzip(rest) && !(limit.cut && maxBytes <= 0)) {
    if (members.length === MOST_GZIP_MEMBERS) throw new Error('too many gzip members');
    if (rest.length < 12) throw failure(TRUNCATED);
    const start = gzipHeaderLength(rest);
    const { bytes, used } = await gzipMember(rest.subarray(start), { ...limit, maxBytes });
    const trailer = rest.subarray(start + used, start + used + 8);
    if (trailer.length === 8 && trailer.readUInt32LE(4) !== bytes.length && !limit.cut) throw new Error('wrong length');
    members.push(bytes);
    maxBytes -= bytes.length;
    rest = rest.subarray(start + used + 8);
  }
  return { bytes: Buffer.concat(members), used: input.length };
};
