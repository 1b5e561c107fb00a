import type { Blobs } from '../ports.ts';

/** The blobs under one prefix, as if there were no others. So a bucket can hold other stacks' files, and its owner's. */
export function underPrefix(blobs: Blobs, prefix: string): Blobs {
  return {
    put: (key, bytes, type) => blobs.put(prefix + key, bytes, type),
    get: (key) => blobs.get(prefix + key),
    getRange: (key, start, length) => blobs.getRange(prefix + key, start, length),
    putStream: (key, chunks, type) => blobs.putStream(prefix + key, chunks, type),
    getStream: (key) => blobs.getStream(prefix + key),
    delete: (key) => blobs.delete(prefix + key),
    deleteSome: (folder) => blobs.deleteSome(prefix + folder),
    async *list(folder, after) {
      for await (const key of blobs.list(prefix + folder, after && prefix + after)) yield key.slice(prefix.length);
    },
    locate: (key) => blobs.locate(prefix + key),
  };
}
