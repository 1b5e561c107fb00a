// A proxy in front of the emulator that works out the bill from the bytes that pass. It shares no code with the
// meter: it keeps the size of every item itself, and takes no figure from the emulator.
import { once } from 'node:events';
import { Agent, createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Unit } from '../../src/backend/prices.ts';

type Item = Record<string, { S?: string; N?: string; B?: string }>;

interface TableCall {
  Key?: Item;
  Item?: Item;
  ConsistentRead?: boolean;
  FilterExpression?: string;
  ExclusiveStartKey?: Item;
  ExpressionAttributeValues?: Item;
  RequestItems?: Record<string, unknown>;
}

type TableReply = { Items?: Item[]; Attributes?: Item; LastEvaluatedKey?: Item };
type BatchRead = { Keys: Item[]; ConsistentRead?: boolean };
type BatchWrite = { PutRequest?: { Item: Item }; DeleteRequest?: { Key: Item } }[];

export interface Bill {
  endpoint: string;
  /** By what they were spent on, such as `PutItem ledger`. */
  lines: Map<string, Partial<Record<Unit, number>>>;
  total(): Partial<Record<Unit, number>>;
  add(line: string, unit: Unit, amount: number): void;
  close(): void;
}

export async function countCalls(emulator: string): Promise<Bill> {
  const lines: Bill['lines'] = new Map();
  const partitions = new Map<string, Map<string, number>>();
  const agent = new Agent({ keepAlive: true, timeout: 2000 });

  function add(line: string, unit: Unit, amount: number): void {
    const units = lines.get(line) ?? {};
    lines.set(line, { ...units, [unit]: (units[unit] ?? 0) + amount });
  }

  function sizesIn(pk: string): Map<string, number> {
    if (!partitions.has(pk)) partitions.set(pk, new Map());
    return partitions.get(pk)!;
  }

  function billTable(action: string, call: TableCall, reply: TableReply, isRefused: boolean): void {
    const lineOf = (pk = ''): string => `${action} ${/^(?:records#)?([^#/]+)/.exec(pk)?.[1]}`;
    const storedSize = ({ pk, sk }: Item): number => sizesIn(pk!.S!).get(sk!.S!) ?? 0;
    const read = (pk: string | undefined, bytes: number, isConsistent?: boolean): void =>
      add(lineOf(pk), 'readUnits', Math.ceil((bytes || 1) / 4096) / (isConsistent ? 1 : 2));
    const write = (key: Item, item?: Item): void => {
      const bytes = Math.max(storedSize(key), sizeOf(item), 1);
      add(lineOf(key.pk!.S) + (isRefused ? ', refused' : ''), 'writeUnits', Math.ceil(bytes / 1024));
      if (!isRefused) sizesIn(key.pk!.S!).set(key.sk!.S!, sizeOf(item));
    };
    const [batch] = Object.values(call.RequestItems ?? {});
    if (action === 'GetItem') read(call.Key!.pk!.S, storedSize(call.Key!), call.ConsistentRead);
    else if (action === 'BatchGetItem') {
      const { Keys, ConsistentRead } = batch as BatchRead;
      for (const key of Keys) read(key.pk!.S, storedSize(key), ConsistentRead);
    } else if (action === 'BatchWriteItem') {
      for (const { PutRequest: put, DeleteRequest: drop } of batch as BatchWrite)
        write(put?.Item ?? drop!.Key, put?.Item);
    } else if (action === 'Query') {
      const pk = call.ExpressionAttributeValues![':pk']!.S!;
      const [after, last] = [call.ExclusiveStartKey?.sk!.S ?? '', reply.LastEvaluatedKey?.sk!.S ?? '\u{10ffff}'];
      const sizes = call.FilterExpression
        ? [...sizesIn(pk)].flatMap(([sk, size]) => (sk > after && sk <= last ? size : []))
        : reply.Items!.map(storedSize);
      read(pk, sum(sizes), call.ConsistentRead);
    } else write(call.Key ?? call.Item!, call.Item ?? reply.Attributes);
  }

  function bill({ method, url = '', headers }: IncomingMessage, sent: Buffer, status: number, answer: Buffer): void {
    const service = /\/([a-z0-9]+)\/aws4_request/.exec(headers.authorization ?? '')?.[1];
    if (service === 's3' && method !== 'DELETE') {
      const isListing = url.includes('list-type');
      const line = `S3 ${isListing ? 'LIST' : method} ${/^\/[^/]+\/(?:crawls\/[^/]+\/)?(\w+)/.exec(url)?.[1] ?? 'other'}`;
      add(line, isListing || !/GET|HEAD/.test(method!) ? 'puts' : 'gets', 1);
      if (method === 'PUT' && status === 200) add(line, 'storedBytes', sent.length);
    }
    if (service !== 'dynamodb' && service !== 'sqs') return;
    const action = String(headers['x-amz-target']).split('.')[1]!;
    const [call, reply] = [JSON.parse(sent.toString()), JSON.parse(answer.toString() || '{}')];
    if (service === 'dynamodb') return billTable(action, call, reply, status !== 200);
    const messages: { Body?: string; MessageBody?: string }[] = reply.Messages ?? call.Entries ?? [];
    const bytes = sum(messages.map((message) => Buffer.byteLength(message.Body ?? message.MessageBody ?? '')));
    add(action, call.QueueUrl.endsWith('.fifo') ? 'fifoRequests' : 'timerRequests', Math.ceil((bytes || 1) / 65_536));
  }

  async function pass(incoming: IncomingMessage): Promise<{ reply: IncomingMessage; answer: Buffer }> {
    const { method, url: path, headers } = incoming;
    const sent = await buffer(incoming);
    const outgoing = request(emulator, { method, path, headers, agent }).end(sent);
    const [reply] = (await once(outgoing, 'response')) as [IncomingMessage];
    const answer = await buffer(reply);
    bill(incoming, sent, reply.statusCode!, answer);
    return { reply, answer };
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    pass(incoming).then(
      ({ reply, answer }) => response.writeHead(reply.statusCode!, reply.headers).end(answer),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    lines,
    add,
    total() {
      const total: Record<string, number> = {};
      for (const [unit, amount] of [...lines.values()].flatMap((units) => Object.entries(units))) {
        total[unit] = (total[unit] ?? 0) + amount;
      }
      return total;
    },
    close() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}

function sizeOf(item: Item = {}): number {
  const valueSize = ({ S, B = '', N }: Item[string]): number =>
    N ? Math.ceil(N.length / 2) + 1 : Buffer.byteLength(S ?? Buffer.from(B, 'base64'));
  return sum(Object.entries(item).map(([name, value]) => Buffer.byteLength(name) + valueSize(value)));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
