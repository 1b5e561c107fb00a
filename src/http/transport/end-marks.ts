// Tells from a body's own content whether all of it has come.
import { gunzipSync } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { syntaxOf, syntaxToParse } from '../../spider/content-type.ts';
import type { Response } from '../../spider/response.ts';
import { decodeAs, encodingOf } from '../../util/encoding/index.ts';
import { isGzip } from '../../util/gzip.ts';

/** `unmarked` is text of a kind that has no mark at its end. Anything else that cannot be told counts as cut. */
export type BodyEnd = 'whole' | 'cut' | 'unmarked';

export interface ReceivedBody extends Pick<Response, 'headers' | 'body'> {
  /** For a body on disk, of which `body` is only the start. */
  large?: { size: number; tail: Buffer };
}

/** `tail` has a character for each byte. */
type FileTest = (file: { body: Buffer; size: number; tail: string }) => boolean;

const FILES: [signature: RegExp, isWhole: FileTest][] = [
  [/^\xff\xd8\xff/, ({ body, tail }) => tail.endsWith('\xff\xd9') && reachesScan(body)],
  [/^\x89PNG/, ({ tail }) => tail.endsWith('IEND\xaeB`\x82')],
  [/^GIF8/, ({ tail }) => tail.endsWith('\0;')],
  [/^RIFF[^]{4}/, ({ body, size }) => size >= body.readUInt32LE(4) + 8],
  [/^[^]{4}ftyp(?:avi[fs]|hei[cx]|mif1)/, ({ body, size }) => endOfMedia(body) <= size],
  [/^%PDF-/, ({ tail }) => /%%EOF\s*$/.test(tail)],
];

export const TAIL_BYTES = 32;
const UNMARKED_TYPES = /^\s*(?:$|text\/(?:plain|css)|[\w/-]*(?:java|ecma)script)/i;

export function endingOf(content: ReceivedBody, maxBytes: number): BodyEnd {
  const { headers, body, large } = content;
  const start = body.toString('latin1', 0, 16);
  const isWhole = FILES.find(([signature]) => signature.test(start))?.[1];
  const tail = (large?.tail ?? body.subarray(-TAIL_BYTES)).toString('latin1');
  if (isWhole) return wholeIf(isWhole({ body, size: large?.size ?? body.length, tail }));
  if (large) return 'cut';
  if (isGzip(body)) return wholeIf(succeeds(() => gunzipSync(body, { maxOutputLength: maxBytes })));

  const type = headers['content-type'] ?? '';
  const text = decodeAs(body, encodingOf(body, type)).trim();
  // Scripts often send JSON under their default type, which is HTML's.
  if (/^[[{]/.test(text) && succeeds(() => JSON.parse(text))) return 'whole';
  if (syntaxToParse(content) === 'xml') return wholeIf(closesRoot(text));
  if (syntaxOf(content)) return endingOfHtml(text);
  return UNMARKED_TYPES.test(type) && !/^\[?\s*\{\s*"/.test(text) ? 'unmarked' : 'cut';
}

function wholeIf(isWhole: boolean): BodyEnd {
  return isWhole ? 'whole' : 'cut';
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** Only comments and scripts, which caches and hosts append, may follow the end tag. */
function endingOfHtml(text: string): BodyEnd {
  if (!text.endsWith('>')) return 'cut';
  let isClosed = false;
  let isInScript = false;
  const parser = new Parser({
    onopentagname(name) {
      isInScript = name === 'script';
      isClosed &&= isInScript;
    },
    ontext: (words) => void (isClosed &&= isInScript || words.trim() === ''),
    onclosetag(name, isImplied) {
      isInScript = false;
      isClosed ||= !isImplied && (name === 'html' || name === 'body');
    },
  });
  // The parser passes over the end tag of an element that was never opened.
  parser.write(`<html><body>${text}`);
  if (isClosed) return 'whole';
  return /<(?:html|head|body)[\s>]/i.test(text) ? 'cut' : 'unmarked';
}

function closesRoot(xml: string): boolean {
  let depth = 0;
  let hasRoot = false;
  const onopentag = (): void => {
    hasRoot = true;
    depth++;
  };
  new Parser({ onopentag, onclosetag: () => depth-- }, { xmlMode: true }).write(xml);
  return hasRoot && depth === 0;
}

/** A JPEG's thumbnail, which comes before its own scan, has an end mark too. */
function reachesScan(jpeg: Buffer): boolean {
  for (let at = 2; at + 4 <= jpeg.length && jpeg[at] === 0xff; at += 2 + jpeg.readUInt16BE(at + 2)) {
    if (jpeg[at + 1] === 0xda) return true;
  }
  return false;
}

/** Where the box that holds an AVIF or HEIF file's picture ends. */
function endOfMedia(file: Buffer): number {
  for (let at = 0; at + 16 <= file.length;) {
    const short = file.readUInt32BE(at);
    const length = short === 1 ? Number(file.readBigUInt64BE(at + 8)) : short;
    if (length < 8) break;
    if (file.toString('latin1', at + 4, at + 8) === 'mdat') return at + length;
    at += length;
  }
  return Infinity;
}
