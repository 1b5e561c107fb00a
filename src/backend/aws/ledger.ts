import { batchesOf } from '../../util/collections.ts';
import { decode, encode } from '../format.ts';
import { scanByPages } from '../pages.ts';
import type { Ledger, LedgerPage, LedgerRow, PagePlace, RowKey } from '../ports.ts';
import { inParallel } from './call.ts';
import { newToken, type Query, type Table, type TableItem } from './table.ts';

/** What one partition takes in a second. */
const REMOVALS_AT_ONCE = 1000;
/** Few, so that other workers who have found the same links seldom get in between the read and the puts. */
const CREATIONS_AT_ONCE = 100;
const ROWS_REMEMBERED = 50;

/** Each write carries its call's token as `writer`, so a retry of a put that had landed passes its condition too. */
export function dynamoLedger(table: Table): Ledger {
  /** Of the latest rows that were to be created. */
  let existingShare = 1;

  function replace(expected: LedgerRow['state'][], crawl: string, rows: readonly LedgerRow[]): Promise<boolean[]> {
    const token = newToken();
    const states = Object.fromEntries(expected.map((state) => [`:${state}`, { S: state }]));
    const condition = {
      ConditionExpression: `#state IN (${Object.keys(states).join(', ')}) OR writer = :token`,
      ExpressionAttributeNames: { '#state': 'state' },
      ExpressionAttributeValues: { ...states, ':token': { S: token } },
    };
    return inParallel(rows, (row) => table.putIf(toItem(crawl, row, token), condition));
  }

  async function createSome(crawl: string, rows: readonly LedgerRow[]): Promise<boolean[]> {
    // A refused put costs ten times as much as this read. A stale miss only wastes one put.
    const keys = rows.map((row) => keyOf(crawl, row));
    const isWorthReading = existingShare > 0.1;
    const known = isWorthReading
      ? await table.getMany(keys, { ConsistentRead: false, ProjectionExpression: 'pk, sk' })
      : [];
    const token = newToken();
    const condition = {
      ConditionExpression: 'attribute_not_exists(pk) OR writer = :token',
      ExpressionAttributeValues: { ':token': { S: token } },
    };
    const created = await inParallel(
      rows.entries(),
      async ([index, row]) => !known[index] && table.putIf(toItem(crawl, row, token), condition),
    );
    for (const isNew of created) existingShare += (Number(!isNew) - existingShare) / ROWS_REMEMBERED;
    return created;
  }

  async function page<Row>(crawl: string, shard: number, place?: PagePlace): Promise<LedgerPage<Row>> {
    const { Items = [], LastEvaluatedKey } = await table.queryPage(shardQuery(crawl, shard, place));
    return { rows: Items.map(toRow<Row>), next: LastEvaluatedKey?.sk?.S };
  }

  return {
    async create(crawl, rows) {
      const created: boolean[] = [];
      for (const batch of batchesOf(rows, CREATIONS_AT_ONCE)) created.push(...(await createSome(crawl, batch)));
      return created;
    },

    update: (crawl, rows) => replace(['pending'], crawl, rows),
    revive: (crawl, rows) => replace(['failed', 'skipped'], crawl, rows),

    async read<Row extends LedgerRow>(crawl: string, keys: readonly RowKey[]) {
      const items = await table.getMany(
        keys.map((key) => keyOf(crawl, key)),
        { ConsistentRead: true },
      );
      return items.map((item) => item && toRow<Row>(item));
    },

    page,
    scan: scanByPages(page),

    async count(crawl, shard, after) {
      const query = { ...shardQuery(crawl, shard, { state: 'pending', after }), Select: 'COUNT' as const };
      const { ScannedCount = 0, Count = 0, LastEvaluatedKey } = await table.queryPage(query);
      return { rows: ScannedCount, pending: Count, next: LastEvaluatedKey?.sk?.S };
    },

    async removeSome(crawl, shard) {
      const query = { ...shardQuery(crawl, shard), ProjectionExpression: 'pk, sk', Limit: REMOVALS_AT_ONCE };
      for await (const { Items: keys = [] } of table.query(query)) {
        await table.writeMany(keys.map((Key) => ({ DeleteRequest: { Key } })));
        if (keys.length > 0) return keys.length;
      }
      return 0;
    },
  };
}

function partitionOf(crawl: string, shard: number): TableItem[string] {
  return { S: `ledger#${crawl}#${shard}` };
}

function keyOf(crawl: string, { shard, id }: RowKey): TableItem {
  return { pk: partitionOf(crawl, shard), sk: { S: id } };
}

function toItem(crawl: string, row: LedgerRow, token: string): TableItem {
  return { ...keyOf(crawl, row), state: { S: row.state }, writer: { S: token }, json: { S: encode(row) } };
}

function toRow<Row>(item: TableItem): Row {
  return decode<Row>(item.json?.S ?? '', 'A ledger row');
}

function shardQuery(crawl: string, shard: number, { state, after }: PagePlace = {}): Query {
  const values = { ':pk': partitionOf(crawl, shard) };
  const ExclusiveStartKey = after === undefined ? undefined : keyOf(crawl, { shard, id: after });
  const query = { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: values, ExclusiveStartKey };
  if (!state) return query;
  return {
    ...query,
    FilterExpression: '#state = :state',
    ExpressionAttributeNames: { '#state': 'state' },
    ExpressionAttributeValues: { ...values, ':state': { S: state } },
  };
}
