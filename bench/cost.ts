// Works out what a million pages would cost on AWS, from a crawl on the emulator: of the shop, fast or politely, or
// a search of 40 sites for copies of a catalogue's pictures. It takes [fast | polite | rights] [--pages N] [--hosts N]
// [--latency MS] [--memory MB] [--functions N] [--batch N] [--set name=value].
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { inflateRawSync } from 'node:zlib';
import { DynamoDBClient, QueryCommand } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { MATCH_MEMORY_MB, USUAL_MEMORY_MB } from '../infra/props.ts';
import { concurrencyOf } from '../infra/triggers.ts';
import { decode } from '../src/backend/format.ts';
import { isolatedEnvironment } from '../src/devtools/emulator/environment.ts';
import { startEmulator } from '../src/devtools/emulator/server.ts';
import { isAtRest, type Crawl } from '../src/engine/crawl/crawls.ts';
import { CLOUD_TIMING } from '../src/engine/engine.ts';
import { countCalls } from './cost/bill.ts';
import { Functions } from './cost/functions.ts';
import { serveMagazines, type Magazines } from './cost/magazines.ts';
import { report } from './cost/report.ts';
import { configFor, createStorage } from './cost/stack.ts';
import { bundleFunctions, PROGRAM } from './program.ts';
import { serveShop } from './shop-site.ts';

const CASES = {
  fast: { pages: 10_000, hosts: 8, memory: USUAL_MEMORY_MB, set: [], target: 1.9 },
  polite: { pages: 600, hosts: 1, memory: 256, set: ['delayMs=1000'], target: 6 },
  rights: {
    pages: 1200,
    hosts: 40,
    memory: USUAL_MEMORY_MB,
    // Loopback has no delay unless one is set, so this is the default for the web.
    set: ['delayMs=1000', 'downloadImages=true', 'allowAddresses=127.0.0.0/8'],
    // Half of what it cost with a PUT for each picture.
    target: 19.25,
  },
};

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pages: text,
    hosts: text,
    latency: text,
    memory: text,
    functions: text,
    batch: text,
    set: { ...text, multiple: true },
  },
});
const name = positionals[0] ?? 'fast';
if (!Object.hasOwn(CASES, name)) throw new Error(`There is no case ${name}. Choose fast, polite or rights.`);
const chosen = CASES[name as keyof typeof CASES];
const hasPictures = name === 'rights';
const option = (key: 'pages' | 'hosts' | 'memory'): number => Number(values[key] ?? chosen[key]);
const [pages, memoryMb] = [option('pages'), option('memory')];

const folder = mkdtempSync(join(tmpdir(), 'dragline-cost-'));
const code = join(folder, 'code');
cpSync('bench/shop.ts', join(folder, 'spiders/shop.ts'));
const spiders = await bundleFunctions(folder, code, hasPictures);

const emulator = await startEmulator();
const bill = await countCalls(emulator.endpoint);
const size = { pages, hosts: option('hosts'), latencyMs: Number(values.latency ?? 0) };
const site = await (hasPictures ? serveMagazines(size, join(folder, 'catalogue')) : serveShop(size));
const spider = 'start' in site ? 'shop' : 'site';
const stack = await createStorage(emulator.endpoint, spiders);
const environment = (endpoint: string): Record<string, string> => ({ ...isolatedEnvironment(endpoint), ...stack });
const fetchers = new Functions(code, 'fetch', memoryMb, environment(bill.endpoint));
const keepers = new Functions(code, 'keeper', memoryMb, environment(bill.endpoint));
const matchers = hasPictures ? [new Functions(code, 'match', MATCH_MEMORY_MB, environment(bill.endpoint))] : [];
const functions = [fetchers, keepers, ...matchers];
const [sqs, table] = [new SQSClient(configFor(emulator.endpoint)), new DynamoDBClient(configFor(emulator.endpoint))];

async function dragline(endpoint: string, ...args: string[]): Promise<string> {
  const line = [PROGRAM, ...args, '--backend', 'aws'];
  return (await promisify(execFile)(process.execPath, line, { cwd: folder, env: environment(endpoint) })).stdout;
}

