import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export function findProgram(name, more = []) {
  const folders = [...more, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Gives the program's output. If it fails, the error is `failure` and the last that it said. */
export async function runQuietly(command, args, failure) {
  try {
    return (await promisify(execFile)(command, args, { maxBuffer: Infinity })).stdout;
  } catch (cause) {
    throw new Error(`${failure}\n${lastLines(`${cause.stdout}${cause.stderr}` || cause.message)}`, { cause });
  }
}

export function lastLines(text) {
  return text.trimEnd().split('\n').slice(-8).join('\n');
}
