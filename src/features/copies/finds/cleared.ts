// Which packed images match nothing, in one record for each pack. Nearly all do, so a record each would cost too much.
import { amend } from '../../../backend/amend.ts';
import type { Records } from '../../../backend/ports.ts';
import { groupBy } from '../../../util/collections.ts';
import type { PackPlace } from '../../images/index.ts';

const FOLDER = 'matched/packs';

interface Cleared {
  /** Of the matcher. */
  version: string;
  starts: number[];
}

const startsIn = (cleared: Cleared | undefined, version: string): number[] =>
  cleared?.version === version ? cleared.starts : [];

/** Those of the places whose images are known to match nothing. */
export async function readCleared(records: Records, version: string, places: PackPlace[]): Promise<Set<PackPlace>> {
  const found = await eachPack(places, async (pack, own) => {
    const starts = new Set(startsIn((await records.get<Cleared>(FOLDER, pack))?.value, version));
    return own.filter(({ start }) => starts.has(start));
  });
  return new Set(found.flat());
}

export async function noteCleared(records: Records, version: string, places: PackPlace[]): Promise<void> {
  await eachPack(places, (pack, own) =>
    amend<Cleared>(records, FOLDER, pack, (cleared) => ({
      version,
      starts: [...new Set([...startsIn(cleared, version), ...own.map(({ start }) => start)])],
    })),
  );
}

function eachPack<Result>(
  places: PackPlace[],
  work: (pack: string, own: PackPlace[]) => Promise<Result>,
): Promise<Result[]> {
  const packs = groupBy(places, ({ pack }) => pack);
  return Promise.all(Array.from(packs, ([pack, own]) => work(pack, own)));
}