async function readCrawl(): Promise<Crawl> {
  const query = { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': { S: 'records#crawls' } } };
  const { Items } = await table.send(new QueryCommand({ TableName: stack.DRAGLINE_TABLE, ...query }));
  const { S, B } = Items![0]!.json!;
  return decode<Crawl>(S ?? inflateRawSync(B!).toString(), 'The crawl');
}

/** Starts a function each minute, as its schedule does, until the crawl has finished and been matched. */
async function scheduleUntilDone(scheduled: Functions): Promise<void> {
  const isDone = ({ finish }: Crawl): boolean =>
    finish?.announced === true && (!hasPictures || finish.followed?.includes('match') === true);
  for (let startedAt = Date.now(); !isDone(await readCrawl()); await sleep(1000)) {
    if (Date.now() < startedAt + 60_000) continue;
    startedAt = Date.now();
    if (scheduled === keepers) console.error(`${site.hits().distinct} pages`);
    await scheduled.invoke({});
  }
}

async function hasFoundAll({ pictures, copies, hits }: Magazines): Promise<boolean> {
  const finds = JSON.parse(await dragline(emulator.endpoint, 'finds', '--json')) as unknown[];
  console.log(`${hits().pictures} of ${pictures} pictures, and ${finds.length} finds of ${copies} copies.`);
  return hits().pictures === pictures && finds.length === copies;
}

try {
  // The catalogue is there before the job, and so is not on its bill.
  if (hasPictures) await dragline(emulator.endpoint, 'catalogue', 'add', 'catalogue');
  const settings = [...chosen.set, ...(values.set ?? [])].flatMap((setting) => ['-s', setting]);
  const seeds = 'start' in site ? ['-a', `start=${site.start}`] : site.starts;
  await dragline(bill.endpoint, 'seed', spider, ...seeds, ...settings);
  const done = new AbortController();
  const atOnce = Number(values.functions ?? concurrencyOf({ spidersFolder: '', pictures: hasPictures }).fetch);
  await Promise.all([
    Promise.all([keepers, ...matchers].map(scheduleUntilDone)).then(() => done.abort()),
    keepers.poll(sqs, stack.DRAGLINE_TIMER_QUEUE_URL!, done.signal, bill),
    ...Array.from({ length: atOnce }, () =>
      fetchers.poll(sqs, stack.DRAGLINE_QUEUE_URL!, done.signal, bill, Number(values.batch ?? 10)),
    ),
  ]);
  // The tail: a quarter of an hour later, the keeper counts the rows once more.
  await keepers.invoke({}, CLOUD_TIMING.lateWriteMs + 1000);
  const crawl = await readCrawl();
  const status = JSON.parse(await dragline(emulator.endpoint, 'status', spider, '--json'));
  const { distinct, repeated } = site.hits();
  const seconds = Math.round((crawl.finish!.at - crawl.startedAt) / 1000);
  console.log(
    `${crawl.finish?.reason} in ${seconds} s: ${distinct} pages, ${repeated} fetched again, ${status.items} items.`,
  );
  console.log(`By its own meter it cost $${status.cost.dollars.toPrecision(3)}.`);
  const hasCopies = 'start' in site || (await hasFoundAll(site));
  const isWhole = isAtRest(crawl) && distinct === pages && status.items === pages && hasCopies;
  const run = { pages: distinct, isPaced: name !== 'fast', metered: status.cost.units };
  const { dollars, fitsMemory } = report(bill, functions, run);
  const isMet = isWhole && dollars <= chosen.target && fitsMemory;
  console.log(
    `The target, every page within the memory for at most $${chosen.target}, is ${isMet ? 'met' : 'missed'}.`,
  );
  process.exitCode = isMet ? 0 : 1;
} finally {
  for (const part of [...functions, bill]) part.close();
  for (const client of [sqs, table]) client.destroy();
  await site.close();
  await emulator.stop();
  rmSync(folder, { recursive: true });
}
