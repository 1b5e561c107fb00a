import { createReadStream } from 'node:fs';
import { readdir, readFile, stat, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { BackendError, codeOf } from '../../errors.ts';
import type { Blobs } from '../ports.ts';
import { explainFault } from './faults.ts';
import { writeOnce } from './files.ts';
import { DATABASE_FILE } from './schema.ts';

const isSegment = (name: string): boolean => /^[\w.-]+$/.test(name) && name !== '.' && name !== '..';

export function localBlobs(folder: string): Blobs {
  function pathOf(key: string): string {
    if (!key.split('/').every(isSegment) || key.toLowerCase().startsWith(DATABASE_FILE)) {
      throw new BackendError(
        `${JSON.stringify(key)} cannot name a stored file. Use names made of A-Za-z0-9._- with single slashes between them.`,
      );
    }
    return join(folder, key);
  }

  function ignoreMissing(error: unknown): undefined {
    if (!['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) throw explainFault(error, folder);
  }

  async function* list(prefix: string, after = ''): AsyncIterable<string> {
    const path = pathOf(prefix.replace(/\/$/, ''));
    const entries = (await readdir(path, { withFileTypes: true }).catch(ignoreMissing)) ?? [];
    // A folder sorts with its slash, as the keys under it do.
    const names = entries.filter(({ name }) => isSegment(name)).map((it) => it.name + (it.isDirectory() ? '/' : ''));
    for (const name of names.sort()) {
      if (name.endsWith('/')) yield* list(prefix + name, after);
      else if (prefix + name > after) yield prefix + name;
    }
  }

  async function put(key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    try {
      await writeOnce(pathOf(key), content);
    } catch (error) {
      throw explainFault(error, folder);
    }
  }

  async function* chunksOf(path: string): AsyncIterable<Uint8Array> {
    try {
      yield* createReadStream(path);
    } catch (error) {
      throw explainFault(error, folder);
    }
  }

  return {
    put,
    putStream: put,
    async getStream(key) {
      const path = pathOf(key);
      return (await stat(path).catch(ignoreMissing))?.isFile() ? chunksOf(path) : undefined;
    },
    delete: async (key) => unlink(pathOf(key)).catch(ignoreMissing),
    get: async (key) => readFile(pathOf(key)).catch(ignoreMissing),
    list,
    locate: (key) => join(folder, key),
  };
}
