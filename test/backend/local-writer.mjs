// A process or thread for local-crashes.test.ts. It writes batches and reports each one that is stored.
import { once } from 'node:events';
import { isMainThread, parentPort } from 'node:worker_threads';
import { openLocalBackend } from '../../dist/src/backend/local/index.js';
import { SafeWorker } from '../../dist/src/backend/local/safe-worker.js';

const [job, folder, name] = process.argv.slice(2);
const report = (message) => (isMainThread ? process.send(message) : parentPort.postMessage(message));
const batchOf = (prefix) =>
  Array.from({ length: 20 }, (_, i) => ({ shard: 0, id: `${prefix}-${i}`, state: 'pending' }));
const startThread = (id) => new SafeWorker(new URL(import.meta.url), { argv: ['write', folder, id] });

const jobs = {
  async race() {
    report('ready');
    await once(process, 'message');
    const { ledger, records } = await openLocalBackend(folder);
    let won = 0;
    for (let batch = 0; batch < 30; batch++) {
      won += (await ledger.create('c', batchOf(batch))).filter(Boolean).length;
      await records.add('f', 'n', { batches: 1 });
    }
    report(won);
    process.disconnect();
  },

  async write() {
    const { ledger, blobs } = await openLocalBackend(folder);
    for (let batch = 0; ; batch++) {
      await ledger.create('c', batchOf(`${name}-${batch}`));
      if (batch % 10 === 0) await blobs.put(`parts/${name}-${batch}`, Buffer.alloc(200_000));
      report(`${name}-${batch}`);
    }
  },

  async terminate() {
    for (let round = 0; round < 12; round++) {
      const thread = startThread(`t${round}`).on('message', report);
      for (let batch = 0; batch < 2; batch++) await once(thread, 'message');
      await thread.terminate();
    }
    await Promise.all(['x', 'y', 'z'].map((id) => once(startThread(id), 'message')));
    process.exit(0);
  },
};
await jobs[job]();
