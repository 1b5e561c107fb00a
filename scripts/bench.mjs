// npm run bench -- [script] [its arguments]: builds Dragline and runs a script from bench/, by default `compare`.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { main, ROOT, runNode } from './lib/project.mjs';

const BENCH = join(ROOT, 'bench');
/** The CommonJS files in a bundle need it. */
const REQUIRE = "const require = (await import('node:module')).createRequire(import.meta.url);";

/** A script begins with a comment, which is its manual. A file that does not is a part of other scripts. */
function findScripts() {
  const files = readdirSync(BENCH).filter((file) => file.endsWith('.ts'));
  return new Map(
    files.sort().flatMap((file) => {
      const header = /^(\/\/.*\r?\n)+/.exec(readFileSync(join(BENCH, file), 'utf8'))?.[0];
      return header ? [[file.slice(0, -'.ts'.length), header.replaceAll(/^\/\/ ?/gm, '').trimEnd()]] : [];
    }),
  );
}

function listing(scripts) {
  const width = Math.max(...[...scripts.keys()].map((name) => name.length));
  const firstSentence = (manual) => manual.replaceAll(/\s+/g, ' ').split(/(?<=\.) /)[0];
  const lines = [...scripts].map(([name, manual]) => `  ${name.padEnd(width)}  ${firstSentence(manual)}`);
  return ['npm run bench -- <script> [arguments]. With --help, a script says what it takes.', '', ...lines].join('\n');
}

async function run(name, args) {
  const esbuild = await import('esbuild');
  // Inside dist, to find the packages and the program. The build passes over names that begin with a dot.
  const folder = mkdtempSync(join(ROOT, 'dist/.bench-'));
  try {
    const outfile = join(folder, `${name}.js`);
    const how = { bundle: true, packages: 'external', platform: 'node', format: 'esm', logLevel: 'silent' };
    await esbuild.build({ ...how, entryPoints: [join(BENCH, `${name}.ts`)], outfile, banner: { js: REQUIRE } });
    return await runNode(['--expose-gc', outfile, ...args], { cwd: ROOT });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

await main(async () => {
  const scripts = findScripts();
  const args = process.argv.slice(2);
  const named = args[0]?.startsWith('-') ? undefined : args.shift();
  const name = named ?? 'compare';
  if (!scripts.has(name)) throw new Error(`There is no script "${name}".\n\n${listing(scripts)}`);
  if (args.includes('--list')) return console.log(listing(scripts));
  if (args.includes('--help') || args.includes('-h')) {
    return console.log(named ? scripts.get(name) : `${scripts.get(name)}\n\n${listing(scripts)}`);
  }
  build();
  return run(name, args);
});
