import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import type { Shop } from '../shop-site.ts';
import type { CommandFor, Job } from './crawlers.ts';
import { measure, type Usage } from './measure.ts';

export interface Site extends Omit<Shop, 'itemAt'> {
  itemAt(url: string): object | undefined;
  /** Fields on which crawlers may rightly differ. */
  unchecked?: string[];
}
export type Work = Pick<Job, 'spider' | 'links' | 'concurrency' | 'perHost'>;
export const SHOP_WORK: Work = { spider: 'shop', links: 'a[href]', concurrency: 64, perHost: 8 };

export interface Trial extends Usage {
  /** Pages whose item came out right. Only those count towards speed. */
  pages: number;
  fetchedAgain: number;
  /** Counts by kind, all 0 for a flawless crawl. */
  faults: Record<string, number>;
}

/** Crawlers differ in which spaces of a title they tidy, and none is wrong for that. */
function itemIn(line: string, unchecked: string[] = []): { url?: unknown } | null {
  try {
    return JSON.parse(line, (key, value) => {
      if (unchecked.includes(key)) return undefined;
      return key === 'title' ? String(value).replaceAll(/\s+/g, ' ').trim() : value;
    });
  } catch {
    return null;
  }
}

async function checkItems(
  file: string,
  site: Pick<Site, 'pages' | 'itemAt' | 'unchecked'>,
): Promise<Pick<Trial, 'pages' | 'faults'>> {
  const right = new Set<string>();
  let [repeated, wrong] = [0, 0];
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const item = itemIn(line, site.unchecked);
    const url = String(item?.url);
    if (!isDeepStrictEqual(item, site.itemAt(url))) wrong++;
    else if (right.has(url)) repeated++;
    else right.add(url);
  }
  return { pages: right.size, faults: { lost: site.pages - right.size, repeated, wrong } };
}

/** One crawl, measured and checked. With `killAt`, it is killed at that many pages, and its resuming is measured. */
export async function runTrial(commandFor: CommandFor, site: Site, work: Work, killAt?: number): Promise<Trial> {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-bench-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.on('exit', remove);
  try {
    const output = join(folder, 'items.jsonl');
    const command = commandFor({ ...work, start: site.start, hosts: site.hosts, output });
    site.forgetHits();
    if (killAt) await measure(command, folder, () => site.hits().distinct >= killAt);
    const usage = await measure(command, folder);
    const { pages, faults } = await checkItems(output, site);
    const { repeated, forbidden } = site.hits();
    // After a kill, the work in hand is rightly fetched again.
    return {
      ...usage,
      pages,
      fetchedAgain: repeated,
      faults: { ...faults, 'fetched again': killAt ? 0 : repeated, forbidden },
    };
  } finally {
    process.off('exit', remove);
    remove();
  }
}
