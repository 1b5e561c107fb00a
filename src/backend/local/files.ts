import { randomUUID } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { explainFault } from './faults.ts';

/** A folder that was there already may be the user's own, so only a new one is hidden from Git. */
export async function createStateFolder(folder: string): Promise<void> {
  try {
    if (await mkdir(folder, { recursive: true })) await writeFile(join(folder, '.gitignore'), '*\n');
  } catch (error) {
    throw explainFault(error, folder);
  }
}

/** Writes a file unless it exists. It appears whole or not at all, and is on the disk when this resolves. */
export async function writeOnce(path: string, content: Uint8Array | string | AsyncIterable<Uint8Array>): Promise<void> {
  if (isFile(path)) return;
  const folder = dirname(path);
  const firstCreated = mkdirSync(folder, { recursive: true });

  // No blob's key has a tilde, so what a crash leaves behind is never taken for one.
  const temporary = join(folder, `.${randomUUID()}~`);
  try {
    const file = await open(temporary, 'wx');
    try {
      await writeFile(file, content);
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw error;
  }

  await syncFolder(folder);
  for (let created = folder; firstCreated && created.startsWith(firstCreated); created = dirname(created)) {
    await syncFolder(dirname(created));
  }
}

/** Blocking is far cheaper here than a promise, which would reject for nearly every blob. */
function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Makes a new name outlast a power cut. Windows and some network file systems cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r').catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}
