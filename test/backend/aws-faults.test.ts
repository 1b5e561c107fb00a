import { createHash } from 'node:crypto';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { PATIENT } from '../../src/backend/aws/call.ts';
import { openAwsBackend } from '../../src/backend/aws/index.ts';
import { openS3Object } from '../../src/backend/aws/object.ts';
import { openStack } from '../../src/backend/aws/stack.ts';
import { encode, NewerFormatError } from '../../src/backend/format.ts';
import { mockAws, type AwsCall } from '../support/aws-mock.ts';
import { times } from './contract/support.ts';

function open(patience = PATIENT, stack = 'S') {
  const queues = { queueUrl: 'http://127.0.0.1/0/q.fifo', timerQueueUrl: 'http://127.0.0.1/0/timers' };
  const backend = openAwsBackend({ stack, table: 'table', bucket: 'bucket', ...queues }, patience);
  onTestFinished(() => backend.close());
  return backend;
}
const row = (id: number) => ({ shard: 0, id: `r${id}`, state: 'pending' as const });
const received = (Body: string) => ({
  Messages: [{ Body, ReceiptHandle: 'receipt', MD5OfBody: createHash('md5').update(Body).digest('hex') }],
});

describe('passing faults', () => {
  it('waits out throttling and server errors', async () => {
    const faults = [['ProvisionedThroughputExceededException'], ['ThrottlingException'], ['Internal', 500]] as const;
    const { calls } = await mockAws((call) => {
      const [type, status] = faults[call.nth - 1] ?? [];
      return type ? call.fail(type, status) : call.reply({});
    });
    expect(await open().records.get('f', 'a')).toBeUndefined();
    expect(calls).toHaveLength(4);
  });

  it('gives up on throttling that never ends', async () => {
    await mockAws((call) => call.fail('ThrottlingException'));
    await expect(open({ ...PATIENT, retryMs: 100 }).records.get('f', 'a')).rejects.toThrow(/^DynamoDB is busy/);
  });

  it('gives up on an endpoint that never answers', async () => {
    await mockAws(() => {});
    const { records, blobs, queue } = open({ retryMs: 200, unreachableMs: 200, silenceMs: 100 });
    const message = { group: 'g', id: 'i', body: '{}' };
    for (const action of [() => records.get('f', 'a'), () => blobs.get('a'), () => queue.send([message])]) {
      await expect(action()).rejects.toThrow(/^Cannot reach \w+ at http.*no answer/);
    }
  });

  it('uses no connection from before the function was frozen', async () => {
    const { calls } = await mockAws(({ reply }) => reply({}));
    const { records } = open();
    const last = () => calls.at(-1)!.response.req.socket.remotePort;
    await Promise.all(times(5, () => records.get('f', 'a')));
    const ports = calls.map(({ response }) => response.req.socket.remotePort);
    await records.get('f', 'a');
    expect(ports).toContain(last());

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    await records.get('f', 'a');
    expect(ports).not.toContain(last());
  });

  it('fetches a blob again when its body breaks off', async () => {
    await mockAws(({ nth, response }) => {
      response.writeHead(200, { 'content-length': 5 });
      if (nth === 1) response.write('wh', () => response.destroy());
      else response.end('whole');
    });
    expect(String(await open().blobs.get('a'))).toBe('whole');
  });

  it('does not take an unprocessed key for an absent one', async () => {
    await mockAws(({ input, reply }) => {
      const [key, ...Keys] = input.RequestItems.table.Keys;
      const item = { ...key, json: { S: encode({ ...row(0), id: key.sk.S }) } };
      reply({ Responses: { table: [item] }, UnprocessedKeys: Keys.length > 0 ? { table: { Keys } } : {} });
    });
    expect(await open().ledger.read('c', times(3, row))).toEqual(times(3, row));
  });

  it('names no key twice in a batch', async () => {
    const { calls } = await mockAws(({ reply }) => reply({}));
    expect(await open().ledger.read('c', [row(1), row(2), row(1)])).toHaveLength(3);
    expect(calls[0]!.input.RequestItems.table.Keys).toHaveLength(2);
    await open().records.put(
      'f',
      ['a', 'b', 'a'].map((name, value) => ({ name, value })),
    );
    await open().records.delete('f', ['a', 'a']);
    const [puts, deletes] = calls.slice(1).map(({ input }) => input.RequestItems.table);
    expect(puts.map(({ PutRequest }: any) => PutRequest.Item.json.S)).toEqual([encode(2), encode(1)]);
    expect(deletes).toHaveLength(1);
  });

  it('streams blobs over the connections that it has', async () => {
    const ports = new Set<number | undefined>();
    await mockAws(({ operation, response }) => {
      ports.add(response.req.socket.remotePort);
      const isAbsent = operation === 'HEAD' && response.req.url!.includes('/new');
      const body = operation === 'GET' ? 'whole' : '';
      response.writeHead(isAbsent ? 404 : 200, { 'content-length': body.length }).end(body);
    });
    const { blobs } = open();
    for (const key of times(6, String)) await blobs.putStream(`new/${key}`, (await blobs.getStream(key))!);
    expect(ports.size).toBeLessThan(4);
  });

  it('writes unprocessed items again', async () => {
    const written: string[] = [];
    await mockAws(({ input, reply }) => {
      const [first, ...rest] = input.RequestItems.table;
      written.push(first.DeleteRequest.Key.sk.S);
      reply({ UnprocessedItems: { table: rest } });
    });
    await open().records.delete('f', ['a', 'b', 'c']);
    expect(written).toEqual(['a', 'b', 'c']);
  });
});

