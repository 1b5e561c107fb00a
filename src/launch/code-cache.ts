// Node 20 has no module.enableCompileCache().
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

export interface CachePlace {
  folder: string;
  /** Changes whenever the text does. V8 compares only its length. */
  version: string;
  /** What the text is run for, since each use compiles other functions. */
  name: string;
}

/** By now a run has compiled most of what it needs, and V8 has not yet dropped any of it. */
const SETTLED_MS = 2000;
/** A checksum of the rest, which V8 would run unchecked, and how long the run that wrote it had lasted. */
const HEAD_BYTES = 8;

/** Compiles `text`, with what V8 compiled in an earlier run if that was kept. No fault of the cache is an error. */
export function compileWithCache(text: string, filename: string, { folder, version, name }: CachePlace): Script {
  const file = join(folder, `${version}-${process.arch}-${process.version}-${name.replaceAll('/', '-')}`);
  const kept = read(file);
  const script = new Script(text, { filename, cachedData: kept?.code });
  const keptMs = kept && !script.cachedDataRejected ? kept.ranMs : 0;
  if (2 * keptMs > SETTLED_MS) return script;

  const began = performance.now();
  const keep = (): void => {
    process.off('exit', keep);
    const ranMs = Math.ceil(performance.now() - began);
    // A much longer run has come upon more functions.
    if (ranMs >= 2 * keptMs) write(file, version, script, ranMs);
  };
  process.on('exit', keep);
  setTimeout(keep, SETTLED_MS).unref();
  return script;
}

function read(file: string): { code: Buffer; ranMs: number } | undefined {
  try {
    const bytes = readFileSync(file);
    if (bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) return undefined;
    return { code: bytes.subarray(HEAD_BYTES), ranMs: bytes.readUInt32LE(4) };
  } catch {
    return undefined;
  }
}

function write(file: string, version: string, script: Script, ranMs: number): void {
  const folder = dirname(file);
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  try {
    mkdirSync(folder, { recursive: true });
    // First, so that a folder that cannot be written to costs nothing more.
    writeFileSync(draft, '');
    const bytes = Buffer.concat([Buffer.alloc(HEAD_BYTES), script.createCachedData()]);
    bytes.writeUInt32LE(ranMs, 4);
    bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
    writeFileSync(draft, bytes);
    renameSync(draft, file);
    for (const other of readdirSync(folder)) if (!other.startsWith(version)) rmSync(join(folder, other));
  } catch {
    // The next start is slower, and no more.
  }
}
