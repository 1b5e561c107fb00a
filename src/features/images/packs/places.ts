// A pack is one blob with the bytes of many images, end to end, since each blob costs a PUT. A packed image keeps its
// key, and a record says where that key's bytes lie.
import type { Records } from '../../../backend/ports.ts';
import { groupBy } from '../../../util/collections.ts';
import { IMAGES_FOLDER, type PackPlace } from '../records.ts';

/** Shared by all crawls, as the images are, so that a later crawl may go on naming what an earlier one packed. */
export const PACKS_FOLDER = 'packs/';

/** Sixteen, by the hash's first digit: enough to spread the writes, and few enough to batch them. */
const folderOf = (key: string): string => `packed/${key[IMAGES_FOLDER.length]}`;

export async function placeOf(records: Records, key: string): Promise<PackPlace | undefined> {
  return key.startsWith(IMAGES_FOLDER) ? (await records.get<PackPlace>(folderOf(key), key))?.value : undefined;
}

/** Only once their pack is stored. If two workers packed the same bytes, either place will do. */
export async function writePlaces(records: Records, places: Map<string, PackPlace>): Promise<void> {
  const entries = Array.from(places, ([name, value]) => ({ name, value }));
  const folders = groupBy(entries, ({ name }) => folderOf(name));
  await Promise.all(Array.from(folders, ([folder, own]) => records.put(folder, own)));
}
