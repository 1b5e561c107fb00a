// Keeps V8's compiled code between runs, which saves a third of a short command's time.
// Node 20 has no module.enableCompileCache().
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

export interface CacheKey {
  folder: string;
  /** Changes whenever the text does. V8 compares only its length. */
  version: string;
  /** What the text is run for, since each use compiles other functions. */
  name: string;
}

/** By now a run has compiled most of what it needs, and V8 has not yet dropped any of it. */
const WARM_MS = 2000;
/** A checksum of the rest, which V8 would run unchecked, and how long the run that wrote it had lasted. */
const HEAD_BYTES = 8;
const WRITABLE_BY_OTHERS = 0o022;

/** Compiles `text`, with what V8 compiled in an earlier run if that was kept. No fault of the cache is an error. */
export function compileWithCache(text: string, filename: string, { folder, version, name }: CacheKey): Script {
  const file = join(folder, `${version}-${process.arch}-${process.version}-${name.replaceAll('/', '-')}`);
  const kept = read(file, version, filename);
  const script = new Script(text, { filename, cachedData: kept?.code });
  const keptMs = kept && !script.cachedDataRejected ? kept.ranMs : 0;
  if (2 * keptMs > WARM_MS) return script;

  const began = performance.now();
  const keep = (): void => {
    process.off('exit', keep);
    const ranMs = Math.ceil(performance.now() - began);
    // A much longer run has come upon more functions.
    if (ranMs >= 2 * keptMs) write(file, version, script, ranMs);
  };
  process.on('exit', keep);
  setTimeout(keep, WARM_MS).unref();
  return script;
}

/** A cache is code, so only those who could as well change the program or this process may have written it. */
function isTrusted(cache: Stats, program: Stats): boolean {
  const owners = [0, program.uid, process.geteuid?.()];
  return owners.includes(cache.uid) && (cache.mode & ~program.mode & WRITABLE_BY_OTHERS) === 0;
}

/** It covers the version too, so that an older cache cannot be given this one's name. */
const checksumOf = (bytes: Buffer, version: string): number => crc32(bytes.subarray(4), crc32(version));

function read(file: string, version: string, program: string): { code: Buffer; ranMs: number } | undefined {
  try {
    const bytes = withFile(openSync(file, 'r'), (opened) =>
      isTrusted(fstatSync(opened), statSync(program)) ? readFileSync(opened) : undefined,
    );
    if (!bytes || bytes.readUInt32LE(0) !== checksumOf(bytes, version)) return undefined;
    return { code: bytes.subarray(HEAD_BYTES), ranMs: bytes.readUInt32LE(4) };
  } catch {
    return undefined;
  }
}

function write(file: string, version: string, script: Script, ranMs: number): void {
  const folder = dirname(file);
  try {
    mkdirSync(folder, { recursive: true });
    // A new file is ours, whoever wrote the old one. A reader tells by the checksum that it is not yet whole.
    rmSync(file, { force: true });
    // Opened first, so that a folder that cannot be written to costs nothing more.
    withFile(openSync(file, 'wx', 0o644), (opened) => {
      const bytes = Buffer.concat([Buffer.alloc(HEAD_BYTES), script.createCachedData()]);
      bytes.writeUInt32LE(ranMs, 4);
      bytes.writeUInt32LE(checksumOf(bytes, version), 0);
      writeFileSync(opened, bytes);
    });
    for (const other of readdirSync(folder)) if (!other.startsWith(version)) rmSync(join(folder, other));
  } catch {
    // The next start is slower, and no more.
  }
}

function withFile<Result>(opened: number, use: (opened: number) => Result): Result {
  try {
    return use(opened);
  } finally {
    closeSync(opened);
  }
}
