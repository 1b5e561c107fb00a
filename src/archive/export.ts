import { posix } from 'node:path';
import { pMapIterable } from 'p-map';
import type { Backend } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import { scratchFolderFor, writeWhole } from '../output/destination.ts';
import { indexBeside, indexLine, readStoredIndex } from './cdxj.ts';
import { checkHasSnapshots } from './look-up.ts';
import { Places, warcFolderOf } from './places.ts';
import { rangeOf } from './reading.ts';
import { SortedLines } from './sorted-lines.ts';
import { WARC_TYPE, warcInfo } from './warc.ts';

const INDEXES_AT_ONCE = 8;

/** Writes a crawl's snapshots as one file, each once, and then its index. Says how many responses it holds. */
export async function exportWarc(backend: Backend, crawl: Crawl, path: string): Promise<number> {
  const { blobs } = backend;
  await checkHasSnapshots(blobs, crawl);
  const places = new Places(backend.ledger, crawl);
  const folder = warcFolderOf(crawl.id);
  const filename = posix.basename(path.replaceAll('\\', '/'));
  const index = new SortedLines(await scratchFolderFor(path));
  let count = 0;

  /** A crash or a retry leaves a page in several objects, and only the one at its place counts. */
  async function countingIn(key: string): Promise<ReturnType<typeof readStoredIndex>> {
    if (!key.endsWith('.cdxj')) return [];
    const lines = readStoredIndex((await blobs.get(key)) ?? Buffer.alloc(0));
    const ids = [...new Set(lines.map(({ fields }) => fields.id))];
    const found = new Map((await places.read(ids)).map((place, at) => [ids[at]!, place]));
    return lines
      .filter(({ fields }) => {
        const place = found.get(fields.id);
        return place?.key === folder + fields.filename && place.offset === Number(fields.offset);
      })
      .sort((a, b) => Number(a.fields.offset) - Number(b.fields.offset));
  }

  async function* content(): AsyncIterable<Uint8Array> {
    const info = await warcInfo(crawl.id, crawl.finish?.at ?? crawl.startedAt);
    yield info;
    let written = info.length;
    for await (const lines of pMapIterable(blobs.list(folder), countingIn, { concurrency: INDEXES_AT_ONCE })) {
      // Neighbours are copied in one read.
      const ranges: { offset: number; span: number }[] = [];
      for (const { start, fields: stored } of lines) {
        const { id: _id, span, ...fields } = stored;
        const last = ranges.at(-1);
        if (last && last.offset + last.span === Number(fields.offset)) last.span += Number(span);
        else ranges.push({ offset: Number(fields.offset), span: Number(span) });
        await index.add(indexLine(start, { ...fields, offset: String(written), filename }));
        written += Number(span);
        count++;
      }
      for (const { offset, span } of ranges) yield* rangeOf(blobs, folder + lines[0]!.fields.filename, offset, span);
    }
  }

  try {
    await writeWhole(path, content(), WARC_TYPE);
    await writeWhole(indexBeside(path), index.chunks(), 'text/plain');
  } finally {
    await index.discard();
  }
  return count;
}
