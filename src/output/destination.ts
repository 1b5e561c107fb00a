import { randomUUID } from 'node:crypto';
import { constants, createWriteStream } from 'node:fs';
import { access, mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, DraglineError, messageOf, UsageError } from '../errors.ts';

export const STANDARD_OUTPUT = '-';

/** Refuses a path that cannot be written, before any work is spent on it. */
export async function checkDestination(path: string): Promise<void> {
  if (path === STANDARD_OUTPUT) return;
  const existing = await stat(path).catch(() => undefined);
  if (path === '' || /[\\/]$/.test(path) || existing?.isDirectory()) {
    throw new UsageError(`-o needs a file, and "${path}" is a folder. Try -o ${join(path, 'items.jsonl')}`);
  }
  if (existing && !existing.isFile()) return;
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (cause) {
    throw new UsageError(`Cannot write ${path}: ${messageOf(cause)}. Give -o another place.`, { cause });
  }
}

/** A file is written beside its place and then renamed, so it is never seen half-written. */
export async function writeWhole(path: string, chunks: AsyncIterable<string>): Promise<void> {
  if (path === STANDARD_OUTPUT) {
    // A reader that has seen enough, as `head` does, is no fault.
    return pipeline(chunks, process.stdout, { end: false }).catch((error: unknown) => {
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  }
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path));

  const target = existing ? await realpath(path) : path;
  const temporary = join(dirname(target), `.${basename(target).slice(0, 100)}.${randomUUID().slice(0, 8)}.part`);
  try {
    await pipeline(chunks, createWriteStream(temporary, { flush: true, mode: existing?.mode }));
    await rename(temporary, target);
  } catch (cause) {
    await rm(temporary, { force: true });
    if (cause instanceof DraglineError || !codeOf(cause)) throw cause;
    const advice = 'The items are safe: run the command again once that is mended.';
    throw new DraglineError(`Cannot write ${path}: ${messageOf(cause)}. ${advice}`, { cause });
  }
}
