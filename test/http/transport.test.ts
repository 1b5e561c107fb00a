import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { answerOf, client, closedPort, errorOf, movableClock, newTurn, responseOf } from '../support/http.ts';
import { serve, serveOne, serveRaw, textOf } from '../support/http.ts';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';

describe('requests', () => {
  test.each(['/a?', '/a?b=%7e&a=1&&', '//a//b', '/no%231/50%25/%zz', '/a|b?c[]={}'])(
    '%s goes as written',
    async (path) => {
      const site = await serve();
      expect((await responseOf(client().get(site.url + path))).url).toBe(site.url + path);
      expect(site.seen[0]?.path).toBe(path);
    },
  );

  test('carry their method, headers and body, whatever they claim of its length', async () => {
    const site = await serve();
    const headers = { 'x-name': '中', 'content-length': '1', connection: 'nonsense', 'accept-language': '' };
    await responseOf(client().get(site.url, { method: 'PUT', headers, body: { base64: btoa('bytes') } }));
    expect(site.seen[0]).toMatchObject({ method: 'PUT', body: 'bytes', headers: { 'x-name': '\xe4\xb8\xad' } });
    expect(site.seen[0]?.headers).not.toHaveProperty('accept-language');
  });

  test('with a line break in a header are not sent', async () => {
    const site = await serve();
    const error = await errorOf(client().get(site.url, { headers: { 'x-a': 'a\r\nx-b: b' } }));
    expect(error).toMatchObject({ reason: 'bad-request', retryable: false });
    expect(site.connections).toBe(0);
  });

  test('report their turn', async () => {
    const site = await serveOne(429, { 'retry-after': '7' });
    const turn = newTurn();
    const answer = await answerOf('error', client().get(site.url, {}, turn));
    expect(answer).toMatchObject({ retryAfterMs: 7000, response: { status: 429 } });
    expect(turn.calls).toEqual(['sent', { status: 429, latencyMs: expect.any(Number), retryAfterMs: 7000 }]);
  });

  test('that are refused cost the host nothing', async () => {
    const port = await closedPort();
    const turn = newTurn();
    expect(await errorOf(client().get(`http://127.0.0.1:${port}/`, {}, turn))).toMatchObject({
      reason: 'connection-refused',
      message: `127.0.0.1:${port} refused the connection.`,
      retryable: true,
      outage: false,
    });
    expect(turn.calls).toEqual(['ended']);
  });

  test('reject when their turn aborts, and let go of their sockets', async () => {
    const site = await serve(() => {});
    const http = client();
    const controller = new AbortController();
    const outcomes = Promise.allSettled(
      Array.from({ length: 20 }, () => http.get(site.url, {}, newTurn(controller.signal))),
    );
    await vi.waitUntil(() => site.seen.length === 20, 30_000);
    controller.abort();
    expect(new Set((await outcomes).map(({ status }) => status))).toEqual(new Set(['rejected']));
    await vi.waitUntil(() => site.sockets.size === 0, 30_000);
  });
});

describe('statuses', () => {
  test.each([
    [404, false],
    [403, false],
    [501, false],
    [304, false],
    [408, true],
    [503, true],
    [524, true],
  ])('%i is an error', async (status, retryable) => {
    const site = await serveOne(status);
    expect(await errorOf(client().get(site.url))).toMatchObject({ reason: `http-${status}`, status, retryable });
  });

  test('that the request accepts reach it', async () => {
    const site = await serveOne(503, {}, 'busy');
    expect(await textOf(client().get(site.url, { acceptStatuses: [503] }))).toBe('busy');
    expect(await textOf(client().get(site.url, { acceptStatuses: 'all' }))).toBe('busy');
  });

  test.each([
    ['Sun, 06 Nov 1994 08:50:37 GMT', 60_000],
    ['Sunday, 06-Nov-94 08:50:37 GMT', 60_000],
    ['Sun Nov  6 08:50:37 1994', 60_000],
    ['Sun, 06 Nov 1994 08:00:00 GMT', 0],
    ['1.5', 1500],
    ['-5', undefined],
    ['soon', undefined],
  ])('Retry-After: %s is read by the server’s clock', async (value, ms) => {
    const site = await serveOne(503, { 'retry-after': value, date: 'Sun, 06 Nov 1994 08:49:37 GMT' });
    expect((await answerOf('error', client().get(site.url))).retryAfterMs).toBe(ms);
  });
});

