// The commands that try a project's stack with no AWS account.
import type { Command } from 'commander';
import { EMULATOR_PORT } from '../../../../devtools/emulator/environment.ts';
import { addCommand, addPair, wholeNumberFrom } from '../../options.ts';

export function defineEmulatorCommands(program: Command): void {
  const emulator = program.command('emulator').description('Run an AWS emulator on this machine, and deploy to it.');
  const load = () => import('./emulator.ts');

  addCommand(emulator, 'start', 'Run the emulator, until stopped. It needs Python.', '--port 4567', { isDefault: true })
    .option('--port <number>', 'the port, or 0 for any that is free', wholeNumberFrom(0, 65_535), EMULATOR_PORT)
    .action(async (options) => (await load()).start(options));

  addCommand(emulator, 'deploy', 'Deploy the project’s stack to the emulator.', '-c memoryMb=1024')
    .option('--endpoint <url>', `the emulator (default: AWS_ENDPOINT_URL, or http://127.0.0.1:${EMULATOR_PORT})`)
    .option('-c, --context <name=value>', 'an option of the stack, as for cdk deploy', addPair)
    .option('--spiders <folder>', 'deploy these spiders, in place of the project’s')
    .option('--pictures <value>', 'false leaves out the picture decoder and the match function')
    .option('--no-event-sources', 'start no function, and leave the crawling to `dragline work`')
    .action(async (options) => (await load()).deploy(options));
}
