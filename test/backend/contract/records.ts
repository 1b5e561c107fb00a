import { beforeEach, expect, it } from 'vitest';
import type { Records } from '../../../src/backend/ports.ts';
import { AWKWARD_JSON, AWKWARD_TEXT, fresh, times } from './support.ts';

export function recordsContract(port: () => Records) {
  let records: Records;
  let folder: string;
  beforeEach(() => {
    records = port();
    folder = fresh();
  });
  const putNames = (names: string[], value: unknown = 1) =>
    records.put(
      folder,
      names.map((name) => ({ name, value })),
    );
  const listNames = async (options?: { prefix?: string; limit?: number; after?: string }) =>
    (await records.list(folder, options)).map(({ name }) => name);

  it('swaps only from the expected version', async () => {
    expect(await records.get(folder, 'a')).toBeUndefined();
    const first = await records.swap(folder, 'a', 1, undefined);
    expect(await records.get(folder, 'a')).toEqual({ name: 'a', value: 1, version: first });
    expect(await records.swap(folder, 'a', 1, undefined)).toBeUndefined();

    const second = await records.swap(folder, 'a', 2, first);
    expect(await records.swap(folder, 'a', 3, first)).toBeUndefined();
    expect(await records.swap(folder, 'absent', 3, second)).toBeUndefined();
    expect(await records.list(folder)).toEqual([{ name: 'a', value: 2, version: second }]);
  });

  it('never repeats a version, even for the same value or after a delete', async () => {
    const version = async () => (await records.get(folder, 'a'))!.version;
    const versions = [await records.swap(folder, 'a', 1, undefined)];
    versions.push(await records.swap(folder, 'a', 1, versions[0]));
    for (let i = 0; i < 2; i++) versions.push(await putNames(['a']).then(version));
    await records.delete(folder, ['a']);
    versions.push(await records.swap(folder, 'a', 1, undefined));
    await records.delete(folder, ['a']);
    for (let i = 0; i < 2; i++) versions.push(await records.add(folder, 'a', { n: 1 }).then(version));
    expect(new Set(versions.filter(Boolean)).size).toBe(7);
  });

  it('lets one of several racing swaps win', async () => {
    let expected: string | undefined;
    for (let round = 0; round < 2; round++) {
      const results = await Promise.all(times(8, (racer) => records.swap(folder, 'a', racer, expected)));
      expect(results.filter(Boolean)).toHaveLength(1);
      expected = results.find(Boolean);
      expect(await records.get(folder, 'a')).toMatchObject({ value: results.indexOf(expected), version: expected });
    }
  });

  it('keeps any JSON, up to 350 kB', async () => {
    const values = [AWKWARD_JSON, null, false, 0, '', [], 'é'.repeat(174_000)];
    await records.put(
      folder,
      values.map((value, i) => ({ name: `v${i}`, value })),
    );
    expect((await records.list(folder)).map(({ value }) => value)).toEqual(values);
    expect(await records.get(folder, 'v1')).toMatchObject({ value: null });
  });

  it('takes any text as a name', async () => {
    const names = [AWKWARD_TEXT, 'é'.repeat(500), ' ', 'a', 'A', 'a\0b', '__proto__', '../#', '1', '01'];
    await records.put(
      folder,
      names.map((name, value) => ({ name, value })),
    );
    for (const [value, name] of names.entries()) expect(await records.get(folder, name)).toMatchObject({ name, value });
    expect(new Set(await listNames())).toEqual(new Set(names));
    await records.delete(folder, names);
    expect(await listNames()).toEqual([]);
  });

  it('lists in the order of UTF-8 bytes, not of UTF-16 or a language', async () => {
    const names = ['10', '9', 'Z', 'a', 'a b', 'a/b', 'ab', 'é', '\ufffe', '\uffff', '🕷'];
    await putNames(names.toReversed());
    expect(await listNames()).toEqual(names);
  });

  it('lists by a literal prefix, up to a limit', async () => {
    const under = ['a_', 'a_1', 'a_\uffff', 'a_\u{10ffff}z'];
    await putNames(['a', 'A_1', 'a`', 'ab', 'b%', ...under]);
    expect(await listNames({ prefix: 'a_' })).toEqual(under);
    expect(await listNames({ prefix: 'a_', limit: 2 })).toEqual(under.slice(0, 2));
    expect(await listNames({ prefix: '%' })).toEqual([]);
    expect(await listNames({ prefix: '', limit: 100 })).toHaveLength(9);
  });

  it('keeps folders apart', async () => {
    await putNames(['b/c']);
    await records.put(`${folder}/b`, [{ name: 'c', value: 2 }]);
    expect(await records.list(folder)).toMatchObject([{ name: 'b/c', value: 1 }]);
    await records.delete(folder, ['b/c', 'c']);
    expect(await records.list(`${folder}/b`)).toMatchObject([{ name: 'c', value: 2 }]);
  });

  it('puts, lists and deletes large batches', async () => {
    const names = times(130, (i) => String(i).padStart(3, '0'));
    await putNames(names, 'x'.repeat(10_000));
    expect(await listNames()).toEqual(names);
    expect(await listNames({ limit: 120 })).toEqual(names.slice(0, 120));
    await records.delete(folder, [...names.slice(1), 'absent']);
    await putNames(['000'], 'new');
    expect(await records.list(folder)).toMatchObject([{ name: '000', value: 'new' }]);
  });

  it('takes empty lists', async () => {
    await records.put(folder, []);
    await records.delete(folder, []);
    expect(await records.list(folder)).toEqual([]);
    expect(await records.add(folder, 'c', {})).toEqual({});
  });

  it('adds to counters and returns all totals', async () => {
    expect(await records.add(folder, 'c', { pages: 2, bytes: 2 ** 40 })).toEqual({ pages: 2, bytes: 2 ** 40 });
    const totals = { pages: -1, bytes: 2 ** 40, seconds: 0.5, none: 0 };
    expect(await records.add(folder, 'c', { pages: -3, seconds: 0.5, none: 0 })).toEqual(totals);
    expect(await records.add(folder, 'c', {})).toEqual(totals);
    expect((await records.get(folder, 'c'))?.value).toEqual(totals);
    expect((await records.list(folder)).map(({ value }) => value)).toEqual([totals]);
  });

  it('takes many counters, under any names', async () => {
    const names = ['constructor', '__proto__', 'version', 'value', 'a.b c/é', ...times(400, (i) => `status/${i}`)];
    const each = (amount: number) => Object.fromEntries(names.map((name) => [name, amount]));
    await records.add(folder, 'c', each(1));
    expect(new Map(Object.entries(await records.add(folder, 'c', each(2))))).toEqual(new Map(Object.entries(each(3))));
  });

  it('loses no racing addition', async () => {
    const totals = await Promise.all(times(12, () => records.add(folder, 'c', { n: 1 })));
    expect(new Set(totals.map(({ n }) => n))).toEqual(new Set(times(12, (i) => i + 1)));
  });

  it('deletes on condition only the version that was read', async () => {
    const first = (await records.swap(folder, 'a', 1, undefined))!;
    await putNames(['a']);
    await records.deleteIf(folder, 'a', first);
    const { version } = (await records.get(folder, 'a'))!;
    await records.deleteIf(folder, 'a', version);
    await records.deleteIf(folder, 'a', version);
    expect(await listNames()).toEqual([]);
  });

  it('lists the names after one, which need not exist', async () => {
    await putNames(['a', 'b', 'ba', 'd']);
    expect(await listNames({ after: 'b' })).toEqual(['ba', 'd']);
    expect(await listNames({ after: 'aa', limit: 2 })).toEqual(['b', 'ba']);
  });
}
