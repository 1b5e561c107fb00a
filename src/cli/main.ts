import { CommanderError } from 'commander';
import { codeOf, DraglineError, UsageError } from '../errors.ts';
import { hidePasswords } from '../text/hide-passwords.ts';
import { refuseUnknownCommand } from './manners.ts';
import { createProgram } from './program.ts';
import { sayWith } from './terminal.ts';

function exitStatusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const message =
    error instanceof DraglineError
      ? hidePasswords(error.message)
      : `this is a fault in Dragline. Please report it.\n${(error as Error | undefined)?.stack ?? String(error)}`;
  sayWith({ level: 'error' }, `dragline: ${message}`);
  return error instanceof UsageError ? 2 : 1;
}

// The AWS SDK would otherwise print several lines about its future needs before every command.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

let closedPipe: Error | undefined;
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
    closedPipe = error;
    // A writer that listens for this too stops by itself. A feed's command may still owe other outputs.
    if (stream === process.stdout && stream.listenerCount('error') > 1) return;
    // The reader has seen enough, as `head` does. If it was reading the log, the work may be unfinished.
    process.exit(stream === process.stdout ? process.exitCode : 1);
  });
}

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
