// Crawls 20,000 hosts with all the CPU that it wants and with a tenth of a core, and compares the CPU time for a page.
// Each run ends after --pages 4000, or --seconds 600. It also takes [--hosts N] [--share 0.1] and --from FOLDER, for
// another built copy of Dragline. With --lambda, one fetch function works on the emulator, with a seventh of a core.
// It reads /proc, so it runs only on Linux.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { SQSClient } from '@aws-sdk/client-sqs';
import { isolatedEnvironment } from '../src/devtools/emulator/environment.ts';
import { startEmulator } from '../src/devtools/emulator/server.ts';
import { Functions } from './cost/functions.ts';
import { configFor, createStorage } from './cost/stack.ts';
import { cpuMsOf, holdToShare } from './starved/cpu-share.ts';
import { serveManyHosts } from './starved/many-hosts.ts';

const STATUS_EVERY_MS = 10_000;
const LONGEST_STANDSTILL_S = 60;

/** The first page names every host, so all are queued at once. The delay is the one that hosts have off loopback. */
const SPIDER = `import { defineSpider } from 'dragline';
export default defineSpider({
  name: 'broad',
  args: { start: { required: true } },
  settings: { delayMs: 1000, allowAddresses: ['127.0.0.0/8'] },
  start: ({ args, request }) => request(args.start),
  *parse(page) {
    yield { url: page.url, title: page.css('title::text').get() };
    yield* page.follow('a[href]');
  },
});`;

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { hosts: text, pages: text, seconds: text, share: text, from: text, lambda: { type: 'boolean' } },
});
const hosts = Number(values.hosts ?? 20_000);
const pages = Math.min(hosts, Number(values.pages ?? 4000));
const dist = resolve(values.from ?? '.', 'dist');
const program = join(dist, 'src/apps/cli/main.js');

/** Where a crawl is kept, and what works on it. */
interface Setup {
  env: NodeJS.ProcessEnv;
  flags: string[];
  /** Resolves some time after `stop` has aborted. */
  work(onStart: (child: ChildProcess) => void, stop: AbortSignal): Promise<unknown>;
}

function locally(cwd: string): Setup {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$|^DRAGLINE_/i.test(name)));
  const flags = ['--state', join(cwd, 'state')];
  async function work(onStart: (child: ChildProcess) => void, stop: AbortSignal): Promise<unknown> {
    const child = spawn(process.execPath, [program, 'work', ...flags], { cwd, env, stdio: ['ignore', 2, 2] });
    onStart(child);
    stop.addEventListener('abort', () => child.kill('SIGKILL'));
    return once(child, 'exit');
  }
  return { env, flags, work };
}

async function onLambda(cwd: string): Promise<Setup> {
  const { withBundle }: typeof import('../infra/bundle.ts') = await import(
    pathToFileURL(join(dist, 'infra/bundle.js')).href
  );
  const [code, spidersFolder] = [join(cwd, 'code'), join(cwd, 'spiders')];
  const spiders = withBundle({ spidersFolder, drivers: [] }, (bundles, found) => {
    cpSync(bundles, code, { recursive: true });
    return found;
  });
  const emulator = await startEmulator();
  const stack = await createStorage(emulator.endpoint, spiders);
  const env = { ...isolatedEnvironment(emulator.endpoint), ...stack };
  async function work(onStart: (child: ChildProcess) => void, stop: AbortSignal): Promise<void> {
    const sqs = new SQSClient(configFor(emulator.endpoint));
    const [fetchers, keepers] = [new Functions(code, 'fetch', 256, env), new Functions(code, 'keeper', 256, env)];
    fetchers.onStart = onStart;
    const polls = Promise.all([
      fetchers.poll(sqs, stack.DRAGLINE_QUEUE_URL!, stop),
      keepers.poll(sqs, stack.DRAGLINE_TIMER_QUEUE_URL!, stop),
    ]);
    try {
      await Promise.race([polls, once(stop, 'abort')]);
    } finally {
      for (const functions of [fetchers, keepers]) functions.close();
      sqs.destroy();
      await emulator.stop();
    }
  }
  return { env, flags: ['--backend', 'aws'], work };
}

async function crawlWith(share: number | undefined) {
  const cwd = mkdtempSync(join(tmpdir(), 'dragline-starved-'));
  mkdirSync(join(cwd, 'spiders'));
  writeFileSync(join(cwd, 'spiders/broad.ts'), SPIDER);
  const site = await serveManyHosts(hosts);
  const setup = values.lambda ? await onLambda(cwd) : locally(cwd);
  const dragline = (...args: string[]) =>
    promisify(execFile)(process.execPath, [program, ...args, ...setup.flags], {
      cwd,
      env: setup.env,
      maxBuffer: Infinity,
    });
  await dragline('seed', 'broad', '-a', `start=${site.start}`);

  const stop = new AbortController();
  const workers: ChildProcess[] = [];
  process.once('exit', () => workers.forEach((child) => child.kill('SIGKILL')));
  const startedAt = performance.now();
  const working = setup.work((child) => (workers.push(child), share && holdToShare(child, share)), stop.signal);
  const causes: unknown[] = [];
  const watching = (async () => {
    while (await sleep(STATUS_EVERY_MS, true, stop).catch(() => false))
      causes.push(JSON.parse((await dragline('status', 'broad', '--json')).stdout).stall?.cause);
  })().catch((error) => stop.signal.aborted || Promise.reject(error));
  const deadline = startedAt + 1000 * Number(values.seconds ?? 600);
  while (site.fetchedAt.size < pages && performance.now() < deadline) await sleep(50);

  // From the first page on, since queueing all the hosts takes the emulator minutes.
  const times = [...site.fetchedAt.values(), performance.now()];
  const result = {
    pages: site.fetchedAt.size,
    seconds: Math.round((performance.now() - startedAt) / 1000),
    cpuMsForAPage: Number((workers.reduce((sum, child) => sum + cpuMsOf(child), 0) / site.fetchedAt.size).toFixed(2)),
    longestStandstillS: Math.round(Math.max(...times.slice(1).map((time, at) => time - times[at]!)) / 1000),
    statusesRead: causes.length,
    saidToHaveDied: causes.filter((cause) => cause === 'worker-died').length,
  };
  stop.abort();
  await Promise.all([working, watching]);
  site.close();
  rmSync(cwd, { recursive: true });
  return result;
}

const unstarved = await crawlWith(undefined);
console.error(unstarved);
const starved = await crawlWith(Number(values.share ?? (values.lambda ? 1 / 7 : 0.1)));
console.table({ unstarved, starved });
const ratio = starved.cpuMsForAPage / unstarved.cpuMsForAPage;
const isWhole = unstarved.pages >= pages && starved.pages >= pages;
const isMet =
  isWhole && ratio <= 2 && starved.longestStandstillS <= LONGEST_STANDSTILL_S && starved.saidToHaveDied === 0;
console.log(
  `A page costs ${ratio.toFixed(2)} times the CPU. The target, at most twice as much from a worker that keeps going, is ${isMet ? 'met' : 'missed'}.`,
);
process.exitCode = isMet ? 0 : 1;
