import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';

type Pairs = Record<string, string>;

/** Where a command finds its crawls. */
export interface PlaceOptions {
  state: string;
  backend: 'local' | 'aws';
  stack: string;
}

export interface StartOptions extends PlaceOptions {
  file?: string[];
  arg?: Pairs;
  set?: Pairs;
}

/** Each command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('dragline')
    .description('A web crawler that loses nothing, on a laptop or on AWS.')
    .version(version())
    .exitOverride();
  const command = (name: string, description: string, example: string): Command =>
    program
      .command(name)
      .description(description)
      .addHelpText('after', `\nExample:\n  dragline ${name} ${example}`)
      .option('--state <dir>', 'the folder for local crawls', '.dragline')
      .addOption(new Option('--backend <name>', 'where crawls are kept').choices(['local', 'aws']).default('local'))
      .addOption(new Option('--stack <name>', 'the AWS stack').env('DRAGLINE_STACK').default('Dragline'));
  const starter = (...about: Parameters<typeof command>): Command =>
    command(...about)
      .argument('<spider>', 'a spider’s name or file, or a URL')
      .argument('[url...]', 'seeds, in place of the spider’s own')
      .option('--file <seeds>', 'a list of seeds: a path, - or s3://…', (file, files: string[] = []) => [
        ...files,
        file,
      ])
      .option('-a, --arg <name=value>', 'an argument for the spider', addPair)
      .option('-s, --set <name=value>', 'a setting', addPair);
  const aboutCrawl = ['<crawl>', 'a crawl’s id, or a spider’s name for its latest crawl'] as const;

  starter(
    'crawl',
    'Run a crawl to its end, or go on with one that was interrupted.',
    'https://example.com/ -o pages.jsonl',
  )
    .option('-o, --output <file>', 'where to write the items: .jsonl, .json, or - for standard output')
    .addOption(new Option('--resume', 'go on with the unfinished crawl although it has changed').conflicts('fresh'))
    .option('--fresh', 'stop the unfinished crawl and start a new one')
    .action(async (spider, urls, options) => (await import('./commands/crawl.ts')).crawl(spider, urls, options));

  starter(
    'seed',
    'Add requests to a crawl, starting it if need be, and return.',
    'site --file sites.csv --backend aws',
  ).action(async (spider, urls, options) => (await import('./commands/seed.ts')).seed(spider, urls, options));

  command('work', 'Be a worker until stopped.', 'quotes')
    .argument('[spider]', 'work on this spider’s crawls alone')
    .action(async (spider, options) => (await import('./commands/work.ts')).work(spider, options));

  command('status', 'Show one crawl, or list them all.', 'quotes --json')
    .argument('[crawl]', aboutCrawl[1])
    .option('--json', 'print JSON')
    .action(async (crawl, options) => (await import('./commands/status.ts')).status(crawl, options));

  command('export', 'Write a crawl’s items, each once.', 'quotes -o quotes.jsonl')
    .argument(...aboutCrawl)
    .option('-o, --output <file>', '.jsonl, .json, or - for standard output', '-')
    .option('--images', 'list the stored pictures instead')
    .action(async (crawl, options) => (await import('./commands/export.ts')).exportCrawl(crawl, options));

  const switches = {
    pause: 'Have all workers leave a crawl alone until it is resumed.',
    resume: 'Let a paused crawl go on.',
    stop: 'End a crawl for good, keeping what it has.',
  };
  for (const [name, description] of Object.entries(switches) as [keyof typeof switches, string][]) {
    command(name, description, 'quotes')
      .argument(...aboutCrawl)
      .action(async (crawl, options) => (await import('./commands/switches.ts'))[name](crawl, options));
  }
  return program;
}

function addPair(text: string, pairs: Pairs = {}): Pairs {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...pairs, [text.slice(0, equals).trim()]: text.slice(equals + 1) };
}

function version(): string {
  const manifest = readFileSync(new URL('../../../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}
