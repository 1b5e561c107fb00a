import { Option, type Command } from 'commander';
import { addCommand, CRAWL_ARGUMENT, withStartOptions } from './options.ts';

const SWITCHES = [
  ['pause', 'Have all workers leave a crawl alone until it is resumed.'],
  ['resume', 'Let a paused crawl go on.'],
  ['stop', 'End a crawl for good, keeping what it has.'],
] as const;

export function defineCrawlCommands(program: Command): void {
  const command = addCommand.bind(undefined, program);

  withStartOptions(command('crawl', 'Run a crawl to its end, or resume one.', 'https://example.com/ -o pages.jsonl'))
    .option('-o, --output <file>', 'where to write the items: a file, or - for standard output')
    .addOption(new Option('--resume', 'go on with the unfinished crawl although it has changed').conflicts('fresh'))
    .option('--fresh', 'stop the unfinished crawl and start a new one')
    .action(async (spider, urls, options) => (await import('./commands/crawl.ts')).crawl(spider, urls, options));

  withStartOptions(
    command('seed', 'Add requests, starting the crawl if need be, and return.', 'site --file sites.csv'),
  ).action(async (spider, urls, options) => (await import('./commands/seed.ts')).seed(spider, urls, options));

  command('work', 'Be a worker until stopped.', 'quotes')
    .argument('[spider]', 'work on this spider’s crawls alone')
    .action(async (spider, options) => (await import('./commands/work.ts')).work(spider, options));

  command('status', 'Show one crawl, or list them all.', 'quotes --json')
    .argument('[crawl]', CRAWL_ARGUMENT)
    .option('--json', 'print JSON')
    .action(async (crawl, options) => (await import('./commands/status.ts')).status(crawl, options));

  command('export', 'Write a crawl’s items, each once.', 'quotes -o quotes.jsonl')
    .argument('<crawl>', CRAWL_ARGUMENT)
    .option('-o, --output <file>', 'a file, or - for standard output', '-')
    .option('--images', 'list the stored pictures instead')
    .action(async (crawl, options) => (await import('./commands/export.ts')).exportCrawl(crawl, options));

  for (const [name, description] of SWITCHES) {
    command(name, description, 'quotes')
      .argument('<crawl>', CRAWL_ARGUMENT)
      .action(async (crawl, options) => (await import('./commands/switches.ts'))[name](crawl, options));
  }
}
