import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gzip } from '../../src/http/transport/codecs.ts';
import {
  client,
  errorOf,
  movableClock,
  newTurn,
  responseOf,
  serve,
  serveOne,
  serveRaw,
  textOf,
} from '../support/http.ts';

const PAGE = `<html>${'<p>café</p>'.repeat(50)}</html>`;
const join = (...parts: (Buffer | string)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const noise = (length: number) => createHash('shake128', { outputLength: length }).update('seed').digest();
const quickBrotli = (bytes: Buffer) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });

/** PAGE, as `zstd -19` compresses it. */
const ZSTD_PAGE = Buffer.from('KLUv/QRo9QAAuDxodG1sPjxwPmNhZsOpPC9wL2h0bWw+AQCXvCpL92TUcw==', 'base64');

/** A zstd frame of blocks that each repeat one byte. */
function zstdRuns(blocks: number, runLength: number, windowLog = 20) {
  const block = (isLast: boolean) => {
    const bytes = Buffer.alloc(4, 'a');
    bytes.writeUIntLE((runLength << 3) | 2 | Number(isLast), 0, 3);
    return bytes;
  };
  const header = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3);
  return Buffer.concat([header, ...Array.from({ length: blocks }, (_, index) => block(index === blocks - 1))]);
}

function pour(response: ServerResponse, chunk: Buffer) {
  while (!response.destroyed && response.write(chunk));
  response.once('drain', () => pour(response, chunk));
}

const serveEncoded = (coding: string, body: Buffer | string) =>
  serveOne(200, { 'content-type': 'text/html', ...(coding && { 'content-encoding': coding }) }, body);

describe('compression', () => {
  const named = join(Buffer.of(0x1f, 0x8b, 8, 8, 0, 0, 0, 0, 0, 3), 'name\0', gzipSync(PAGE).subarray(10));
  test.each<[string, string, Buffer | string]>([
    ['gzip', 'gzip', gzipSync(PAGE)],
    ['an old name in capitals', 'X-GZIP', gzipSync(PAGE)],
    ['zlib deflate', 'deflate', deflateSync(PAGE)],
    ['zlib deflate with no checksum', 'deflate', deflateSync(PAGE).subarray(0, -4)],
    ['raw deflate', 'deflate', deflateRawSync(PAGE)],
    ['brotli', 'br', brotliCompressSync(PAGE)],
    ['zstd', 'zstd', ZSTD_PAGE],
    ['stacked', 'deflate, identity, br', brotliCompressSync(deflateSync(PAGE))],
    ['gzip called deflate', 'deflate', gzipSync(PAGE)],
    ['gzip called brotli', 'br', gzipSync(PAGE)],
    ['deflate called gzip', 'gzip', deflateSync(PAGE)],
    ['gzip twice, said once', 'gzip', gzipSync(gzipSync(PAGE))],
    ['gzip once, said twice', 'gzip, gzip', gzipSync(PAGE)],
    ['gzip not said', '', gzipSync(PAGE)],
    ['a charset as the coding', 'utf-8', PAGE],
    ['text after gzip', 'gzip', join(gzipSync(PAGE), '<!-- cached -->')],
    ['a line break after named gzip', 'gzip', join(named, '\n')],
    ['text after two gzip members', 'gzip', join(gzipSync(PAGE.slice(0, 6)), gzipSync(PAGE.slice(6)), 'text')],
    ['gzip with no trailer', 'gzip', gzipSync(PAGE).subarray(0, -8)],
    ['text after deflate', 'deflate', join(deflateSync(PAGE), '<!-- cached -->')],
    ['text after brotli', 'br', join(brotliCompressSync(PAGE), '<!-- cached -->')],
    ['text after zstd', 'zstd', join(ZSTD_PAGE, '<!-- cached -->')],
  ])('%s', async (_name, coding, body) => {
    const site = await serveEncoded(coding, body);
    expect(await textOf(client().get(site.url))).toBe(PAGE);
  });

  test('many gzip members with text after them take memory by their own sizes', async () => {
    const member = gzipSync('a'.repeat(1000), { level: 0 });
    const before = process.memoryUsage().arrayBuffers;
    const { bytes } = await gzip(join(...Array.from({ length: 500 }, () => member), 'text'), { maxBytes: 1e6 });
    expect(bytes).toHaveLength(500_000);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(100e6);
  });

  test.each(['gzip', 'deflate', 'br', 'zstd'])('any plain text that is labelled %s comes as it is', async (coding) => {
    let text = '';
    const site = await serve((_request, response) => response.setHeader('content-encoding', coding).end(text));
    const http = client();
    for (text of ['', PAGE, ...fc.sample(fc.string({ minLength: 20, maxLength: 200 }), { seed: 1, numRuns: 200 })]) {
      expect(await textOf(http.get(site.url))).toBe(text);
    }
  });

  test('an archive stays compressed', async () => {
    const site = await serveOne(200, { 'content-type': 'application/gzip' }, gzipSync(PAGE));
    expect((await responseOf(client().get(site.url))).body).toEqual(gzipSync(PAGE));
  });

  test.each([
    ['gzip', (bytes: Buffer) => join(gzipSync(bytes, { level: 1 }), 'text')],
    ['br', quickBrotli],
  ])('a large body in %s comes whole', async (coding, compress) => {
    const body = Buffer.from(noise(3_000_000).toString('hex'));
    const site = await serveEncoded(coding, compress(body));
    expect((await responseOf(client().get(site.url))).body.equals(body)).toBe(true);
  });

  test.each([
    ['gzip', gzipSync(PAGE).subarray(0, 25), 'cut-short'],
    ['br', brotliCompressSync(PAGE).subarray(0, 20), 'cut-short'],
    ['zstd', ZSTD_PAGE.subarray(0, 20), 'cut-short'],
    ['gzip', join(gzipSync(PAGE).subarray(0, 10), Buffer.alloc(40, 0xff)), 'bad-compression'],
    [
      'gzip',
      Array.from({ length: 9 }).reduce<Buffer>((bytes) => gzipSync(bytes), Buffer.from(PAGE)),
      'bad-compression',
    ],
  ])('broken %s (%#) can be retried', async (coding, body, reason) => {
    const site = await serveEncoded(coding, body);
    expect(await errorOf(client().get(site.url))).toMatchObject({ reason, retryable: true });
  });
});

