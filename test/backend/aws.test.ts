import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { openAwsBackend } from '../../src/backend/aws/index.ts';
import { openS3Object } from '../../src/backend/aws/object.ts';
import { openStack } from '../../src/backend/aws/stack.ts';
import { mockAws } from '../support/aws-mock.ts';
import { deployStack, emulator, useAwsEnvironment } from '../support/emulator.ts';
import { backendContract } from './contract.ts';
import { collect, fresh } from './contract/support.ts';

describe.skipIf(!emulator)('on a stack deployed to the emulator', () => {
  let stack: Awaited<ReturnType<typeof deployStack>>;
  beforeAll(async () => {
    useAwsEnvironment();
    stack = await deployStack({ eventSources: false });
  });
  beforeEach(() => useAwsEnvironment());
  afterAll(() => stack?.destroy());

  function open() {
    const backend = openAwsBackend(stack.resources);
    onTestFinished(() => backend.close());
    return backend;
  }

  it('keeps its blobs under the bucket’s prefix, and shows them without it', async () => {
    const [bucketPrefix, folder] = [`${fresh()}/`, `${fresh()}/`];
    const backend = openAwsBackend({ ...stack.resources, bucketPrefix });
    onTestFinished(() => backend.close());
    for (const name of ['a', 'b']) await backend.blobs.put(folder + name, Buffer.from(name));

    expect(await collect(backend.blobs.list(folder, `${folder}a`))).toEqual([`${folder}b`]);
    expect(await open().blobs.get(`${bucketPrefix}${folder}a`)).toEqual(Buffer.from('a'));
    expect(await backend.blobs.deleteSome(folder)).toBe(2);
    expect(await collect(open().blobs.list(bucketPrefix))).toEqual([]);
  });

  describe('when the reply to every first try is lost', () => {
    beforeEach(async () => {
      await mockAws(({ operation, nth, pass }) => pass(emulator!, /^(Put|PUT|Send)/.test(operation) && nth % 2 === 1));
    });

    it('knows which rows it created and ended', async () => {
      const { ledger } = open();
      const [crawl, row] = [fresh(), { shard: 0, id: 'a', state: 'pending' as const }];
      expect([await ledger.create(crawl, [row]), await ledger.create(crawl, [row])]).toEqual([[true], [false]]);
      const end = () => ledger.update(crawl, [{ ...row, state: 'done' }]);
      expect([await end(), await end()]).toEqual([[true], [false]]);
    });

    it('knows which swaps it won', async () => {
      const { records } = open();
      const folder = fresh();
      const first = await records.swap(folder, 'a', 1, undefined);
      const second = await records.swap(folder, 'a', 2, first);
      expect(await records.swap(folder, 'a', 3, first)).toBeUndefined();
      expect(await records.get(folder, 'a')).toEqual({ name: 'a', value: 2, version: second });
    });

    it('stores one blob and queues one message', async () => {
      const { blobs, queue } = open();
      await blobs.put('lost/a', Buffer.from('x'));
      expect(String(await blobs.get('lost/a'))).toBe('x');
      await queue.send([{ group: 'lost', id: fresh(), body: 'once' }]);
      const deliveries = await queue.receive({ waitMs: 30_000 });
      await queue.acknowledge(deliveries);
      expect(deliveries.map(({ body }) => body)).toEqual(['once']);
    });
  });

  it.each([0, 10, 9_000_000])('reads an object of %i bytes by its address', async (size) => {
    const [{ blobs }, key, bytes] = [open(), `seeds/${size}.txt`, randomBytes(size)];
    await blobs.put(key, bytes);
    expect(Buffer.concat(await collect(await openS3Object(blobs.locate(key)))).equals(bytes)).toBe(true);
  });

  it('names an object or a stack that does not exist', async () => {
    await expect(openS3Object(open().blobs.locate('absent'))).rejects.toThrow(/absent does not exist/);
    await expect(openStack('Absent')).rejects.toThrow(/^The stack Absent is not deployed.*emulator deploy/);
  });

  backendContract('AWS', async () => {
    useAwsEnvironment();
    return (await openStack(stack.name)).backend;
  });
});
