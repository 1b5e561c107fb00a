import { describe, expect, test } from 'vitest';
import { client, countedRecords, movableClock, serve, textOf } from '../support/http.ts';

type Client = ReturnType<typeof client>;

/** Sets the cookies that a request names, and answers with those that it got. */
async function cookieSite() {
  const site = await serve(({ headers }, response) => {
    response.setHeader('set-cookie', JSON.parse(String(headers['x-set']))).end(headers.cookie ?? '');
  });
  return (
    http: Client,
    where: string,
    set: string[] = [],
    { session = undefined as string | undefined, headers = {} } = {},
  ) => {
    const url = `http://${where.replace(/\/|$/, `:${site.port}/`)}`;
    return textOf(http.get(url, { session, headers: { 'x-set': JSON.stringify(set), ...headers } }));
  };
}

describe('cookies', () => {
  test.each([
    [2018, 2019, 'a=1'],
    [2099, 2098, ''],
  ])('expire by the server’s clock, in %i with an expiry in %i', async (now, expiry, expected) => {
    const dateIn = (year: number) => new Date(Date.UTC(year)).toUTCString();
    const site = await serve(({ headers }, response) => {
      response.writeHead(200, { date: dateIn(now), 'set-cookie': `a=1; Expires=${dateIn(expiry)}` });
      response.end(headers.cookie ?? '');
    });
    const http = client();
    await http.get(site.url);
    expect(await textOf(http.get(site.url))).toBe(expected);
  });

  test.each([
    ['shop.test', 'a=1', 'shop.test/x', 'a=1'],
    ['shop.test', 'a=1', 'www.shop.test', ''],
    ['www.shop.test', 'a=1; Domain=.SHOP.test', 'img.shop.test', 'a=1'],
    ['www.shop.test', 'a=1; Domain=img.shop.test', 'img.shop.test', ''],
    ['shop.test', 'a=1; Domain=other.test', 'other.test', ''],
    ['shop.test', 'a=1; Domain=\x80shop.test', 'shop.test', ''],
    ['shop.co.uk', 'a=1; Domain=co.uk', 'shop.co.uk', ''],
    ['me.github.io', 'a=1; Domain=github.io', 'me.github.io', ''],
    ['127.0.0.1', 'a=1; Domain=127.0.0.1', '127.0.0.1', 'a=1'],
    ['localhost', 'a=1; Domain=localhost', 'localhost', 'a=1'],
    ['my_host.shop.test', 'a=1; Domain=shop.test', 'shop.test', 'a=1'],
    ['shop.test/x/y', 'a=1', 'shop.test/x/z', 'a=1'],
    ['shop.test/x/y', 'a=1', 'shop.test/xy', ''],
    ['shop.test', 'a=1; Secure', 'shop.test', ''],
    ['127.0.0.1', '__Host-a=1; Secure; Path=/', '127.0.0.1', '__Host-a=1'],
    ['127.0.0.1', '__Host-a=1; Path=/', '127.0.0.1', ''],
    ['shop.test', 'a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT', 'shop.test', ''],
    ['shop.test', 'a=1; Expires=never; Max-Age=x', 'shop.test', 'a=1'],
    ['shop.test', 'a="b c,\xe9"', 'shop.test', 'a="b c,\xe9"'],
    ['shop.test', 'a=\t1\t2;\tPath=/', 'shop.test', 'a=1 2'],
    ['shop.test', 'nameless', 'shop.test', 'nameless'],
    ['shop.test', `a=${'1'.repeat(4096)}`, 'shop.test', ''],
  ])('from %s (%#)', async (from, cookie, to, expected) => {
    const visit = await cookieSite();
    const http = client();
    await visit(http, from, [cookie]);
    expect(await visit(http, to)).toBe(expected);
  });

  test('go longest path first, then oldest first, and expire although they are used', async () => {
    const visit = await cookieSite();
    const clock = movableClock();
    const http = client({ clock });
    await visit(http, 'shop.test', ['a=1', 'b=1; Max-Age=1000', 'c=1; Path=/x']);
    clock.advance(600_000);
    await visit(http, 'shop.test', ['a=2']);
    expect(await visit(http, 'shop.test/x')).toBe('c=1; a=2; b=1');
    clock.advance(600_000);
    expect(await visit(http, 'shop.test', ['a=; Max-Age=0'])).toBe('a=2');
    expect(await visit(http, 'shop.test')).toBe('');
  });

  test('give way to the request’s own', async () => {
    const visit = await cookieSite();
    const http = client();
    await visit(http, 'shop.test', ['a=1', 'b=1']);
    expect(await visit(http, 'shop.test', [], { headers: { cookie: 'b=mine' } })).toBe('b=mine; a=1');
    expect(await visit(http, 'shop.test', [], { headers: { cookie: '' } })).toBe('');
  });

  test('stay within their session and their crawl, and can be switched off', async () => {
    const visit = await cookieSite();
    const records = countedRecords();
    const http = client({ records });
    await visit(http, 'shop.test', ['a=1'], { session: 'one' });
    await http.flush();
    const seenBy = (other: Client, session?: string) => visit(other, 'shop.test', [], { session });
    expect(await seenBy(client({ records }), 'one')).toBe('a=1');
    expect([await seenBy(http), await seenBy(http, 'two')]).toEqual(['', '']);
    expect(await seenBy(client({ records, crawl: 'other' }), 'one')).toBe('');
    expect(await seenBy(client({ records, settings: { cookies: false } }), 'one')).toBe('');
  });

  test('from workers that store at once are all kept, and deletions spread', async () => {
    const visit = await cookieSite();
    const records = countedRecords();
    const workers = Array.from({ length: 5 }, () => client({ records }));
    for (const [index, worker] of workers.entries()) await visit(worker, 'shop.test', [`c${index}=1`]);
    await Promise.all(workers.map((worker) => worker.flush()));
    await visit(workers[0]!, 'shop.test', ['c3=; Max-Age=0']);
    await workers[0]!.flush();
    for (const worker of workers) {
      await worker.flush();
      worker.refresh();
      expect((await visit(worker, 'shop.test')).split('; ').sort()).toEqual(['c0=1', 'c1=1', 'c2=1', 'c4=1']);
    }
  });

  test('that were set later win, whoever stores last', async () => {
    const visit = await cookieSite();
    const [records, clock] = [countedRecords(), movableClock()];
    const [slow, quick] = [client({ records, clock }), client({ records, clock })];
    await visit(slow, 'shop.test', ['id=old']);
    clock.advance(1000);
    await visit(quick, 'shop.test', ['id=new']);
    await quick.flush();
    await slow.flush();
    expect(await visit(client({ records }), 'shop.test')).toBe('id=new');
  });

  test('outlast a refresh and a failed flush', async () => {
    const visit = await cookieSite();
    const records = countedRecords();
    let isDown = true;
    const http = client({
      records: { ...records, swap: (...args) => (isDown ? Promise.reject(new Error('down')) : records.swap(...args)) },
    });
    await visit(http, 'shop.test', ['a=1']);
    await expect(http.flush()).rejects.toThrow('down');
    http.refresh();
    expect(await visit(http, 'shop.test')).toBe('a=1');
    isDown = false;
    await http.flush();
    expect(await visit(client({ records }), 'shop.test')).toBe('a=1');
  });

  test('are bounded, and the newest stay', async () => {
    const visit = await cookieSite();
    const records = countedRecords();
    const http = client({ records });
    for (let round = 0; round < 100; round++) await visit(http, 'shop.test', [`c${round}=${'x'.repeat(4000)}`]);
    await http.flush();
    expect(records.dump().length).toBeLessThan(101_000);
    expect(await visit(http, 'shop.test')).toContain('c99=');
  });

  test('cost one read where there are none, and no write where they stay the same', async () => {
    const visit = await cookieSite();
    const records = countedRecords();
    const http = client({ records });
    await Promise.all(Array.from({ length: 20 }, (_, site) => visit(http, `site${site}.test`)));
    await http.flush();
    expect(records.calls).toEqual({ list: 1, get: 0, swap: 0 });
    for (let round = 0; round < 3; round++) await visit(http, 'shop.test', ['a=1']).then(http.flush);
    expect(records.calls.swap).toBe(1);
  });
});
