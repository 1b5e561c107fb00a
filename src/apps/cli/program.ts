import { Command } from 'commander';
import { OWN_FOLDER, packageJsonIn } from '../../spider/loader/this-copy.ts';
import { defineCatalogueCommands, defineFindsCommands } from './commands/copies/index.ts';
import { defineConsoleCommand, defineCrawlCommands, defineRetryAndDeleteCommands } from './commands/crawl/index.ts';
import { defineDebugCommands } from './commands/debug/index.ts';
import { defineEmulatorCommands } from './commands/emulator/index.ts';
import { defineHostRuleCommands } from './commands/host-rules/index.ts';
import { defineImageCommands } from './commands/images/index.ts';
import { defineMonitoringCommands } from './commands/monitoring/index.ts';
import { definePeopleCommands } from './commands/people/index.ts';
import { defineDoctorCommand, defineProjectCommands } from './commands/project/index.ts';
import { defineRenderCommands } from './commands/render/index.ts';
import { defineScheduleCommands, defineWatchCommand } from './commands/schedules/index.ts';
import { defineWarcCommands } from './commands/warc/index.ts';
import { configureHelp } from './help.ts';

/** By their headings in the help. */
const GROUPS = {
  'Crawl:': [defineCrawlCommands, defineConsoleCommand, definePeopleCommands],
  'Write spiders:': [defineProjectCommands, defineEmulatorCommands],
  'Try a spider:': [defineDebugCommands],
  'See what happened:': [defineMonitoringCommands],
  'Keep crawls running:': [
    defineScheduleCommands,
    defineRetryAndDeleteCommands,
    defineHostRuleCommands,
    defineDoctorCommand,
  ],
  'Pictures, and copies of yours:': [
    defineImageCommands,
    defineCatalogueCommands,
    defineWatchCommand,
    defineFindsCommands,
  ],
  'Archives and the browser:': [defineWarcCommands, defineRenderCommands],
};

/** Each command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('dragline')
    .description('A web crawler that loses nothing, on a laptop or on AWS.')
    .version(packageJsonIn(OWN_FOLDER).version)
    .exitOverride();
  for (const [heading, definers] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const define of definers) define(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', 'Show a command’s options, with an example.');
  configureHelp(program);
  return program;
}
