import { describe, expect, test } from 'vitest';
import type { StoredItem } from '../../../src/engine/parts/parts.ts';
import { project, until } from '../../support/program.ts';
import { serveShop, shopSpider } from '../../support/shop.ts';
import { turnstile } from '../../support/site.ts';
import { faultOf, item, NOON, numbered, openUrl, range, type Bench } from './support.ts';

const SERIALS = { postgres: 'int GENERATED ALWAYS AS IDENTITY PRIMARY KEY', sqlite: 'integer PRIMARY KEY' };

/** `SERIAL` in the columns stands for this database's numbered primary key. */
export async function ownTable(bench: Bench, columns: string, query = '') {
  const table = bench.table(query);
  const serial = SERIALS[bench.name as keyof typeof SERIALS] ?? 'int AUTO_INCREMENT PRIMARY KEY';
  const run = (statement: string) => bench.database.native(statement.replaceAll('#', table.name));
  await run(`CREATE TABLE # (${columns.replace('SERIAL', serial)})`);
  const read = async (what: string): Promise<unknown[][]> =>
    (await run(`SELECT ${what} FROM # ORDER BY 1`)).map((row: object) => Object.values(row));
  return { ...table, run, read, numbers: async () => (await read('n')).flat() };
}

const incomplete = (stored: StoredItem): StoredItem => ({ ...stored, incomplete: { reason: '404', lastComplete: [] } });
const reasons = (rejected: { reason: string }[]) => rejected.map(({ reason }) => reason);
const saying = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

