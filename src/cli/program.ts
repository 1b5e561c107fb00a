import { Command } from 'commander';
import { manifestIn, OWN_FOLDER } from '../project/this-copy.ts';
import { defineCatalogueCommands } from './catalogue-commands.ts';
import { defineConsoleCommands } from './console-commands.ts';
import { defineCrawlCommands } from './crawl-commands.ts';
import { defineDoctorCommands } from './doctor-commands.ts';
import { defineFindsCommands } from './finds-commands.ts';
import { defineScheduleCommands } from './schedule-commands.ts';
import { defineJournalCommands } from './journal-commands.ts';
import { defineHostCommands } from './host-commands.ts';
import { defineProjectCommands } from './project-commands.ts';
import { defineDebugCommands } from './debug-commands.ts';
import { defineArchiveCommands } from './archive-commands.ts';
import { defineRenderCommands } from './render-commands.ts';
import { teachManners } from './manners.ts';
import { definePictureCommands } from './picture-commands.ts';

/** By their headings in the help. */
const GROUPS = {
  'Crawl:': [defineCrawlCommands, defineConsoleCommands],
  'Write spiders:': [defineProjectCommands],
  'Try a spider:': [defineDebugCommands],
  'See what happened:': [defineJournalCommands],
  'Keep crawls running:': [defineScheduleCommands, defineHostCommands, defineDoctorCommands],
  'Pictures, and copies of yours:': [definePictureCommands, defineCatalogueCommands, defineFindsCommands],
  'Archives and the browser:': [defineArchiveCommands, defineRenderCommands],
};

/** Each command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('dragline')
    .description('A web crawler that loses nothing, on a laptop or on AWS.')
    .version(manifestIn(OWN_FOLDER).version)
    .exitOverride();
  for (const [heading, definers] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const define of definers) define(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', 'Show a command’s options, with an example.');
  teachManners(program);
  return program;
}
