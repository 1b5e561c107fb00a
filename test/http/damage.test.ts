import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { client, serveRaw } from '../support/http.ts';

const page = '<base href="/x/"><meta http-equiv="refresh" content="0; url=a">';
const sized = (head: string, body: Buffer) =>
  `${head}\r\ncontent-length: ${body.length}\r\n\r\n${body.toString('latin1')}`;
const ANSWERS = [
  sized(
    'HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\nset-cookie: a=1; Domain=site.test; Max-Age=9; Path=/',
    gzipSync(page),
  ),
  sized('HTTP/1.1 200 OK\r\ncontent-encoding: br\r\ncontent-type: text/html; charset=gbk', brotliCompressSync(page)),
  sized('HTTP/1.1 200 OK\r\ncontent-encoding: zstd', Buffer.from('28b52ffd0450190000616263990977ad', 'hex')),
  'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 302 Found\r\nlocation: //b.test/c\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n',
  `HTTP/1.0 503 Busy\r\nretry-after: Sun, 06 Nov 1994 08:49:37 GMT\r\nconnection: upgrade\r\nupgrade: h2\r\n\r\n${page}`,
];

const edit = fc.record({
  at: fc.nat(250),
  removed: fc.nat(4),
  inserted: fc.string({ unit: fc.nat(255).map((byte) => String.fromCharCode(byte)), maxLength: 3 }),
});

test('a damaged response always ends as an answer with a reason of its own', async () => {
  let respond = { bytes: '', resets: false };
  const site = await serveRaw((socket) =>
    socket.write(respond.bytes, 'latin1', () => (respond.resets ? socket.resetAndDestroy() : socket.end())),
  );
  const http = client();
  const property = fc.asyncProperty(
    fc.constantFrom(...ANSWERS),
    fc.array(edit, { maxLength: 3 }),
    fc.boolean(),
    async (whole, edits, resets) => {
      const bytes = edits.reduce(
        (text, { at, removed, inserted }) => text.slice(0, at) + inserted + text.slice(at + removed),
        whole,
      );
      respond = { bytes, resets };
      const answer = await http.get(`http://site.test:${site.port}/`);
      expect(answer.kind === 'error' ? answer.error.reason : answer.kind).toMatch(
        /^(response|redirect|http-\d+|cut-short|connection-reset|too-large|redirect-not-http|bad-(response|compression|redirect))$/,
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