export function existingTableSuite(bench: Bench) {
  const pick = (postgres: string, mysql: string, sqlite: string) =>
    bench.name === 'postgres' ? postgres : bench.name === 'sqlite' ? sqlite : mysql;
  const asText = (column: string) => `CAST(${column} AS ${pick('text', 'char', 'text')}) AS ${column}`;

  describe('a table of your own', () => {
    test('gets fields by name or by the URL, exactly, and keeps its defaults', async () => {
      const table = await ownTable(
        bench,
        `id SERIAL, page_title varchar(60) NOT NULL, big bigint, price decimal(8,2), in_stock boolean, maker_name text,
         published ${pick('timestamp', 'datetime', 'datetime')}, tags json, city text, source text,
         state varchar(9) NOT NULL DEFAULT 'new', twice decimal(9,2) GENERATED ALWAYS AS (price * 2) STORED`,
        'columns=city:maker.sites.0,source:@url',
      );
      const pageTitle = "'); DROP TABLE x; -- \\ $1 ? # 😀";
      const fields = { pageTitle, PRICE: '19.50', inStock: true, state: null, twice: 1, tags: ['a'], colour: 'red' };
      const more = { maker: { name: 'Ann', sites: ['Oslo'], age: 3 }, published: '2026-03-01T01:30:00+02:00' };
      const sink = await table.open();
      const json = JSON.stringify({ ...fields, ...more }).replace('{', '{"big":9007199254740993,');
      expect(await sink.write([item(1, json)])).toEqual([]);
      const texts = ['big', 'published', 'tags'].map(asText).join();
      const [row] = await table.read(`page_title, ${texts}, maker_name, city, source, state, price, twice, in_stock`);
      expect([...row!.slice(0, -3), ...row!.slice(-3).map(Number)]).toEqual([
        ...[pageTitle, '9007199254740993', bench.name === 'sqlite' ? more.published : '2026-02-28 23:30:00', '["a"]'],
        ...['Ann', 'Oslo', 'https://shop.test/1', 'new', 19.5, 39, 1],
      ]);
      expect([...sink.unstored]).toEqual(expect.arrayContaining(['twice', 'colour', 'maker.age']));
    });

    test('takes a time, a sum and a measure as finely as its columns hold them', async () => {
      const table = await ownTable(bench, 'n int, day date, price decimal(8,2), latitude float4');
      const days = ['2026-03-04T23:30:00.5-05:00', '2026-03', '2026'];
      const items = days.map((day, n) => item(n, { n, day, price: 19.99 * 3, latitude: 51.5073509 }));
      expect(await table.deliver(items)).toEqual([]);
      expect(await table.read(`n, ${asText('day')}, ${asText('price')}`)).toEqual(
        ['2026-03-04', '2026-03-01', '2026-01-01'].map((day, n) => [n, day, '59.97']),
      );
    });

    test('with no key has a new column filled, and no row doubled that was edited or spared', async () => {
      const table = await ownTable(bench, `n int, title ${pick('text', 'mediumtext', 'text')}, tags json`);
      const titleOf = (n: number) => (n === 1 ? 'é😀'.repeat(40_000) : `Chair ${n}`);
      const values = [...range(60), 2].map((n) => ({ n, title: titleOf(n), tags: [n], m: n + 1 }));
      const items = values.map((value, index) => item(index, value));
      const expected = values
        .map(({ n, title, m }) => [n, title, m, `[${n}]`])
        .sort(([a], [b]) => Number(a) - Number(b));
      await table.deliver(items);
      await table.run('ALTER TABLE # ADD m int');
      await table.deliver(items, { isExport: true });
      expect(await table.read(`n, title, m, ${asText('tags')}`)).toEqual(expected);
      await table.run('DELETE FROM # WHERE n <> 7');
      await table.deliver(items, { isExport: true });
      expect(await table.read(`n, title, m, ${asText('tags')}`)).toEqual(expected);
      await table.run("UPDATE # SET title = 'edited'");
      await table.deliver(items, { isExport: true });
      expect(await table.numbers()).toHaveLength(items.length);
    });

    test('with a trigger has its old rows replaced, and an item that the trigger refuses rejected', async () => {
      const table = await ownTable(bench, 'id SERIAL, n int, title text', 'keep=latest');
      await table.run(
        pick(
          `CREATE FUNCTION #_tidy() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN IF NEW.n = 7 THEN RAISE ''No sevens''; END IF; NEW.title = trim(NEW.title); RETURN NEW; END';
           CREATE TRIGGER tidy BEFORE INSERT ON # FOR EACH ROW EXECUTE FUNCTION #_tidy()`,
          `CREATE TRIGGER #_tidy BEFORE INSERT ON # FOR EACH ROW BEGIN SET NEW.title = trim(NEW.title);
             IF NEW.n = 7 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'No sevens'; END IF; END`,
          `CREATE TRIGGER #_tidy AFTER INSERT ON # BEGIN SELECT RAISE(ABORT, 'No sevens') WHERE NEW.n = 7;
             UPDATE # SET title = trim(title) WHERE id = NEW.id; END`,
        ),
      );
      const posts = (...numbers: number[]) => numbers.map((n) => item(n, { n, title: ' Post ' }));
      expect(reasons(await table.deliver(posts(1, 7, 2)))).toEqual(saying(/No sevens/));
      await table.deliver(posts(2, 3), { crawl: 2 });
      expect(await table.numbers()).toEqual([2, 3]);
    });

    test('rejects each row that does not fit, alone, and takes it once the table is mended', async () => {
      const makers = await ownTable(bench, 'n int PRIMARY KEY');
      const table = await ownTable(
        bench,
        `n int NOT NULL, code varchar(3), price decimal(5,2), day date, maker int,
         CONSTRAINT small CHECK (n < 50), FOREIGN KEY (maker) REFERENCES ${makers.name} (n)`,
      );
      const unfit: [object, RegExp][] = [
        [{ n: null }, /"n" needs a value/],
        [{ n: 1.5 }, /"n".*not a whole number/],
        [{ n: '12 kg' }, /"n".*not a number/],
        [{ n: 1e19 }, /"n".*not between/],
        [{ n: 1, code: 'abc ' }, /"code".*4 characters/],
        [{ n: 1, code: '\uD83D' }, /"code".*surrogate/],
        [{ n: 1, price: 1.005 }, /"price".*rounded/],
        [{ n: 1, price: 1000 }, /"price".*too large/],
        [{ n: 1, day: '2026-02-30' }, /"day".*not a date/],
        [{ n: 1, day: 2026 }, /"day".*not a date/],
        [{ other: 1 }, /None of its fields \(other\)/],
        [{ n: 50 }, /small/],
        [{ n: 3, maker: 7 }, /foreign key/i],
      ];
      const fit = [item('a', { n: 1, code: '😀😀😀', price: 999.99, day: '2026-02-03' }), item('b', { n: '2' })];
      const items = [fit[0]!, ...unfit.map(([value], index) => item(index, value)), fit[1]!];
      expect(reasons(await table.deliver(items))).toEqual(saying(...unfit.map(([, reason]) => reason)));
      expect(await table.numbers()).toEqual([1, 2]);
      await makers.run('INSERT INTO # VALUES (7)');
      await table.deliver(items);
      expect(await table.numbers()).toEqual([1, 2, 3]);
    });

    test.each(['n int', 'id SERIAL, n int'])(
      '(%s) gets each item once, and takes back only its own',
      async (columns) => {
        const table = await ownTable(bench, columns);
        await table.run('INSERT INTO # (n) VALUES (9)');
        const items = [...numbered(1, 2), item('twin', { n: 2 }), incomplete(item(9, { n: 9 }))];
        await Promise.all([table.deliver(items), table.deliver(items.toReversed())]);
        expect(await table.numbers()).toEqual([1, 2, 2, 9, 9]);
        const sink = await table.open();
        for (const _ of range(2)) await sink.remove(items.slice(-1));
        await table.deliver(numbered(1), { crawl: 2 });
        expect(await table.numbers()).toEqual([1, 1, 2, 2, 9]);

        await table.run('ALTER TABLE # ADD m int');
        await table.deliver([item(1, { n: 1, m: 5 })]);
        expect((await table.read('m')).flat().filter(Boolean)).toEqual([5]);
        expect(await table.numbers()).toHaveLength(5);
        await table.run('DELETE FROM #');
        expect((await table.open()).hadRows).toBe(false);
        await table.deliver(items);
        expect(await table.numbers()).toEqual([1, 2, 2, 9]);
      },
    );

    test.each(['', 'id SERIAL,'])('(%s) with no unique key has a row for each key and crawl', async (serial) => {
      const table = await ownTable(bench, `${serial} sku text, n int`, 'key=sku');
      const at = (n: number) => [item(n, { sku: 'a', n }, NOON + n)];
      for (const n of [2, 3, 1, 3]) await table.deliver(at(n));
      await table.deliver(at(4), { crawl: 2 });
      expect(await table.numbers()).toEqual([3, 4]);
    });

    test('has its rows updated by a later crawl, and rows of yours only if the URL names the key', async () => {
      const table = await ownTable(bench, 'id SERIAL, sku varchar(9) UNIQUE, ean int UNIQUE, n int, note text');
      await table.run("INSERT INTO # (sku, ean, n, note) VALUES ('mine', 1, 0, 'kept')");
      const offers = (n: number, ...skus: string[]) => skus.map((sku, at) => item(at, { sku, n }, NOON + n));
      expect(reasons(await table.deliver(offers(1, 'a', 'mine', 'a')))).toEqual(saying(/key=/, /"sku" is "a".*key=/));
      const ids = await table.read('id');
      await table.deliver(offers(2, 'a'), { crawl: 2 });
      await table.deliver(offers(1, 'a'));
      expect(await table.read('sku, n')).toEqual([
        ['a', 2],
        ['mine', 0],
      ]);

      const clash = item(9, { sku: 'a', ean: 1, n: 9 }, NOON + 9);
      expect(await table.deliver([...offers(3, 'mine'), clash], { crawl: 3 }, 'key=sku')).toHaveLength(1);
      expect(await table.read('sku, n, note')).toEqual([
        ['a', 2, null],
        ['mine', 3, 'kept'],
      ]);
      expect(await table.read('id')).toEqual(ids);
      await table.run("DELETE FROM # WHERE sku = 'a'");
      await table.deliver(offers(2, 'a'), { crawl: 2 });
      expect(await table.numbers()).toEqual([2, 3]);
    });

    test.each(['n int PRIMARY KEY', 'id SERIAL, n int'])(
      '(%s) with keep=latest loses only old rows',
      async (columns) => {
        const table = await ownTable(bench, `${columns}, CHECK (n <> 7)`, 'keep=latest');
        await table.run('INSERT INTO # (n) VALUES (0)');
        await table.deliver(numbered(1, 2));
        await table.deliver(numbered(9), { spider: 'other' });
        const sink = await table.open({ crawl: 3 });
        for (const _ of range(2)) expect(await sink.write(numbered(2, 3, 7))).toMatchObject([{ id: 'page7-0' }]);
        expect(await table.numbers()).toEqual([0, 1, 2, 9]);
        for (const _ of range(2)) await sink.commit();
        expect(await table.numbers()).toEqual([0, 2, 3, 9]);
        expect((await faultOf(table.deliver(numbered(4), { crawl: 2 }))).superseded).toBe(true);
        await table.deliver(numbered(1, 2), {}, 'force=true');
        expect(await table.numbers()).toEqual([0, 1, 2, 9]);
        expect((await faultOf(bench.table('', table.name).open())).message).toContain('keep=latest');
      },
    );

    test('with no key tells a row from those like it, and is filled again once its rows are deleted', async () => {
      const columns =
        "n int NOT NULL, m int NOT NULL, price float4, tags json, more text, state varchar(5) DEFAULT 'new'";
      const table = await ownTable(bench, columns);
      const listed = { n: 1, m: 1, price: 0.1, tags: { b: 1, a: [] } };
      const others = [{ price: 0.2 }, { tags: [] }, { more: 'x' }, { state: 'old' }];
      await table.deliver(others.map((other, index) => item(index, { ...listed, ...other })));
      const before = await table.run('SELECT * FROM #');
      const sink = await table.open({ crawl: 2 });
      await sink.write([incomplete(item(1, listed))]);
      await sink.remove([incomplete(item(1, listed))]);
      expect(await table.run('SELECT * FROM #')).toEqual(before);

      for (const deleted of [5, 6, 5]) {
        await table.run(`DELETE FROM # WHERE n = ${deleted}`);
        await table.deliver([item(1, { n: 5, m: 5 })], { crawl: 3, isExport: true });
        expect(await table.numbers()).toEqual([1, 1, 1, 1, 5]);
      }
    });

    test('has only the columns of an item updated, and those of the item before it cleared', async () => {
      const columns = "n int PRIMARY KEY, name varchar(9) NOT NULL, sale int, state varchar(5) DEFAULT 'new', day date";
      const table = await ownTable(bench, columns, 'key=n&columns=day:seen');
      await table.run("INSERT INTO # (n, name) VALUES (1, 'mine')");
      const offers = (more: object, at: number) =>
        [{ n: 1 }, { n: 2, name: 'b' }, { n: 3 }].map((one) => item(one.n, { ...one, ...more }, at));
      const first = offers({ sale: 5, state: 'sale', seen: '2026-03-01T00:30+02:00' }, NOON);
      expect(reasons(await table.deliver(first))).toEqual(saying(/"name" needs a value/));
      expect(await table.read(`n, sale, ${asText('day')}`)).toEqual([1, 2].map((n) => [n, 5, '2026-03-01']));
      await table.deliver(offers({}, NOON + 1), { crawl: 2 });
      expect(await table.read('n, name, sale, state')).toEqual([
        [1, 'mine', null, 'new'],
        [2, 'b', null, 'new'],
      ]);
      expect((await table.open()).hadRows).toBe(true);
    });

    test('gets each item once across a kill, and is told what did not go in', { timeout: 400_000 }, async () => {
      const gate = turnstile(2);
      const shop = await serveShop(6, async (n) => (await gate.pass(), [{ n }, { n, colour: 'red' }, { n: 'many' }]));
      const table = await ownTable(bench, 'n int');
      const { start, succeed } = project({ 'shop.ts': shopSpider() });
      const command = ['crawl', 'shop.ts', shop.url, '-o', `${bench.database.url}?table=${table.name}`];
      const crawl = start(command);
      await until(async () => (await table.numbers()).length === 4, 200);
      gate.open();
      crawl.kill('SIGKILL');
      await crawl.ended;
      const { stderr } = await succeed(...command);
      expect(await table.numbers()).toEqual(range(6).flatMap((n) => [n, n]));
      expect(stderr).toMatch(/Delivered 12 items[^]*: 6 items[^]*column "n" is int[^]*No column .* takes "colour"/i);
    });

    test('is refused at once if it cannot be filled', async () => {
      const table = await ownTable(bench, 'title text');
      await table.run('CREATE VIEW #_view AS SELECT * FROM #');
      const faults = [
        () => table.open({}, 'columns=titel:name'),
        () => table.open({}, 'keep=latest'),
        () => bench.table('', `${table.name}_view`).open(),
        () => bench.table('columns=title:name').open(),
      ];
      const messages: string[] = [];
      for (const open of faults) messages.push((await faultOf(open())).message);
      expect(messages).toEqual(saying(/no column "titel".*title/, /unique key/, /a view/, /none of this name/));
    });

    if (bench.name === 'sqlite') {
      test('is held to its types, and loses no row to its own ON CONFLICT', async () => {
        const table = await ownTable(bench, 'n int UNIQUE ON CONFLICT REPLACE, loose, "a ""b" string, real real');
        await table.run("INSERT INTO # (n, loose) VALUES (1, 'mine')");
        const values = [
          { n: 1 },
          { n: 2, loose: 5 },
          { n: 3, loose: '5' },
          { 'a "b': '007' },
          '{"real":9007199254740993}',
        ];
        const rejected = await table.deliver(values.map((value, index) => item(index, value)));
        expect(reasons(rejected)).toEqual(saying(/UNIQUE/, /into a number/, /rounded/));
        expect(await table.read('n, loose')).toEqual([
          [1, 'mine'],
          [2, 5],
          [3, '5'],
        ]);
      });
      return;
    }

    if (bench.name === 'mysql')
      test('with keep=latest takes more than fits in one statement', async () => {
        const table = await ownTable(bench, 'n int PRIMARY KEY, body mediumtext', 'keep=latest');
        await table.deliver(range(18).map((n) => item(n, { n, body: 'x'.repeat(990_000) })));
        expect(await table.numbers()).toEqual(range(18));
      });

    test("takes the server's own types, in another schema and under any name", async () => {
      const { native } = bench.database;
      const quoted = (text: string) => (bench.name === 'postgres' ? text.replaceAll('`', '"') : text);
      const own = pick(
        'size other.size, tags text[], seen timestamptz(0), code uuid',
        "size enum('S','M'), tags json, seen timestamp NULL, code bit(1)",
        '',
      );
      await native('CREATE SCHEMA other');
      if (bench.name === 'postgres') await native("CREATE TYPE other.size AS ENUM ('S', 'M')");
      await native(quoted(`CREATE TABLE other.\`My ?#$1\` (\`Order\` float4, ${own})`));
      const tags = ['a,"b"\\', null, 'NULL'];
      const values = [
        {
          order: 0.1,
          size: 'M',
          tags,
          seen: '2026-03-01T01:30:00.9-0130',
          code: bench.name === 'postgres' ? null : true,
        },
        ...[{ size: '1' }, { order: 16_777_217 }, { seen: 'noon' }, { code: 'x' }],
      ];
      const rejected = await bench.table('', 'other.My ?#$1').deliver(values.map((value, index) => item(index, value)));
      expect(reasons(rejected)).toEqual(
        saying(/"size".*one of S, M/, /"Order".*rounded/, /"seen".*ISO 8601/, /"code"/),
      );
      const epoch = pick('extract(epoch FROM seen)', 'unix_timestamp(seen)', '');
      const [row] = await native(quoted(`SELECT size, tags, ${epoch} AS seen FROM other.\`My ?#$1\``));
      expect([row.size, typeof row.tags === 'string' ? JSON.parse(row.tags) : row.tags, row.seen * 1000]).toEqual([
        'M',
        tags,
        Date.UTC(2026, 2, 1, 3),
      ]);
    });

    test('tells a user who may create no table what to ask for, and then works', async () => {
      const table = await ownTable(bench, 'n int');
      const url = `${bench.database.url.replace('writer', 'clerk')}?table=${table.name}`;
      const [clerk, password] = [pick('clerk', "clerk@'127.0.0.1'", ''), decodeURIComponent(new URL(url).password)];
      await bench.database.native(`CREATE USER ${clerk} ${pick('PASSWORD', 'IDENTIFIED BY', '')} '${password}'`);
      await table.run(`GRANT SELECT ON # TO ${clerk}`);
      expect((await faultOf(openUrl(url))).message).toContain('permission was refused');
      await table.run(`GRANT INSERT ON # TO ${clerk}`);
      await table.run(/CREATE TABLE .*/.exec((await faultOf(openUrl(url))).message)![0]);
      await table.run(`GRANT SELECT, INSERT, UPDATE, DELETE ON #__rows TO ${clerk}`);
      await (await openUrl(url)).write(numbered(1));
      expect(await table.numbers()).toEqual([1]);
    });
  });
}
