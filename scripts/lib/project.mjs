// What the build, start and test scripts share. They run before anything is installed, so they use only Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(ROOT, 'dist/src/apps/cli/main.js');
/** The modules of src/ that a process or a thread starts with. */
export const STARTS = [
  'apps/cli/main',
  'crawls/threads/thread',
  'crawls/threads/callbacks/main',
  'devtools/debug/spider-thread-main',
  'apps/console/jobs/jobs',
];

/** A compiled module, by its path in dist/. */
export const importBuilt = (path) => import(pathToFileURL(join(ROOT, 'dist', path)).href);

export function readIfPresent(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    return undefined;
  }
}

/** The script behind a package's command, to be run by this Node on any system. */
export function commandOf(packageName, command) {
  const manifest = join(ROOT, 'node_modules', packageName, 'package.json');
  return join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin[command]);
}

/** Runs Node on the terminal and gives its exit status. A signal is left to the child, so that it can end cleanly. */
export async function runNode(args, options) {
  const child = spawn(process.execPath, args, { stdio: 'inherit', ...options });
  // A terminal sends Ctrl-C to the child itself, and a second one would mean "at once".
  const onTerminal = process.stdin.isTTY || process.stderr.isTTY;
  const pass = (signal) => (signal === 'SIGINT' && onTerminal) || child.kill(signal);
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, pass);
  try {
    const [status, signal] = await once(child, 'exit');
    return status ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of signals) process.off(signal, pass);
  }
}

/** Ends with the status that `script` returns, or with its error's message and no stack. */
export async function main(script) {
  try {
    process.exitCode = await script();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
