import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { beforeEach, expect, it } from 'vitest';
import type { Blobs } from '../../../src/backend/ports.ts';
import { collect, fresh, times } from './support.ts';

export function blobsContract(port: () => Blobs) {
  let blobs: Blobs;
  let root: string;
  beforeEach(() => {
    blobs = port();
    root = `${fresh()}/`;
  });

  it.each([0, 1, 3_000_000])('gives back %i bytes as they were', async (size) => {
    const bytes = randomBytes(size);
    await blobs.put(`${root}a/B_1-2.bin`, bytes, 'image/png');
    expect((await blobs.get(`${root}a/B_1-2.bin`))?.equals(bytes)).toBe(true);
  });

  it.each([0, 9_000_000])('streams %i bytes in and out, and leaves a blob that exists', async (size) => {
    const bytes = randomBytes(size);
    expect(await blobs.getStream(`${root}a`)).toBeUndefined();
    await blobs.putStream(`${root}a`, Readable.from([bytes.subarray(0, 10), bytes.subarray(10)]));
    await blobs.putStream(`${root}a`, Readable.from([Buffer.from('second')]));
    expect((await buffer((await blobs.getStream(`${root}a`))!)).equals(bytes)).toBe(true);
  });

  it('deletes one blob, any number of times', async () => {
    for (const key of ['a', 'b']) await blobs.put(root + key, Buffer.from('x'));
    for (const key of ['a', 'a', 'absent/c']) await blobs.delete(root + key);
    expect(await collect(blobs.list(root))).toEqual([`${root}b`]);
  });

  it('stores only the viewed part of a buffer', async () => {
    await blobs.put(`${root}a`, new Uint8Array([1, 2, 3, 4]).subarray(1, 3));
    expect(await blobs.get(`${root}a`)).toEqual(Buffer.from([2, 3]));
  });

  it('has nothing under a key that was not put', async () => {
    await blobs.put(`${root}a/b`, Buffer.from('x'));
    for (const key of ['absent', 'a', 'a/b/c']) expect(await blobs.get(root + key)).toBeUndefined();
    for (const prefix of ['absent/', 'a/b/']) expect(await collect(blobs.list(root + prefix))).toEqual([]);
  });

  it('leaves a blob that exists as it is', async () => {
    await blobs.put(`${root}a`, Buffer.from('first'));
    await blobs.put(`${root}a`, Buffer.from('second'));
    expect(String(await blobs.get(`${root}a`))).toBe('first');
  });

  it('shows a blob whole or not at all while puts race', async () => {
    const bytes = randomBytes(1_000_000);
    const puts = Promise.all(times(4, () => blobs.put(`${root}a`, bytes)));
    for (let i = 0; i < 10; i++) expect((await blobs.get(`${root}a`))?.equals(bytes)).not.toBe(false);
    await puts;
    expect(await collect(blobs.list(root))).toEqual([`${root}a`]);
  });

  it('lists whole keys in ascending order, at any depth', async () => {
    const keys = ['.a', '10', '9', 'Z', 'a-b', 'a.b', 'a/b/c', 'a/c', 'a0', 'ab/c', 'b.tmp'].map((key) => root + key);
    for (const key of keys.toReversed()) await blobs.put(key, Buffer.from(key));
    expect(await collect(blobs.list(root))).toEqual(keys);
    expect(await collect(blobs.list(root, `${root}a/b/c`))).toEqual(keys.slice(7));
    expect(await collect(blobs.list(`${root}a/`))).toEqual([`${root}a/b/c`, `${root}a/c`]);
  });

  it('lists more than a thousand keys', async () => {
    const keys = times(1020, (i) => root + String(i).padStart(4, '0'));
    for (let i = 0; i < keys.length; i += 20) {
      await Promise.all(keys.slice(i, i + 20).map((key) => blobs.put(key, Buffer.from('x'))));
    }
    expect(await collect(blobs.list(root))).toEqual(keys);
  });

  it('says where a key is', () => {
    expect(blobs.locate(`${root}a.jsonl`).replaceAll('\\', '/')).toContain(`${root}a.jsonl`);
  });

  it('reads a range, up to the blob’s end', async () => {
    await blobs.put(`${root}a`, Buffer.from('0123456789'));
    const range = async (start: number, length: number) =>
      (await blobs.getRange(`${root}a`, start, length))?.toString();
    expect([await range(0, 1), await range(3, 4), await range(8, 100), await range(10, 1)]).toEqual([
      '0',
      '3456',
      '89',
      '',
    ]);
    expect(await blobs.getRange(`${root}missing`, 0, 1)).toBeUndefined();
  });

  it('deletes all under a prefix, and nothing beside it', async () => {
    for (const key of ['a/1', 'a/deep/er/2', 'a-b/3', 'ab']) await blobs.put(root + key, Buffer.from('x'));
    expect([await blobs.deleteSome(`${root}a/`), await blobs.deleteSome(`${root}a/`)]).toEqual([2, 0]);
    expect(await collect(blobs.list(root))).toEqual([`${root}a-b/3`, `${root}ab`]);
  });
}
