// npm start -- [URL] [crawl flags]: crawls a site, or the bundled demo, and shows the first items.
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { build } from './lib/build.mjs';
import { serveDemo } from './lib/demo.mjs';
import { main, PROGRAM, runNode } from './lib/project.mjs';

const SHOWN_ITEMS = 5;
const SHOWN_CHARACTERS = 200;

/** Only as much as is needed to tell a URL from a flag's value. The crawl command checks the rest. */
function understand(args) {
  const withValue = (short) => ({ type: 'string', ...(short && { short }) });
  const options = {
    output: withValue('o'),
    set: withValue('s'),
    arg: withValue('a'),
    file: withValue(),
    state: withValue(),
    backend: withValue(),
    help: { type: 'boolean', short: 'h' },
  };
  const { values, positionals } = parseArgs({ args, options, strict: false });
  return { ...values, target: positionals[0] };
}

/** Each site has a file of its own, so that one crawl does not replace another's items. */
function fileNameFor(target) {
  const name = (URL.canParse(target) && new URL(target).host) || target;
  return `${
    name
      .replaceAll(/[^\w.]+/g, '-')
      .replace(/^[.-]+/, '')
      .slice(0, 100) || 'items'
  }.jsonl`;
}

async function showFirstItems(file) {
  const input = createReadStream(file);
  const lines = [];
  for await (const line of createInterface({ input })) if (lines.push(line) > SHOWN_ITEMS) break;
  input.destroy();
  if (lines.length === 0) return;

  console.error(lines.length > SHOWN_ITEMS ? `\nThe first ${SHOWN_ITEMS} items:` : '\nThe items:');
  for (const line of lines.slice(0, SHOWN_ITEMS)) {
    // Text from the web must not steer the terminal.
    const text = line.replaceAll(/\p{Cc}/gu, ' ');
    console.log(text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text);
  }
  if (lines.length > SHOWN_ITEMS) console.error(`The rest are in ${file}`);
}

await main(async () => {
  build();
  // npm runs scripts in the project's root, but paths mean what they meant where they were typed.
  if (process.env.npm_lifecycle_event === 'start' && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);

  const args = process.argv.slice(2);
  const given = understand(args);
  if (given.help) return runNode([PROGRAM, 'crawl', '--help']);

  const demo = given.target || given.file ? undefined : await serveDemo();
  if (demo) console.error(`Crawling the demo site at ${demo.url} (to crawl another: npm start -- <URL>)`);
  const start = demo ? [demo.url, '--fresh'] : given.target ? [] : ['site'];
  const state = typeof given.state === 'string' ? given.state : '.dragline';
  const output = given.output ?? join(state, fileNameFor(demo ? 'demo' : (given.target ?? 'site')));
  try {
    const status = await runNode([PROGRAM, 'crawl', ...start, ...(given.output ? [] : ['-o', output]), ...args]);
    if (status === 0 && /\.(jsonl|ndjson)$/i.test(output) && existsSync(output)) await showFirstItems(output);
    return status;
  } finally {
    demo?.stop();
  }
});
