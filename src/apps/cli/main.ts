// The `dragline` program. It runs the command that program.ts parses, and turns an error into words and an exit status.
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { CommanderError } from 'commander';
import { codeOf, DraglineError, UsageError, withHint } from '../../util/errors.ts';
import { hidePasswords } from '../../util/text/hide-passwords.ts';
import { refuseUnknownCommand } from './help.ts';
import { createProgram } from './program.ts';
import { sayWith } from './terminal.ts';
import { withFlags } from './wording.ts';
import '../../features/index.ts';

function exitStatusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const message =
    error instanceof DraglineError
      ? hidePasswords(withFlags(withHint(error)))
      : `this is a fault in Dragline. Please report it.\n${(error as Error | undefined)?.stack ?? String(error)}`;
  sayWith({ level: 'error' }, `dragline: ${message}`);
  return error instanceof UsageError ? 2 : 1;
}

// The AWS SDK would otherwise print several lines about its future needs before every command.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

// The work goes on without its log, whether the reader or the terminal has gone or the disk is full.
process.stderr.on('error', () => {});
// Node aborts as it exits if it cannot restore a terminal's settings, but passes over one that is closed.
const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
process.on('exit', () => {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
});

let closedPipe: Error | undefined;
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE' && !process.stdout.isTTY) throw error;
  closedPipe = error;
  // The reader has seen enough, as `head` does. A writer that listens for this too may still owe other outputs.
  if (process.stdout.listenerCount('error') === 1) process.exit();
});

async function main(): Promise<void> {
  try {
    const program = createProgram();
    refuseUnknownCommand(program, process.argv.slice(2));
    await program.parseAsync();
  } catch (error) {
    if (!closedPipe || error !== closedPipe) process.exitCode = exitStatusFor(error);
  }
  // A spider's file may have left a timer or a socket open.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit();
}

void main();
