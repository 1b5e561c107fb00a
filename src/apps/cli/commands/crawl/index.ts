// The commands that start, watch, steer, export and delete crawls.
import { Option, type Command } from 'commander';
import {
  addCommand,
  CRAWL_ARGUMENT,
  repeated,
  wholeNumberFrom,
  withOutputOptions,
  withSettingOption,
  withStartOptions,
} from '../../options.ts';

const SWITCHES = [
  ['pause', 'Have all workers leave a crawl alone until it is resumed.'],
  ['resume', 'Let a paused crawl go on.'],
  ['stop', 'End a crawl for good, keeping what it has.'],
] as const;

const threadsOption = (): Option =>
  new Option('--threads <count>', 'work in this many threads (default: more than 1 only for slow callbacks)').argParser(
    wholeNumberFrom(1, 64),
  );

export function defineCrawlCommands(program: Command): void {
  const command = addCommand.bind(undefined, program);

  const crawling = command('crawl', 'Run a crawl to its end, or resume one.', 'https://example.com/ -o pages.jsonl');
  withOutputOptions(withStartOptions(crawling))
    .alias('runspider')
    .addOption(new Option('--resume', 'go on with the unfinished crawl although it has changed').conflicts('fresh'))
    .option('--fresh', 'stop the unfinished crawl and start a new one')
    .addOption(threadsOption())
    .action(async (spider, urls, options) => {
      if (options.backend === 'local') (await import('../../../../crawls/threads/thread-start.ts')).startSpareThread();
      return (await import('./crawl.ts')).crawl(spider, urls, options);
    });

  withStartOptions(command('seed', 'Add requests, starting the crawl if need be, and return.', 'site --file sites.csv'))
    .option('-o, --output <url>', 'a database to deliver the items to; may be repeated', repeated)
    .action(async (spider, urls, options) => (await import('./seed.ts')).seed(spider, urls, options));

  command('work', 'Be a worker until stopped.', 'quotes')
    .argument('[spider]', 'work on this spider’s crawls alone')
    .addOption(threadsOption())
    .addOption(new Option('--log-format <name>', 'how to write the log').choices(['text', 'json']).default('text'))
    .action(async (spider, options) => (await import('./work.ts')).work(spider, options));

  command('status', 'Show one crawl, or list them all.', 'quotes --json')
    .argument('[crawl]', CRAWL_ARGUMENT)
    .option('--all', 'list every crawl, or every host of one crawl')
    .option('--json', 'print JSON')
    .action(async (crawl, options) => (await import('./status.ts')).status(crawl, options));

  withOutputOptions(command('export', 'Write a crawl’s items, each once.', 'quotes -o quotes.jsonl'))
    .argument('<crawl>', CRAWL_ARGUMENT)
    .option('--force', 'replace a file or the latest rows although the crawl is unfinished or not sound')
    .option('--changes', 'only the new, changed and removed items, each labelled in the field _change')
    .option('--since <crawl>', 'the crawl to compare with (default: the last sound one before it); implies --changes')
    .action(async (crawl, options) => (await import('./export.ts')).exportCrawl(crawl, options));

  for (const [name, description] of SWITCHES) {
    command(name, description, 'quotes')
      .argument('<crawl>', CRAWL_ARGUMENT)
      .action(async (crawl, options) => (await import('./control.ts'))[name](crawl, options));
  }
}

export function defineConsoleCommand(program: Command): void {
  addCommand(program, 'console', 'Build, debug, run and watch crawls in your browser.', '--port 8080')
    .option('--port <number>', 'on 127.0.0.1; the default is 5280, or any that is free', wholeNumberFrom(0, 65_535))
    .optionsGroup('For a team that signs in:')
    .option('--issuer <url>', 'the OpenID Connect issuer')
    .option('--client-id <id>', 'the console’s id there; its secret is read from DRAGLINE_CLIENT_SECRET')
    .option('--address <url>', 'the console’s public https:// address')
    .option('--listen <ip>', 'the interface to listen on, in place of 127.0.0.1')
    .option('--operator <email>', 'one of the first operators; may be repeated', repeated)
    .option('--trust-emails', 'take addresses for verified if the issuer does not say')
    .option('--allow-range <range>', 'a private address or range that they may reach; may be repeated', repeated)
    .option('--allow-secret <name=hosts>', 'a secret that they may use, and where; may be repeated', repeated)
    .action(async (options) => (await import('./console.ts')).runConsole(options));
}

export function defineRetryAndDeleteCommands(program: Command): void {
  withSettingOption(addCommand(program, 'retry', 'Queue a crawl’s failed requests again.', 'quotes --reason timeout'))
    .argument('<crawl>', CRAWL_ARGUMENT)
    .option(
      '--reason <name>',
      'only those that failed for this reason, or were skipped as blocklisted or max-pages; may be repeated',
      repeated,
    )
    .option('--host <domain>', 'only those on this domain; may be repeated', repeated)
    .option('--url <url>', 'only this one; may be repeated', repeated)
    .action(async (crawl, options) => (await import('./retry.ts')).retry(crawl, options));

  addCommand(program, 'delete', 'Remove an ended crawl and all its data.', 'quotes-20260131-020000-k3x9')
    .argument('<crawl>', CRAWL_ARGUMENT)
    .option('-y, --yes', 'do not ask first')
    .action(async (crawl, options) => (await import('./delete.ts')).remove(crawl, options));
}
