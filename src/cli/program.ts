import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { defineCatalogueCommands } from './catalogue-commands.ts';
import { defineCrawlCommands } from './crawl-commands.ts';
import { defineFindsCommands } from './finds-commands.ts';
import { defineScheduleCommands } from './schedule-commands.ts';
import { defineJournalCommands } from './journal-commands.ts';
import { defineHostCommands } from './host-commands.ts';
import { defineProjectCommands } from './project-commands.ts';
import { defineDebugCommands } from './debug-commands.ts';
import { defineArchiveCommands } from './archive-commands.ts';
import { hidePasswords } from './hide-passwords.ts';
import { definePictureCommands } from './picture-commands.ts';

/** Each command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('dragline')
    .description('A web crawler that loses nothing, on a laptop or on AWS.')
    .version(version())
    .configureOutput({ outputError: (text, write) => write(hidePasswords(text)) })
    .exitOverride();
  defineCrawlCommands(program);
  defineScheduleCommands(program);
  defineJournalCommands(program);
  defineHostCommands(program);
  defineProjectCommands(program);
  defineDebugCommands(program);
  defineArchiveCommands(program);
  definePictureCommands(program);
  defineCatalogueCommands(program);
  defineFindsCommands(program);
  return program;
}

function version(): string {
  const manifest = readFileSync(new URL('../../../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}
