// Writes a crawl's images out, as a folder or as shards.
import { pMapIterable } from 'p-map';
import type { Backend } from '../../../backend/ports.ts';
import { settingsOf, type Crawl } from '../../../engine/crawl/crawls.ts';
import { checkDestination, STANDARD_OUTPUT } from '../../../io/feeds/destination.ts';
import { checkFeed, writeFeed } from '../../../io/feeds/feeds.ts';
import { IMAGE_ROLES, type ImageRole } from '../../../spider/html/images/role-names.ts';
import { DamagedError, option, phrase, setting, UsageError } from '../../../util/errors.ts';
import { stringifyExact } from '../../../util/json/exact.ts';
import { countPage, type PageCounts } from '../file-roles.ts';
import { isLargeEnough, type ImageFilters } from '../filters.ts';
import { unpack, withPacks } from '../packs/reading.ts';
import { distinctImages } from '../records.ts';
import { Reservations } from '../reservations.ts';
import { entryFor, type ManifestEntry, type RankedEntry } from './entries.ts';
import { manifestIn, writeFolder } from './folder.ts';
import { withoutNearDuplicates } from './near-duplicates.ts';
import { samplesOf } from './samples.ts';
import { manifestBeside, writeShards } from './shards.ts';

export { manifestIn } from './folder.ts';

export interface ExportOptions extends ImageFilters {
  output: string;
  resize?: number;
  distinct?: boolean;
  shardSize?: number;
}

export interface Exported {
  /** Where the manifest is. */
  manifest: string;
  written: number;
  /** Those that were left out for their role. */
  byRole: Partial<Record<ImageRole, number>>;
  tooSmall: number;
  uncaptioned: number;
  nearDuplicates: number;
  optedOut: number;
  /** Programs that read a data set fail on these, so only a list has them. */
  cutOff: number;
  /** `keepImages=matches` has deleted their bytes. */
  missing: number;
}

const OUTPUT = option('output');
const UNPACKED_AT_ONCE = 8;

function formOf(output: string): 'list' | 'shards' | 'folder' {
  if (/\.tar$/i.test(output)) return 'shards';
  if (/\.(zip|tgz|tar\.\w+|7z)$/i.test(output))
    throw new UsageError(phrase`The only archive that ${OUTPUT} writes is a .tar.`);
  return output === STANDARD_OUTPUT || /\.(jsonl?|ndjson|[ct]sv|xml|parquet)(\.gz)?$/i.test(output) ? 'list' : 'folder';
}

export function manifestOf(output: string): string {
  return { list: output, shards: manifestBeside(output), folder: manifestIn(output) }[formOf(output)];
}

export async function checkExport({ output, resize, shardSize }: ExportOptions): Promise<void> {
  const form = formOf(output);
  if (output === '') throw new UsageError(phrase`${OUTPUT} is empty. Give it a folder, or a .tar file.`);
  if (shardSize && form !== 'shards')
    throw new UsageError(phrase`${option('shard-size')} needs a .tar file, as in ${OUTPUT} pictures.tar`);
  if (resize && form === 'list')
    throw new UsageError(
      phrase`${option('resize')} needs somewhere for the files: ${OUTPUT} DIR or ${OUTPUT} FILE.tar`,
    );
  await (form === 'list' ? checkFeed(output) : checkDestination(manifestOf(output)));
  if (form === 'shards') await checkDestination(output);
}

/** Writes each distinct file of a crawl once, or with a list for `output` only says where each is stored. */
export async function exportImages(
  backend: Backend,
  crawl: Crawl,
  options: ExportOptions,
  onProgress: (count: number) => void,
): Promise<Exported> {
  const { output } = options;
  const { obeyOptOuts, keepImages, downloadImages } = settingsOf(crawl);
  // Such a crawl packs nothing, and what it has deleted must not come back from the packs of others.
  const usesPacks = keepImages !== 'matches';
  const blobs = usesPacks ? withPacks(backend) : backend.blobs;
  const reservations = new Reservations(backend.records, crawl.id);
  const leftOut = { byRole: {}, tooSmall: 0, uncaptioned: 0, nearDuplicates: 0, optedOut: 0, cutOff: 0, missing: 0 };
  const result: Exported = { manifest: manifestOf(output), written: 0, ...leftOut };
  // What a spider or a list chose is wanted, whatever it looks like, and a list is there to say all that is stored.
  const roles = options.role ?? (downloadImages && formOf(output) !== 'list' ? ['content'] : IMAGE_ROLES);

  async function* stored(): AsyncIterable<RankedEntry> {
    const pageCounts: PageCounts = { byHost: {} };
    for await (const copies of distinctImages(backend, crawl, (use) => countPage(pageCounts, use))) {
      const ranked = entryFor(copies, pageCounts);
      const { entry } = ranked;
      // It was fetched for a page with no such mark, or before its site's TDMRep file.
      const places = (): string[] => [
        ...copies.map(({ finalUrl }) => finalUrl),
        ...entry.pages.map(({ page }) => page),
      ];
      if (obeyOptOuts && (entry.optOuts.length > 0 || (await reservations.coverAny(places())))) result.optedOut++;
      else if (entry.cutOff && formOf(output) !== 'list') result.cutOff++;
      else if (roles.includes(entry.role)) yield ranked;
      else result.byRole[entry.role] = (result.byRole[entry.role] ?? 0) + 1;
    }
  }
  /** These filters come after the merging, since a small copy may have the only caption. */
  async function* wanted(all: AsyncIterable<RankedEntry>): AsyncIterable<ManifestEntry> {
    for await (const { entry } of all) {
      if (!isLargeEnough(entry, options)) result.tooSmall++;
      else if (options.captioned && !entry.caption) result.uncaptioned++;
      else yield entry;
    }
  }
  async function* counted<Value>(values: AsyncIterable<Value>): AsyncIterable<Value> {
    for await (const value of values) {
      onProgress(++result.written);
      yield value;
    }
  }
  const entries = wanted(
    options.distinct ? withoutNearDuplicates(blobs, stored(), () => result.nearDuplicates++) : stored(),
  );

  if (formOf(output) === 'list') {
    // Programs open the files that a list names.
    const unpacked = async (entry: ManifestEntry): Promise<ManifestEntry> =>
      usesPacks ? unpack(backend, { key: entry.file, type: entry.type }).then(() => entry) : entry;
    await writeFeed(output, async function* () {
      for await (const entry of counted(pMapIterable(entries, unpacked, { concurrency: UNPACKED_AT_ONCE }))) {
        const { file, thumbnail } = entry;
        yield [stringifyExact({ ...entry, file: blobs.locate(file), thumbnail: thumbnail && blobs.locate(thumbnail) })];
      }
    });
    return result;
  }
  function onMissing({ file }: ManifestEntry): undefined {
    if (keepImages !== 'matches') {
      throw new DamagedError(`${blobs.locate(file)} is missing.`, {
        hint: phrase`Put it back, or crawl again with ${setting('revalidate', 'never')}.`,
      });
    }
    result.missing++;
  }
  const samples = counted(samplesOf(blobs, entries, options.resize, onMissing));
  await (formOf(output) === 'shards' ? writeShards(output, samples, options.shardSize) : writeFolder(output, samples));
  return result;
}
