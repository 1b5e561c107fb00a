import { UsageError } from '../errors.ts';

/** Turns batches of items, each item as JSON, into a file's text. */
export type Feed = (batches: AsyncIterable<string[]>) => AsyncIterable<string>;

/** Names that promise something other than what would be written. */
const OTHER_FORMATS = /^[a-z][a-z\d+]+:\/\/|\.(csv|tsv|xml|parquet|xlsx?|ya?ml|gz|zip|db|sqlite3?|warc)$/i;

async function* jsonLines(batches: AsyncIterable<string[]>): AsyncIterable<string> {
  for await (const items of batches) if (items.length > 0) yield `${items.join('\n')}\n`;
}

async function* jsonArray(batches: AsyncIterable<string[]>): AsyncIterable<string> {
  let lead = '[\n';
  for await (const items of batches) {
    if (items.length === 0) continue;
    yield lead + items.join(',\n');
    lead = ',\n';
  }
  yield lead === '[\n' ? '[]\n' : '\n]\n';
}

export function feedFor(path: string): Feed {
  if (OTHER_FORMATS.test(path)) {
    throw new UsageError('Items can be written to a .jsonl or .json file, or to standard output with -o -');
  }
  return /\.json$/i.test(path) ? jsonArray : jsonLines;
}
