import type { AttributeValue, ConsumedCapacity, WriteRequest } from '@aws-sdk/client-dynamodb';
import type { Unit, Units } from '../prices.ts';

type Item = Record<string, AttributeValue>;

/** The key says which crawl a call was for. */
export type Bill = [units: Units, key?: string];

/** Those fields of the calls and their replies that decide the bill. A refused call has an empty reply. */
interface TableCall {
  Key?: Item;
  Item?: Item;
  ExpressionAttributeValues?: Item;
  RequestItems?: Record<string, WriteRequest[] | { Keys: Item[]; ConsistentRead?: boolean }>;
}

interface TableReply {
  Item?: Item;
  Attributes?: Item;
  Items?: Item[];
  Responses?: Record<string, Item[]>;
  ConsumedCapacity?: ConsumedCapacity | ConsumedCapacity[];
}

interface QueueCall {
  QueueUrl?: string;
  Entries?: { MessageBody?: string; MessageGroupId?: string }[];
}

const SQS_CHUNK_BYTES = 65_536;

/**
 * Units follow from the sizes of the items that pass, for a failed condition too. DynamoDB's own figure counts where
 * it is higher, since only it knows what was replaced, deleted or filtered out, and what an index took.
 */
export function tableBill(command: string, call: TableCall, reply: TableReply): Bill {
  const [batch = []] = Object.values(call.RequestItems ?? {});
  const items = Array.isArray(batch) ? batch.map((one) => one.PutRequest?.Item ?? one.DeleteRequest?.Key) : batch.Keys;
  const { pk = call.ExpressionAttributeValues?.[':pk'], sk } = call.Key ?? call.Item ?? items[0] ?? {};
  const key = `${pk?.S}/${sk?.S}`;
  const reported = [reply.ConsumedCapacity].flat()[0]?.CapacityUnits ?? 0;
  const bill = (unit: Unit, bySize: number): Bill => [{ [unit]: Math.max(reported, bySize) }, key];

  if (!Array.isArray(batch)) {
    const found = Object.values(reply.Responses ?? {}).flat();
    const units = blocksOfEach(found, 4) + items.length - found.length;
    return bill('readUnits', batch.ConsistentRead ? units : units / 2);
  }
  if (/^(GetItem|Query)/.test(command)) return bill('readUnits', blocks(reply.Items ?? [reply.Item], 4));
  return bill('writeUnits', blocksOfEach(items.length > 0 ? items : [call.Item ?? reply.Attributes], 1));
}

export function queueBill(_: string, call: QueueCall, reply: { Messages?: { Body?: string }[] }): Bill {
  const bodies = reply.Messages?.map(({ Body }) => Body) ?? call.Entries?.map(({ MessageBody }) => MessageBody) ?? [];
  return [queueRequests(bodies, call.QueueUrl?.endsWith('.fifo') ?? false), call.Entries?.[0]?.MessageGroupId];
}

/** For one call that carries these messages. */
export function queueRequests(bodies: readonly (string | undefined)[], isFifo: boolean): Units {
  const bytes = bodies.reduce((sum, body = '') => sum + Buffer.byteLength(body), 0);
  return { [isFifo ? 'fifoRequests' : 'timerRequests']: Math.max(1, Math.ceil(bytes / SQS_CHUNK_BYTES)) };
}

export function bucketBill(
  command: string,
  call: { Key?: string; Prefix?: string; Body?: unknown },
  reply: object,
): Bill {
  const key = call.Key ?? call.Prefix;
  if (/^(Delete|Abort)/.test(command)) return [{}];
  if (/^(Get|Head)/.test(command)) return [{ gets: 1 }, key];
  const wasStored = 'ETag' in reply && call.Body instanceof Uint8Array;
  return [{ puts: 1, storedBytes: wasStored ? (call.Body as Uint8Array).length : 0 }, key];
}

function blocks(items: (Item | undefined)[], kilobytes: number): number {
  const attributes = items.flatMap((item) => Object.entries(item ?? {}));
  const bytes = attributes.reduce(
    (sum, [name, { S, B, N = '' }]) => sum + name.length + Buffer.byteLength(S ?? B ?? N),
    0,
  );
  return Math.max(1, Math.ceil(bytes / (kilobytes * 1024)));
}

function blocksOfEach(items: (Item | undefined)[], kilobytes: number): number {
  return items.reduce((sum, item) => sum + blocks([item], kilobytes), 0);
}