describe('the queue', () => {
  it('sends failed entries again, in order, under their ids, within the limits of SQS', async () => {
    const accepted: any[] = [];
    const { calls } = await mockAws(({ input, nth, reply }) => {
      const failing = input.Entries.slice(0, nth <= 2 ? 1 : 0);
      accepted.push(...input.Entries.slice(failing.length));
      reply({ Failed: failing.map(({ Id }: any) => ({ Id, SenderFault: false, Code: 'InternalError' })) });
    });
    const messages = times(24, (i) => ({ group: `g${i % 12}`, id: `${i}`, body: `\uffff${'é'.repeat(29_000)}` }));
    await open().queue.send(messages);

    const ids = accepted.map((entry) => Number(entry.MessageDeduplicationId));
    expect([new Set(ids.slice(0, 12)), ids.length]).toEqual([new Set(times(12, Number)), 24]);
    expect(accepted.filter((entry) => entry.MessageBody.includes('\uffff'))).toEqual([]);
    for (const { input } of calls) expect(Buffer.byteLength(JSON.stringify(input))).toBeLessThan(256 * 1024);
  });

  it('never asks the FIFO queue for a delay', async () => {
    const { calls } = await mockAws(({ reply }) => reply({}));
    await open().queue.send([{ group: 'g', id: 'i', body: '{}', delayMs: 1001 }]);
    expect(calls.map(({ input }) => input)).toMatchObject([
      { QueueUrl: 'http://127.0.0.1/0/timers', Entries: [{ DelaySeconds: 2 }] },
    ]);
  });

  it('hands back what arrives after an abort', async () => {
    const controller = new AbortController();
    const { calls } = await mockAws(({ operation, input, reply }) => {
      if (operation !== 'ReceiveMessage' || !input.QueueUrl.endsWith('.fifo')) return reply({});
      controller.abort();
      reply(received('{}'));
    });
    expect(await open().queue.receive({ waitMs: 60_000, signal: controller.signal })).toEqual([]);
    expect(calls.find(({ operation }) => operation === 'ChangeMessageVisibilityBatch')?.input.Entries).toMatchObject([
      { ReceiptHandle: 'receipt', VisibilityTimeout: 0 },
    ]);
  });

  it('leaves a delayed message of a newer format untouched', async () => {
    const { calls } = await mockAws(({ input, reply }) =>
      reply(input.QueueUrl.endsWith('.fifo') ? {} : received('{"format":99}')),
    );
    await expect(open().queue.receive({ waitMs: 60_000 })).rejects.toThrow(NewerFormatError);
    expect(new Set(calls.map(({ operation }) => operation))).toEqual(new Set(['ReceiveMessage']));
  });
});

