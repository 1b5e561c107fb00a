import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import type { Setting } from '../../src/spider/settings/kinds.ts';
import { SETTING_GROUPS, withDefaults } from '../../src/spider/settings/index.ts';

const ROOT = join(import.meta.dirname, '../..');
const OPENING = `# Settings

Give one as \`-s name=value\`, as a variable such as \`DRAGLINE_DELAY_MS\`, in a spider’s \`settings\` or in the project’s \`dragline.config.ts\`. The first of those wins. \`dragline settings\` shows [each value and where it came from](projects.md#settings).
`;

function row([name, setting]: [string, Setting<any>]) {
  const value = setting.default;
  const isUnset = value === undefined || (typeof value === 'object' && Object.keys(value).length === 0) || value === '';
  const shown = isUnset ? '' : typeof value === 'number' ? value.toLocaleString('en') : `\`${String(value)}\``;
  return `| \`${name}\` | ${shown} | ${setting.description.replaceAll('|', '\\|')} |`;
}

it('docs/settings.md is what the schema says (to rewrite it: npx vitest run test/docs/reference -u)', async () => {
  let page = OPENING;
  const listed = [];
  for (const [title, settings] of Object.entries(SETTING_GROUPS)) {
    const group = Object.entries<any>(settings);
    if (group.length === 0) continue;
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
