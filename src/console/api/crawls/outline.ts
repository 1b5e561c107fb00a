import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../errors.ts';
import { importSpider, NoSpiderError, type CompiledSpider } from '../../../loader/import.ts';
import { shortPath } from '../../../loader/place.ts';
import type { Spider } from '../../../spider/definition.ts';

/** As much of a spider as it takes to list it and to plan a crawl. It is plain data, so it can leave a thread. */
export interface Outline extends Pick<
  Spider,
  'name' | 'startUrls' | 'allowedDomains' | 'args' | 'settings' | 'checks' | 'uniqueBy'
> {
  hasStart: boolean;
}

/** Neither, for a file of helpers. */
export interface Inspection {
  outline?: Outline;
  problem?: string;
}

const LOAD_MS = 15_000;
const HEAP_MB = 512;

export async function inspectHere(compiled: CompiledSpider): Promise<Inspection> {
  try {
    const spider = await importSpider(compiled);
    const { name, startUrls, allowedDomains, args, settings, checks, uniqueBy } = spider;
    const hasStart = spider.start !== undefined;
    return { outline: { name, startUrls, allowedDomains, args, settings, checks, uniqueBy, hasStart } };
  } catch (error) {
    return inspectionOf(error);
  }
}

export function inspectionOf(error: unknown): Inspection {
  return error instanceof NoSpiderError ? {} : { problem: messageOf(error).slice(0, 4000) };
}

/** A spider's top-level code may loop or exit, and a module can never be unloaded. So it gets a thread that is then ended. */
export function inspectInThread(compiled: CompiledSpider): Promise<Inspection> {
  const thread = new Worker(new URL('outline-thread.js', import.meta.url), {
    workerData: compiled,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    stdout: true,
    stderr: true,
  });
  thread.stdout.resume();
  thread.stderr.resume();
  let timer: NodeJS.Timeout;
  return new Promise<Inspection>((resolve) => {
    const fail = (why: string): void =>
      resolve({ problem: `${shortPath(compiled.file)}: the spider failed to load: ${why}` });
    timer = setTimeout(fail, LOAD_MS, `its top-level code was still running after ${LOAD_MS / 1000} s.`);
    thread.on('message', resolve);
    thread.on('error', (error) => fail(messageOf(error)));
    thread.on('exit', () => fail('its top-level code exits, or waits for something that never comes.'));
  }).finally(() => {
    clearTimeout(timer);
    void thread.terminate();
  });
}
