import { chmodSync, lstatSync, readdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt } from '../../util/errors.ts';
import { DATABASE_FILE } from './schema.ts';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

const OWNER = 0o700;
const OTHERS = 0o077;
/** The mark of a folder that all users share, such as /tmp. */
const STICKY = 0o1000;

// The state folder may be a project's, with a spiders/ or images/ of the user's own. So ours are known by whole paths.
const OUR_FOLDER = /^(cache|catalogue|crawls|images|packs|seeds|snapshots|spiders|thumbnails)\//;
const OUR_FILE = [
  /^state\.db(-wal|-shm|-journal)?$/,
  /^crawls\/[\w-]+-\d{8}-\d{6}-\w{4}\//,
  /^(images|snapshots|thumbnails\/[^/]+|catalogue\/previews)\/([\da-f]{2})\/\2[\da-f]{62}\.[\w.]+$/,
  /^packs\/\d+-\w{16}\.pack$/,
  /^catalogue\/segments\/[\w-]+\.(json|bin)$/,
  /^(seeds|spiders|cache\/[^/]+)\/[\da-f]{32}(\.json|\.bundle\.mjs)?$/,
  /\/\.[\da-f-]{36}~$/,
];

/** SQLite would make the file readable to all, and gives its log the same permissions as the file. */
export function createPrivately(path: string): void {
  attempt(() => writeFileSync(path, '', { flag: 'wx', mode: PRIVATE_FILE }));
}

/**
 * Takes away other users' access to all that is ours in a state folder, and to each folder that holds nothing else.
 * It leaves alone what it cannot change or what another user owns.
 */
export function makePrivate(stateFolder: string): void {
  attempt(() => {
    const root = realpathSync(stateFolder);
    const database = statSync(join(root, DATABASE_FILE), { throwIfNoEntry: false });
    // The database is changed last, so if it is private the rest has been done.
    if (!process.getuid || (database && (!(database.mode & OTHERS) || database.uid !== process.getuid()))) return;
    const names = readdirSync(root).filter((name) => name !== DATABASE_FILE && name !== '.gitignore');
    const holdsOnlyOurs = names.map((name) => restrictOurs(root, name)).every(Boolean);
    if (holdsOnlyOurs && !(process.cwd() + sep).startsWith(root + sep)) {
      restrict(join(root, '.gitignore'));
      restrict(root);
    }
    restrictOurs(root, DATABASE_FILE);
  });
}

/** Says whether all of it is ours. */
function restrictOurs(root: string, name: string): boolean {
  const path = join(root, name);
  const isOurs = attempt(() => {
    if (!lstatSync(path).isDirectory()) return OUR_FILE.some((pattern) => pattern.test(name));
    if (!OUR_FOLDER.test(`${name}/`)) return false;
    const inside = readdirSync(path).map((entry) => restrictOurs(root, `${name}/${entry}`));
    return inside.every(Boolean);
  });
  if (isOurs) restrict(path);
  return isOurs ?? false;
}

/** A fault that matters is met again, and explained, when the folder is used. */
function restrict(path: string): void {
  attempt(() => {
    const { mode, uid } = statSync(path);
    if (mode & OTHERS && !(mode & STICKY) && uid === process.getuid?.()) chmodSync(path, mode & OWNER);
  });
}