describe('sloppy heads', () => {
  const heads = {
    'bare line feeds': 'HTTP/1.1 200 OK\nx-a: b\ncontent-length: 2\n\n',
    'no reason phrase': 'HTTP/1.1 200\r\nx-a: b\r\ncontent-length: 2\r\n\r\n',
    'an odd status line': '\r\n\r\nhttp/2  200 \xd6\x01K\r\nx-a: b\r\ncontent-length: 2\r\n\r\n',
    'a space before the colon': 'HTTP/1.1 200 OK\r\nx-a : b \r\ncontent-length : 2\r\n\r\n',
    'lines that are no headers': 'HTTP/1.1 200 OK\r\nPHP Warning\r\nbad name: 1\r\n: 2\r\nx-a: b\r\n\r\n',
    'a folded line': 'HTTP/1.1 200 OK\r\nx-a:\r\n  b\r\ncontent-length: 2\r\n\r\n',
    'control characters': 'HTTP/1.1 200 OK\r\nx-b: \x01\0\x7f\rz\r\nx-a: b\r\ncontent-length: 2\r\n\r\n',
    'a repeated length': 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\ncontent-length: 2, 2\r\nx-a: b\r\n\r\n',
    'a length that is no number': 'HTTP/1.1 200 OK\r\ncontent-length: -1\r\nx-a: b\r\n\r\n',
    'early answers':
      'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nx-a: c\r\n\r\nHTTP/1.1 200 OK\r\nx-a: b\r\n\r\n',
    'names from JavaScript': 'HTTP/1.1 200 OK\r\n__proto__: 1\r\nconstructor: 2\r\nx-a: b\r\n\r\n',
  };

  test.each(Object.entries(heads))('%s, whole or byte by byte', async (_name, head) => {
    const bytes = Buffer.from(`${head}ok`, 'latin1');
    const whole = await serveRaw((socket) => socket.end(bytes));
    const dripping = await serveRaw(async (socket) => {
      for (const byte of bytes) await tick(socket.write(Buffer.of(byte)));
      socket.end();
    });
    for (const { url } of [whole, dripping]) {
      const response = await responseOf(client().get(url));
      expect([response.status, response.headers['x-a'], response.body.toString()]).toEqual([200, 'b', 'ok']);
    }
  });

  test.each([
    [
      'chunks beat a length',
      'HTTP/1.1 200 OK\r\ncontent-length: 99\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n',
      'ok',
    ],
    ['a body longer than it says', `${OK}\r\nmore`, 'ok'],
    ['a length on a 204', 'HTTP/1.1 204 No Content\r\ncontent-length: 99\r\n\r\n', ''],
  ])('%s', async (_name, answer, body) => {
    const site = await serveRaw((socket) => socket.write(answer));
    const http = client();
    expect([await textOf(http.get(site.url)), await textOf(http.get(site.url))]).toEqual([body, body]);
  });

  test('values are read as UTF-8 where they can be, and repeats are joined', async () => {
    const site = await serveOne(200, {
      'x-a': ['caf\xc3\xa9', 'caf\xe9'],
      'x-big': 'x'.repeat(100_000),
      'set-cookie': ['a=1', 'b=2'],
    });
    const { headers, setCookies } = await responseOf(client().get(site.url));
    expect([headers['x-a'], headers['x-big']?.length, setCookies]).toEqual(['café, café', 100_000, ['a=1', 'b=2']]);
  });

  test.each([
    ['SSH-2.0-OpenSSH\r\n', 'bad-response'],
    ['<html>'.repeat(99), 'bad-response'],
    ['HTTP/1.1 200 OK\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\nok', 'bad-response'],
    [`HTTP/1.1 200 OK\r\n${'x-a: b\r\n'.repeat(50_000)}\r\n`, 'too-large'],
    ['HTTP/1.1 100 Continue\r\n\r\n'.repeat(20_000), 'too-large'],
    ['', 'connection-reset'],
    ['HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\nhalf', 'cut-short'],
    ['HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 99\r\n\r\nhalf', 'cut-short'],
    ['HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n', 'cut-short'],
    ['HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n', 'cut-short'],
    ['HTTP/1.1 404 Not Found\r\ncontent-length: 99\r\n\r\nhalf', 'http-404'],
  ])('answer %# fails with a reason', async (answer, reason) => {
    const site = await serveRaw((socket) => socket.end(answer));
    expect((await errorOf(client().get(site.url))).reason).toBe(reason);
  });
});

