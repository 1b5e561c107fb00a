import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openLocalBackend } from '../../src/backend/local/index.ts';
import { folderWith } from '../support/folder-with.ts';
import { collect, times } from './contract/support.ts';

function start(...args: string[]) {
  const child = fork(new URL('local-writer.mjs', import.meta.url), args, { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

async function expectWhole(folder: string, reported: string[]) {
  const backend = await openLocalBackend(folder);
  onTestFinished(() => backend.close());
  const ids = (await collect(backend.ledger.scan('c', 0))).flat().map(({ id }) => id);
  const batches = new Set(ids.map((id) => id.replace(/-\d+$/, '')));

  expect(reported.length).toBeGreaterThan(0);
  expect(reported.filter((batch) => !batches.has(batch))).toEqual([]);
  expect(ids).toHaveLength(batches.size * 20);
  expect(await backend.ledger.count('c', 0)).toEqual({ rows: ids.length, pending: ids.length });
  for await (const key of backend.blobs.list('parts/')) expect((await backend.blobs.get(key))?.length).toBe(200_000);
  expect(await backend.records.add('f', 'n', { writable: 1 })).toEqual({ writable: 1 });
}

it('lets several processes create the folder and race for its rows', async () => {
  const folder = join(folderWith(), 'new', 'state');
  const racers = times(5, () => start('race', folder));
  await Promise.all(racers.map((racer) => once(racer, 'message')));
  const results = racers.map((racer) => once(racer, 'message'));
  for (const racer of racers) racer.send('go');

  expect((await Promise.all(results)).reduce((sum, [won]) => sum + won, 0)).toBe(600);
  const backend = await openLocalBackend(folder);
  expect((await backend.records.get('f', 'n'))?.value).toEqual({ batches: 150 });
  await backend.close();
});

it('keeps every finished write, and no half of one, when processes are killed', async () => {
  const folder = folderWith();
  const reported: string[] = [];
  async function killRepeatedly(slot: number) {
    for (let round = 0; round < 4; round++) {
      const writer = start('write', folder, `p${slot}${round}`);
      let left = 1 + round * 3 + slot;
      writer.on('message', (batch: string) => {
        reported.push(batch);
        if (--left === 0) writer.kill('SIGKILL');
      });
      expect(await once(writer, 'exit')).toEqual([null, 'SIGKILL']);
    }
  }
  await Promise.all(times(3, killRepeatedly));
  await expectWhole(folder, reported);
});

it('survives threads that are terminated, or still busy at exit', async () => {
  const folder = folderWith();
  const reported: string[] = [];
  const parent = start('terminate', folder).on('message', (batch: string) => reported.push(batch));
  expect(await once(parent, 'exit')).toEqual([0, null]);
  await expectWhole(folder, reported);
});
