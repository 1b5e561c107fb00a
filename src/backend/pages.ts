import type { Ledger, LedgerRow } from './ports.ts';

/** A ledger's `scan`, made of its `page`. */
export function scanByPages(page: Ledger['page']): Ledger['scan'] {
  return async function* <Row extends LedgerRow>(crawl: string, shard: number, state?: LedgerRow['state']) {
    let after: string | undefined;
    do {
      const { rows, next } = await page<Row>(crawl, shard, { state, after });
      yield rows;
      after = next;
    } while (after !== undefined);
  };
}
