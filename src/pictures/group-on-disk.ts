import { createReadStream } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const RUN_CHARACTERS = 16_000_000;

/** A key, a tab and JSON. */
type Line = string;
type Run = AsyncIterator<Line> | Iterator<Line>;

const keyIn = (line: Line): string => line.slice(0, line.indexOf('\t'));

/**
 * Groups any number of JSON values by a key without tabs or line breaks, through temporary files if they are many.
 * Groups come in the order of their keys, and keep the order of their values.
 */
export async function* groupOnDisk<Value>(
  values: AsyncIterable<Value> | Iterable<Value>,
  keyOf: (value: Value) => string,
  runCharacters = RUN_CHARACTERS,
): AsyncIterable<[Value, ...Value[]]> {
  const runs: Run[] = [];
  let folder: string | undefined;
  try {
    let held = new Map<string, Line[]>();
    let size = 0;
    const sorted = (): Line[] => [...held.keys()].sort().flatMap((key) => held.get(key)!);
    for await (const value of values) {
      const key = keyOf(value);
      const line = `${key}\t${JSON.stringify(value)}`;
      if (!held.get(key)?.push(line)) held.set(key, [line]);
      if ((size += line.length) < runCharacters) continue;
      const path = join((folder ??= await mkdtemp(join(tmpdir(), 'dragline-'))), String(runs.length));
      await writeFile(path, `${sorted().join('\n')}\n`);
      runs.push(linesOf(path));
      held = new Map();
      size = 0;
    }
    runs.push(sorted().values());
    yield* merge<Value>(runs);
  } finally {
    for (const run of runs) await run.return?.();
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function* merge<Value>(runs: Run[]): AsyncIterable<[Value, ...Value[]]> {
  const next = async (run: Run): Promise<{ key: string; line: Line } | undefined> => {
    const step = await run.next();
    return step.done ? undefined : { key: keyIn(step.value), line: step.value };
  };
  const heads = await Promise.all(runs.map(next));
  for (;;) {
    let least: string | undefined;
    for (const head of heads) if (head && (least === undefined || head.key < least)) least = head.key;
    if (least === undefined) return;
    const group: Value[] = [];
    for (const [index, run] of runs.entries()) {
      for (let head = heads[index]; head?.key === least; head = heads[index] = await next(run)) {
        group.push(JSON.parse(head.line.slice(least.length + 1)) as Value);
      }
    }
    yield group as [Value, ...Value[]];
  }
}

/** Not with readline, which also breaks lines at characters that JSON leaves as they are. */
async function* linesOf(path: string): AsyncGenerator<Line> {
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
}