describe('secrets', () => {
  it('tries Parameter Store, then Secrets Manager, and remembers the answer', async () => {
    const { calls } = await mockAws(({ operation, input, reply, fail }) => {
      if (input.Name === '/S/secrets/a' && input.WithDecryption) return reply({ Parameter: { Value: 'one' } });
      if (input.SecretId === 'S/secrets/b') return reply({ SecretString: 'two' });
      fail(operation === 'GetParameter' ? 'ParameterNotFound' : 'ResourceNotFoundException');
    });
    const { secrets } = open();
    const getAll = () => Promise.all(['a', 'b', 'c'].map((name) => secrets.get(name)));
    expect([await getAll(), await getAll()]).toEqual(times(2, () => ['one', 'two', undefined]));
    expect(calls.map(({ input }) => String(input.Name ?? input.SecretId)).sort()).toEqual([
      '/S/secret-links/c',
      '/S/secrets/a',
      '/S/secrets/b',
      '/S/secrets/c',
      'S/secrets/b',
      'S/secrets/c',
    ]);
  });

  it('keeps to Secrets Manager in a stack whose name Parameter Store has reserved', async () => {
    await mockAws(({ operation, input, reply, fail }) => {
      if (input.SecretId === 'AwsCrawler/secrets/a') return reply({ SecretString: 'one' });
      fail(operation === 'GetParameter' ? 'AccessDeniedException' : 'ResourceNotFoundException');
    });
    const { secrets } = open(PATIENT, 'AwsCrawler');
    expect([await secrets.get('a'), await secrets.get('b')]).toEqual(['one', undefined]);
    expect(secrets.locate('b')).toBe('the Secrets Manager secret AwsCrawler/secrets/b');
  });
});

describe('opening a stack', () => {
  const noStacks =
    '<DescribeStacksResponse><DescribeStacksResult><Stacks/></DescribeStacksResult></DescribeStacksResponse>';
  it.each<[RegExp, (call: AwsCall) => void]>([
    [/credentials have expired\. Renew/, (call) => call.fail('ExpiredToken', 403)],
    [/does not accept the credentials/, (call) => call.fail('InvalidClientTokenId', 403)],
    [/denied access/, (call) => call.fail('AccessDenied', 403)],
    [/not deployed in us-east-1/, (call) => call.response.end(noStacks)],
  ])('says %s after one call', async (message, answer) => {
    const { calls } = await mockAws(answer);
    await expect(openStack('S')).rejects.toThrow(message);
    expect(calls).toHaveLength(1);
  });

  it.each([
    ['AWS_ACCESS_KEY_ID', /^No AWS credentials were found\. Set AWS_PROFILE/],
    ['AWS_REGION', /^No AWS region is set\. Set AWS_REGION/],
  ])('explains a missing %s', async (variable, message) => {
    await mockAws((call) => call.fail('Unexpected'));
    vi.stubEnv(variable, undefined);
    await expect(openStack('S')).rejects.toThrow(message);
  });

  it('explains an endpoint that refuses connections', async () => {
    (await mockAws(() => {})).stop();
    await expect(openStack('S')).rejects.toThrow(/^Cannot reach CloudFormation at http.*dragline emulator/);
  });

  it('refuses a malformed stack name or object address', async () => {
    await mockAws((call) => call.fail('Unexpected'));
    await expect(openStack('my stack')).rejects.toThrow(/cannot name a stack/);
    await expect(openS3Object('s3://bucket/')).rejects.toThrow(/s3:\/\/bucket\/key/);
  });
});
