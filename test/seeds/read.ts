import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSeeds, type Seed, type SeedProblem } from '../../src/seeds/index.ts';

export async function readFrom(source: string) {
  const [seeds, problems]: [Seed[], SeedProblem[]] = [[], []];
  for await (const seed of readSeeds(source, { onProblem: (problem) => problems.push(problem) })) seeds.push(seed);
  return { seeds, problems };
}

/** Reads a file with this content, and a name that gives nothing away. */
export async function read(content: string | Uint8Array) {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-seeds-'));
  try {
    writeFileSync(join(folder, 'seeds'), content);
    return await readFrom(join(folder, 'seeds'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
