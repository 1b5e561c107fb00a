import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { UsageError } from '../errors.ts';
import { whyUnreadable } from '../text/unreadable.ts';
import { peek } from './peek.ts';

/** The file cannot be read past this point. What came before it stands. */
export class DamageError extends Error {}

const SPREADSHEET = 'Save the sheet as “CSV UTF-8”, and give that file';
const OTHER_FORMATS: [signature: string, advice: string][] = [
  ['PK\x03\x04', `is a workbook such as .xlsx, or a zip archive. ${SPREADSHEET}, or unpack the archive.`],
  ['\xd0\xcf\x11\xe0', `is an .xls workbook or another Office file. ${SPREADSHEET}.`],
  ['%PDF-', 'is a PDF. Copy its URLs into a plain text file, one on each line.'],
  ['{\\rtf', 'is rich text. Save it as plain text.'],
  ['\xff\xfe\0\0', 'is in UTF-32. Save it as UTF-8.'],
  ['\0\0\xfe\xff', 'is in UTF-32. Save it as UTF-8.'],
  ...['BZh9', '\xfd7zXZ', '\x28\xb5\x2f\xfd', '7z\xbc\xaf'].map((signature): [string, string] => [
    signature,
    'is compressed, but not with gzip. Unpack it first.',
  ]),
];

const CHUNK_BYTES = 65_536;
/** Input to the decompressor is taken in steps this small because each can grow a thousandfold. */
const GZIP_STEP = 4096;

/** What to call a source at the start of a message. */
export function nameOf(source: string): string {
  return source === '-' ? 'Standard input' : `The seed file ${source}`;
}

/** The bytes of a path, of `-` or of an s3:// address, unpacked if they are gzipped. */
export async function* bytesOf(source: string): AsyncGenerator<Buffer> {
  const joined = (chunks: Buffer[]): string => Buffer.concat(chunks).toString('latin1', 0, 8);
  const raw = await peek(rawBytesOf(source), 8);
  const { head, all } = joined(raw.head).startsWith('\x1f\x8b') ? await peek(gunzipped(raw.all), 8) : raw;
  try {
    const other = OTHER_FORMATS.find(([signature]) => joined(head).startsWith(signature));
    if (other) throw new UsageError(`${nameOf(source)} ${other[1]}`);
    yield* all;
  } finally {
    await all.return();
  }
}

async function* rawBytesOf(source: string): AsyncGenerator<Buffer> {
  if (/^s3:\/\//i.test(source)) {
    const { openS3Object } = await import('../backend/aws/object.ts');
    for await (const range of await openS3Object(source)) {
      for (let at = 0; at < range.length; at += CHUNK_BYTES) yield Buffer.from(range.subarray(at, at + CHUNK_BYTES));
    }
    return;
  }
  if (/^https?:\/\//i.test(source)) {
    throw new UsageError('A seed file is a path, - or an s3:// address. Download the file, or pipe it to --file -.');
  }
  try {
    yield* source === '-' ? process.stdin : createReadStream(source);
  } catch (cause) {
    throw new UsageError(`${nameOf(source)} ${whyUnreadable(cause)}`, { cause });
  }
}

/** Unlike a pipeline, this hands over what was unpacked before an error. */
async function* gunzipped(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  const gunzip = createGunzip().on('data', (chunk: Buffer) => ready.push(chunk));
  let wake = (): void => {};
  const closed = new Promise((resolve) => gunzip.on('close', resolve));
  gunzip.on('error', () => wake());
  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length && !gunzip.destroyed; at += GZIP_STEP) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          gunzip.write(chunk.subarray(at, at + GZIP_STEP), () => resolve());
        });
        yield* ready.splice(0);
      }
      if (gunzip.destroyed) break;
    }
    gunzip.end();
    await closed;
    yield* ready;
    if (gunzip.errored) throw new DamageError(`The gzip data is damaged or cut short (${gunzip.errored.message})`);
  } finally {
    gunzip.destroy();
  }
}