describe('limits', () => {
  const settings = { maxBodyBytes: 5_000_000 };
  const zeros = Buffer.alloc(10_000_000);

  test('a body of just the limit passes, and one byte more does not', async () => {
    for (const site of [await serveEncoded('', 'x'.repeat(99)), await serveEncoded('gzip', gzipSync('x'.repeat(99)))]) {
      expect(await textOf(client({ settings: { maxBodyBytes: 99 } }).get(site.url))).toHaveLength(99);
      expect((await errorOf(client({ settings: { maxBodyBytes: 98 } }).get(site.url))).reason).toBe('too-large');
    }
  });

  test.each([
    ['gzip', gzipSync(zeros)],
    ['gzip, gzip', gzipSync(gzipSync(zeros))],
    ['deflate', deflateRawSync(zeros)],
    ['br', quickBrotli(zeros)],
    ['zstd', zstdRuns(70_000, 131_072)],
    ['zstd', zstdRuns(1, 1, 31)],
    ['zstd', zstdRuns(200_000, 1)],
  ])('a %s bomb (%#) fails for good', async (coding, body) => {
    const site = await serveEncoded(coding, body);
    const error = await errorOf(client({ settings }).get(site.url));
    expect(error).toMatchObject({
      reason: 'too-large',
      retryable: false,
      message: expect.stringContaining('maxBodyBytes'),
    });
  });

  test('a bomb fails before it has all arrived', async () => {
    const start = Buffer.concat(Array(30).fill(gzipSync(zeros)));
    const site = await serve((_request, response) => response.setHeader('content-encoding', 'gzip').write(start));
    expect((await errorOf(client({ settings }).get(site.url))).reason).toBe('too-large');
  });

  test('a length over the limit fails before any of the body, but not for HEAD', async () => {
    const site = await serve((_request, response) => response.setHeader('content-length', 4e9).flushHeaders());
    expect((await errorOf(client().get(site.url))).message).toContain('4,000,000,000 bytes');
    expect(await textOf(client().get(site.url, { method: 'HEAD' }))).toBe('');
  });

  test('endless bodies all end, and large and small ones come whole among them', async () => {
    const site = await serve(({ url }, response) =>
      url === '/endless' ? pour(response, zeros.subarray(0, 65_536)) : response.end(url === '/large' ? zeros : 'ok'),
    );
    const http = client({ settings: { maxBodyBytes: 12_000_000, timeoutMs: 100_000 } });
    const times = <Result>(count: number, make: () => Promise<Result>) =>
      Promise.all(Array.from({ length: count }, make));
    const outcomes = await Promise.all([
      times(6, async () => (await errorOf(http.get(`${site.url}/endless`))).reason),
      times(6, async () => (await responseOf(http.get(`${site.url}/large`))).body.length),
      textOf(http.get(site.url)),
    ]);
    expect(outcomes).toEqual([Array(6).fill('too-large'), Array(6).fill(zeros.length), 'ok']);
  });

  test('a body of no stated length that ends in a reset is cut short', async () => {
    let connection!: Socket;
    const site = await serveRaw((socket) => (connection = socket).write('HTTP/1.0 200 OK\r\n\r\nhalf'));
    // The clock is read as the head arrives, which is the moment to reset.
    const clock = { ...movableClock(), now: () => (connection?.resetAndDestroy(), Date.now()) };
    expect((await errorOf(client({ clock }).get(site.url))).reason).toBe('cut-short');
  });

  test('a body that drips for ever times out', async () => {
    const site = await serve((_request, response) => {
      const timer = setInterval(() => response.write('.'), 5);
      response.on('close', () => clearInterval(timer));
    });
    const error = await errorOf(client().get(site.url, { timeoutMs: 200 }));
    expect(error).toMatchObject({ reason: 'timeout', retryable: true, message: expect.stringContaining('200 ms') });
  });

  test.each([
    ['', zeros],
    ['gzip', gzipSync(zeros)],
    ['gzip', gzipSync(noise(500_000))],
    ['zstd', zstdRuns(100, 131_072)],
  ])('fetchPlain cuts a long body (%#)', async (coding, body) => {
    const site = await serveEncoded(coding, body);
    const { length } = (await client().fetchPlain(site.url, newTurn(), 100_000)).body;
    expect(length).toBeLessThanOrEqual(100_000);
    expect(length).toBeGreaterThan(99_000);
  });
});
