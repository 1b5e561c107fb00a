import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { API, SymbolFlags } from 'typescript/sync';
import { expect, it, onTestFinished } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

/** Programs may rely on whatever surface.txt lists. A line can be added to it, and never changed or taken away. */
it('the package exports these names and members, and no others', async () => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const entries = Object.entries<string>(exports)
    .filter(([, file]) => file.endsWith('.js'))
    .map(([path, file]) => ({ name: join('dragline', path), types: join(ROOT, file.replace(/\.js$/, '.d.ts')) }));
  const api = new API({ cwd: ROOT });
  onTestFinished(() => api.close());
  const program = api.createProgram(
    entries.map(({ types }) => types),
    { strict: true, types: ['node'], typeRoots: [join(ROOT, 'node_modules/@types')] },
  );
  const { checker } = program.getProject();

  const lines: string[] = [];
  for (const { name, types } of entries) {
    lines.push(name);
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(types)!)!);
    for (const alias of exported.toSorted(byName)) {
      const symbol = alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      lines.push(`  ${symbol.flags & SymbolFlags.Value ? '' : 'type '}${alias.name}`);
      // docs/settings.md is checked against the settings.
      if (!(symbol.flags & SymbolFlags.Type) || alias.name === 'Settings') continue;
      const members = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol));
      for (const member of members.filter(isOurs).toSorted(byName)) {
        lines.push(`    ${member.name}${member.flags & SymbolFlags.Optional ? '?' : ''}`);
      }
    }
  }
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('surface.txt');
});

const byName = (a, b) => (a.name < b.name ? -1 : 1);

/** Leaves out what is private, keyed by a symbol, or inherited from the CDK. */
const isOurs = ({ name, declarations }) =>
  !/^(#|__)/.test(name) &&
  !(declarations.length > 0 && declarations.every(({ path }) => path.includes('node_modules')));