describe('connections', () => {
  test('are reused, unless they have lain idle for long', async () => {
    const site = await serveRaw((socket) => socket.write(OK));
    const clock = movableClock();
    const http = client({ clock });
    for (let count = 0; count < 3; count++) await responseOf(http.get(site.url));
    expect(site.connections).toBe(1);
    clock.advance(60_000);
    await responseOf(http.get(site.url));
    expect(site.connections).toBe(2);
  });

  test('that the server closes after each answer are replaced', async () => {
    const site = await serveRaw((socket) => socket.end(OK.replace('OK', 'OK\r\nconnection: close')));
    const http = client();
    for (let count = 0; count < 3; count++) await responseOf(http.get(site.url, { method: 'POST', body: 'a' }));
    expect(site.connections).toBe(3);
  });

  test('that are reset on reuse are replaced at once, but not for a POST', async () => {
    const site = await serveRaw((socket, count) => (count === 1 ? socket.write(OK) : socket.resetAndDestroy()));
    const http = client();
    await responseOf(http.get(site.url));
    const turn = newTurn();
    expect(await textOf(http.get(site.url, {}, turn))).toBe('ok');
    expect(turn.calls).toEqual(['sent', expect.objectContaining({ status: 200 })]);
    const error = await errorOf(http.get(site.url, { method: 'POST' }));
    expect(error).toMatchObject({ reason: 'connection-reset', retryable: true });
    expect(site.connections).toBe(2);
  });

  test('are bounded over all hosts, and all closed at the end', async () => {
    const site = await serveRaw((socket) => socket.write(OK));
    const http = client({ settings: { maxIdleConnections: 5 } });
    for (let host = 0; host < 50; host++) await responseOf(http.get(`http://host${host}.test:${site.port}/`));
    await vi.waitUntil(() => site.sockets.size === 5, 30_000);
    await http.close();
    await vi.waitUntil(() => site.sockets.size === 0, 30_000);
  });
});

describe('fetchPlain', () => {
  test('sends no cookie, runs no middleware and follows no redirect', async () => {
    const site = await serveOne(302, { location: '/b', 'set-cookie': 'a=1' }, 'moved');
    const middleware = vi.fn((_request, next) => next());
    const http = client({ settings: { userAgent: 'Mine/1' }, middleware: [middleware] });
    await http.get(site.url);
    const turn = newTurn();
    expect(await http.fetchPlain(site.url, turn, 100)).toMatchObject({ status: 302, headers: { location: '/b' } });
    expect(site.seen[1]?.headers['user-agent']).toBe('Mine/1');
    expect(site.seen[1]?.headers.cookie).toBeUndefined();
    expect(middleware).toHaveBeenCalledOnce();
    expect(turn.calls).toEqual(['sent', expect.objectContaining({ status: 302 })]);
  });

  test('rejects an address that the guard refuses', async () => {
    const site = await serve();
    const plain = client({ isSeeded: async () => false }).fetchPlain(site.url, newTurn(), 100);
    await expect(plain).rejects.toMatchObject({ reason: 'private-address' });
  });
});
