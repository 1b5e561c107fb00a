import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import type { Setting } from '../../src/spider/settings/kinds.ts';
import { withDefaults } from '../../src/spider/settings/index.ts';

const ROOT = join(import.meta.dirname, '../..');
const GROUPS = { crawl: 'The crawl', http: 'HTTP', urls: 'URLs and sitemaps', page: 'Pages', pictures: 'Pictures' };

function row([name, setting]: [string, Setting<any>]) {
  const value = setting.default;
  const isUnset = value === undefined || value.length === 0;
  const shown = isUnset ? '' : typeof value === 'number' ? value.toLocaleString('en') : `\`${String(value)}\``;
  return `| \`${name}\` | ${shown} | ${setting.description.replaceAll('|', '\\|')} |`;
}

it('docs/settings.md is what the schema says (to rewrite it: npx vitest run test/docs/reference -u)', async () => {
  let page = '# Settings\n\nGive one as `-s name=value`, or in a spider’s `settings`. The command line wins.\n';
  const listed = [];
  for (const [file, title] of Object.entries(GROUPS)) {
    const exported = await import(`../../src/spider/settings/${file}.ts`);
    const group = Object.entries<any>(exported[Object.keys(exported).find((name) => name.endsWith('Settings'))!]);
    listed.push(...group.map(([name]) => name));
    page += `\n## ${title}\n\n| Setting | Default | Meaning |\n| --- | --- | --- |\n${group.map(row).join('\n')}\n`;
  }
  expect(listed.sort()).toEqual(Object.keys(withDefaults()).sort());
  await expect(page).toMatchFileSnapshot('../../docs/settings.md');
});

it('every link between the pages leads somewhere', () => {
  const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  );
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const file = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
        return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
