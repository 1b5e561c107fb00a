import { afterAll, beforeAll, describe } from 'vitest';
import type { Backend } from '../../src/backend/ports.ts';
import { blobsContract } from './contract/blobs.ts';
import { ledgerContract } from './contract/ledger.ts';
import { queueContract } from './contract/queue.ts';
import { recordsContract } from './contract/records.ts';

/** Every promise of ports.ts. `open` is called once, and nothing else may receive from its queue meanwhile. */
export function backendContract(name: string, open: () => Promise<Backend>): void {
  describe(`the ${name} backend`, () => {
    let backend: Backend;
    beforeAll(async () => {
      backend = await open();
    });
    afterAll(() => backend?.close());

    describe('ledger', () => ledgerContract(() => backend.ledger));
    describe('queue', () => queueContract(() => backend.queue));
    describe('blobs', () => blobsContract(() => backend.blobs));
    describe('records', () => recordsContract(() => backend.records));
  });
}
