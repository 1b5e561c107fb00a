import { beforeEach, expect, it } from 'vitest';
import { type Delivery, MAX_DELAY_MS, type Queue } from '../../../src/backend/ports.ts';
import { AWKWARD_TEXT, fresh, times } from './support.ts';

/** No adapter delivers a message again sooner than this. */
const SHORTEST_VISIBILITY_MS = 1900;

export function queueContract(port: () => Queue) {
  let queue: Queue;
  let tag: string;
  beforeEach(() => {
    queue = port();
    tag = `${fresh()}/`;
  });

  const message = (group: string, text: string, rest = {}) => ({
    group: tag + group,
    id: fresh(),
    body: tag + text,
    ...rest,
  });
  const textsOf = (deliveries: Delivery[]) => deliveries.map(({ body }) => body.slice(tag.length));

  /** A queue may ignore the prefix, so what other tests left behind is thrown away here. */
  async function receive(waitMs: number) {
    const all = await queue.receive({ waitMs, groupPrefix: tag });
    await queue.acknowledge(all.filter(({ body }) => !body.startsWith(tag)));
    return all.filter(({ body }) => body.startsWith(tag));
  }

  async function receiveSome() {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
      const deliveries = await receive(1000);
      if (deliveries.length > 0) return deliveries;
    }
    throw new Error('No message came within a minute.');
  }

  async function drain(count: number) {
    const texts: string[] = [];
    while (texts.length < count) {
      const deliveries = await receiveSome();
      await queue.acknowledge(deliveries);
      texts.push(...textsOf(deliveries));
    }
    return texts;
  }

  it('returns nothing from an empty queue, and takes empty lists', async () => {
    await queue.send([]);
    await queue.acknowledge([]);
    expect(await receive(0)).toEqual([]);
    expect(await receive(200)).toEqual([]);
  });

  it('carries any text, and bodies of 60 kB', async () => {
    const texts = [AWKWARD_TEXT, '{"format":99}', ...times(20, (i) => String(i % 10).repeat(59_900))];
    await queue.send(texts.map((text) => message('a', text)));
    expect(await drain(texts.length)).toEqual(texts);
  });

  it('takes groups and ids of 128 characters', async () => {
    const long = (tag + 'Az09._/-'.repeat(16)).slice(0, 128);
    await queue.send([message('', 'long', { group: long, id: long })]);
    expect(await drain(1)).toEqual(['long']);
  });

  it('keeps the order of each group in a large batch', async () => {
    const sent = times(135, (i) => `${i % 3}:${i}`);
    await queue.send(sent.map((text) => message(text[0]!, text)));
    const received = await drain(sent.length);
    const byGroup = (texts: string[]) => times(3, (group) => texts.filter((text) => text.startsWith(`${group}:`)));
    expect(byGroup(received)).toEqual(byGroup(sent));
    expect(await receive(0)).toEqual([]);
  });

  it('holds back a group while a message is out, and no other group', async () => {
    await queue.send([message('a', 'first')]);
    const out = await receiveSome();
    await queue.send([message('a', 'second'), message('b', 'other')]);
    const meanwhile = await receiveSome();
    await queue.acknowledge([...out, ...meanwhile]);

    // On a slow machine the first may have come again, and only then may the second follow it.
    const texts = textsOf(meanwhile);
    expect(texts.includes('second') && !texts.includes('first')).toBe(false);
    const rest = ['other', 'second'].filter((text) => !texts.includes(text));
    expect((await drain(rest.length)).sort()).toEqual(rest);
  });

  it('gives a message to one of several racing receivers', async () => {
    await queue.send(times(6, (i) => message(`g${i}`, `${i}`)));
    const started = Date.now();
    const deliveries = (await Promise.all(times(4, () => receive(0)))).flat();
    const mayRepeat = Date.now() - started > SHORTEST_VISIBILITY_MS;
    await queue.acknowledge(deliveries);

    const distinct = [...new Set(textsOf(deliveries))];
    expect(mayRepeat || distinct.length === deliveries.length).toBe(true);
    expect([...distinct, ...(await drain(6 - distinct.length))].sort()).toEqual(times(6, String));
  });

  it('delivers again what was not acknowledged, and only that', async () => {
    await queue.send([message('a', 'handled')]);
    await drain(1);
    await queue.send([message('b', 'dropped')]);
    await receiveSome();
    await queue.send([message('b', 'behind')]);
    expect(await drain(2)).toEqual(['dropped', 'behind']);
    expect(await receive(0)).toEqual([]);
  });

  it('adds no copy for a repeated id, but does for a repeated body', async () => {
    const first = message('a', 'same');
    await queue.send([first]);
    await queue.send([first, message('a', 'same'), message('a', 'last')]);
    expect(await drain(3)).toEqual(['same', 'same', 'last']);
  });

  it('lets a delayed message join its group later, blocking nothing', async () => {
    const sentAt = Date.now();
    await queue.send([
      message('a', 'much later', { delayMs: MAX_DELAY_MS }),
      message('a', 'later', { delayMs: 2000 }),
      message('a', 'now', { delayMs: 0 }),
    ]);
    expect((await drain(2)).sort()).toEqual(['later', 'now']);
    expect(Date.now() - sentAt).toBeGreaterThanOrEqual(1990);
    expect(await receive(0)).toEqual([]);
  });

  it('hands a new message to a receiver that is waiting', async () => {
    const waiting = receive(20_000);
    await queue.send([message('a', 'news')]);
    const deliveries = await waiting;
    await queue.acknowledge(deliveries);
    expect(textsOf(deliveries)).toEqual(['news']);
  });

  // Last, because a server may go on with an abandoned poll and hide the next test's message.
  it('stops waiting once the signal aborts', async () => {
    const options = { waitMs: 600_000, groupPrefix: tag };
    expect(await queue.receive({ ...options, signal: AbortSignal.abort() })).toEqual([]);
    expect(await queue.receive({ ...options, signal: AbortSignal.timeout(100) })).toEqual([]);
  });
}
