import { InvalidArgumentError, Option, type Command, type CommandOptions } from 'commander';
import type { BackendOptions } from '../../crawls/open-backend.ts';
import { enterEmulator } from '../../devtools/emulator/environment.ts';
import { defaultStateFolder } from '../../spider/loader/project-root.ts';
import { parseDuration } from '../../util/duration.ts';
import { formatCount } from '../../util/text/figures.ts';

type Pairs = Record<string, string>;

export interface StartFlags extends BackendOptions {
  file?: string[];
  arg?: Pairs;
  set?: Pairs;
}

export const CRAWL_ARGUMENT = 'a crawl’s id, or a spider’s name for its latest crawl';

export const COMMON_OPTIONS = 'Options of every command:';

const added = new WeakMap<Command, { example: string; isDefault: boolean }>();

export const exampleOf = (command: Command): string | undefined => added.get(command)?.example;

/** Whether it runs when its parent is given no command. */
export const isDefault = (command: Command): boolean => added.get(command)?.isDefault ?? false;

/** As it is typed, such as `dragline finds mark`. */
export function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

/** A command with the options that every command takes. `example` is what follows its name. */
export function addCommand(
  parent: Command,
  name: string,
  description: string,
  example: string,
  how?: CommandOptions,
): Command {
  const command = parent.command(name, how);
  added.set(command, { example: `${pathOf(command)} ${example}`.trim(), isDefault: how?.isDefault ?? false });
  return command
    .description(description)
    .addHelpText('after', `\nExample:\n  ${exampleOf(command)}`)
    .optionsGroup(COMMON_OPTIONS)
    .option('--state <dir>', 'the folder for local crawls', defaultStateFolder())
    .addOption(
      new Option('--backend <name>', 'where crawls are kept').choices(['local', 'aws', 'emulator']).default('local'),
    )
    .addOption(new Option('--stack <name>', 'the AWS stack').env('DRAGLINE_STACK').default('Dragline'))
    .optionsGroup('Options:')
    .hook('preAction', chooseEmulator);
}

/** The emulator is the AWS backend, in an environment that leads nowhere else. */
function chooseEmulator(command: Command): void {
  if (command.getOptionValue('backend') !== 'emulator') return;
  enterEmulator();
  command.setOptionValue('backend', 'aws');
}

export function withStartOptions(command: Command): Command {
  const seeded = command
    .argument('<spider>', 'a spider’s name or file, or a URL')
    .argument('[url...]', 'seeds, in place of the spider’s own')
    .option('--file <seeds>', 'a list of seeds: a path, - or s3://…', repeated);
  return withSettingOption(withArgumentOption(seeded));
}

export function withArgumentOption(command: Command): Command {
  return command.option('-a, --arg <name=value>', 'an argument for the spider', addPair);
}

export function withSettingOption(command: Command): Command {
  return command.option('-s, --set <name=value>', 'a setting', addPair);
}

export function withOutputOptions(command: Command): Command {
  const overwrite = new Option('-O <place>', 'the same as -o, which always replaces a file').argParser(repeated);
  overwrite.attributeName = () => 'output';
  return command
    .option(
      '-o, --output <place>',
      'a file, - for standard output, s3://… or a database’s URL; may be repeated',
      repeated,
    )
    .addOption(overwrite)
    .option('--format <name>', 'jsonl, json, csv, tsv, xml or parquet, if a file’s ending does not say')
    .option('--fields <names>', 'only these fields in files, as in title,price', listed);
}

/** Collects the values of an option that may be given many times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const listed = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.trim().split(/\s*,\s*/)];

/** Reads an option's value as a whole number within bounds. */
export function wholeNumberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    const number = /^\d+([,_]\d{3})*$/.test(text) ? Number(text.replaceAll(/\D/g, '')) : NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${formatCount(most)}.`);
  };
}

export function addPair(text: string, pairs: Pairs = {}): Pairs {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...pairs, [text.slice(0, equals).trim()]: text.slice(equals + 1) };
}

export function withSince(command: Command): Command {
  return command.option('--since <when>', 'a span such as 10m or 7d, or a time in UTC such as 2026-03-01', readSince);
}

/** A span back from now, or a time, which is in UTC unless it names a zone, as the times that are printed are. */
function readSince(typed: string): number {
  const text = typed.trim();
  const span = parseDuration(text.replace(/ ago$/i, ''));
  if (span >= 0) return Math.max(0, Date.now() - span);

  const [, day, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  const at = Date.parse(`${day}T${time}${zone}`);
  // The parser takes 31 February for a day in March.
  if (!Number.isNaN(at) && new Date(day!).toISOString().startsWith(day!)) return at;
  throw new InvalidArgumentError('Give a span such as 10m, 2h or 7d, or a time in UTC such as 2026-03-01T12:00.');
}
