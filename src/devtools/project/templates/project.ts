// The text of the files that `dragline init` and `dragline new` write.
import { SETTINGS_FILE } from '../../../spider/loader/project-root.ts';
import type { ThisCopy } from '../../../spider/loader/this-copy.ts';
import { SAMPLE_URL } from '../../sample/address.ts';
import { AWS_FILES, AWS_SCRIPTS, CDK_PACKAGES } from './aws.ts';

const TOOLS = ['@types/node', 'typescript', 'vitest'];

export interface ProjectOptions {
  /** Whether it gets a stack, and the CDK to deploy that with. */
  aws: boolean;
}

const json = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

export function dependenciesOn(
  copy: ThisCopy,
  { aws }: ProjectOptions,
): Record<'dependencies' | 'devDependencies', Record<string, string>> {
  const tools = [...TOOLS, ...(aws ? CDK_PACKAGES : [])].sort();
  return {
    dependencies: { dragline: copy.specifier },
    devDependencies: Object.fromEntries(tools.map((tool) => [tool, copy.versionOf(tool)])),
  };
}

export const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    lib: ['es2023'],
    module: 'preserve',
    types: ['node'],
    strict: true,
    allowJs: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: [SETTINGS_FILE, 'spiders', 'test', 'infra'],
};

const SETTINGS = `import type { Settings } from 'dragline';

// For all of this project's spiders. A spider's own settings, DRAGLINE_… variables and -s win over these.
// \`dragline settings\` lists them all.
export default {
  // A cap while you are trying things out. Raise it for a real crawl.
  maxPages: 10_000,
  // Where a site's owner can reach you. It joins the User-Agent.
  // contact: 'you@example.com',
  // delayMs: 2000,
} satisfies Partial<Settings>;
`;

const SPIDER = `import { defineSpider } from 'dragline';

// It crawls the site that \`dragline sample\` serves.
export default defineSpider({
  name: 'photos',
  startUrls: ['${SAMPLE_URL}'],
  *parse(page) {
    for (const photo of page.css('.photo')) {
      yield { title: photo.css('h2').text(), price: photo.css('.price').text() };
    }
    yield* page.follow('a[rel=next]');
  },
  contracts: [{ url: '${SAMPLE_URL}', items: 10, requests: 1, fields: ['title', 'price'] }],
});
`;

const TEST = `import { runCallback } from 'dragline/testing';
import { expect, it } from 'vitest';
import photos from '../spiders/photos.ts';

// For a real page, save it with \`dragline fetch URL > test/page.html\` and read that file.
const html = \`
  <article class="photo"><h2>Harbour at dawn</h2> <span class="price">$12</span></article>
  <a rel="next" href="/page/2">Next</a>\`;

it('reads each photo and goes on to the next page', async () => {
  const { items, requests } = await runCallback(photos, html, { url: 'https://example.com/' });
  expect(items).toEqual([{ title: 'Harbour at dawn', price: '$12' }]);
  expect(requests.map(({ url }) => url)).toEqual(['https://example.com/page/2']);
});
`;

const readme = (name: string, { aws }: ProjectOptions): string => `# ${name}

Spiders for Dragline.

\`\`\`sh
npm install
npx dragline sample                          # a site to practise on: leave it running in another terminal
npx dragline crawl photos -o photos.csv

npx dragline new shop https://example.com/   # a spider of your own, in spiders/
npx dragline shell https://example.com/      # try selectors
npx dragline check                           # types, and each spider's contracts
npm test                                     # callbacks on saved HTML, with no network
\`\`\`

Settings for all the spiders are in \`${SETTINGS_FILE}\`. \`npx dragline --help\` lists the commands.

To run on AWS: ${aws ? '' : '`npx dragline init` adds the stack, and names the packages to install. Then '}\`npx cdk bootstrap\` once, then \`npx cdk deploy\`, and add \`--backend aws\` to the commands.

To try that first with no account, on an emulator that needs Python 3.10 or later:

\`\`\`sh
npx dragline emulator                        # leave it running in another terminal
npx dragline emulator deploy
npx dragline crawl photos --backend emulator -o photos.csv
\`\`\`
`;

/** The files of a new project, by their paths in it. */
export function projectFiles(name: string, copy: ThisCopy, options: ProjectOptions): Record<string, string> {
  const scripts = { test: 'vitest run --dir test', check: 'dragline check', ...(options.aws && AWS_SCRIPTS) };
  return {
    'package.json': json({ name, private: true, type: 'module', scripts, ...dependenciesOn(copy, options) }),
    [SETTINGS_FILE]: SETTINGS,
    'spiders/photos.ts': SPIDER,
    'test/photos.test.ts': TEST,
    ...(options.aws && AWS_FILES),
    'tsconfig.json': json(TSCONFIG),
    '.gitignore': 'node_modules/\n.dragline/\n.emulator/\ncdk.out/\n',
    '.npmrc':
      '# Without this, `npx dragline` before `npm install` would offer a stranger’s package of that name.\nyes=false\n',
    'README.md': readme(name, options),
  };
}
