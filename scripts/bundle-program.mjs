// Run by the build, with the folder that the compiler has filled. Node takes most of a second to find, read and compile
// the program's several hundred modules, and every thread does so again. So they become one file, which
// src/apps/launch/load.ts runs, and each entry module becomes a call of that.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { build } from 'esbuild';
import { writeNotices } from './lib/notices.mjs';
import { ROOT, STARTS } from './lib/project.mjs';

/** Packages that are native, optional, read their own files, or are large and seldom used. */
const LEFT_OUT = [
  ...['libsql', 'sharp', 'esbuild', 'playwright-core', '@aws-sdk/*', '@smithy/*', 'pg', 'mysql2', 'mongodb', 'ioredis'],
  ...['zod', 'yaml', 'hono', '@hono/*', '@ghostery/*', 'exifreader', '@xmldom/*', 'tough-cookie', 'papaparse'],
  ...['@e965/xlsx', 'adm-zip', 'jschardet', 'socks', '@libpdf/core', 'bmp-ts', 'nodemailer', 'acorn'],
];

const SOURCE = join(ROOT, 'src');
const output = join(process.argv[2], 'src');
const withSlashes = (path) => path.replaceAll(sep, '/');

const ownModules = {
  name: 'own-modules',
  setup(bundler) {
    // The whole of undici, and the one module whose import() must be Node's own.
    bundler.onResolve({ filter: /^undici$/ }, () => ({ external: true }));
    bundler.onResolve({ filter: /\/import-file\.cjs$/ }, () => ({
      path: '../../spider/loader/import-file.cjs',
      external: true,
    }));
    // A module is still told where its compiled file lies, and finds its neighbours from there.
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const place = JSON.stringify(`../../${withSlashes(relative(SOURCE, path)).replace(/ts$/, 'js')}`);
      const contents = readFileSync(path, 'utf8').replaceAll('import.meta.url', `new URL(${place}, __bundleUrl).href`);
      return { contents, loader: 'ts' };
    });
  },
};

const { outputFiles, metafile } = await build({
  stdin: {
    contents: [...STARTS, 'index'].map((name) => `exports['${name}'] = () => require('./${name}.ts');`).join('\n'),
    resolveDir: SOURCE,
  },
  absWorkingDir: ROOT,
  write: false,
  metafile: true,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  external: LEFT_OUT,
  // Code from V8's cache cannot call import().
  supported: { 'dynamic-import': false },
  // Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  logLevel: 'warning',
  logOverride: { 'empty-import-meta': 'error' },
  plugins: [ownModules],
}).catch(() => process.exit(1));

function write(file, contents) {
  mkdirSync(dirname(join(output, file)), { recursive: true });
  writeFileSync(join(output, file), contents);
}

const importLoad = (name) =>
  `import { load } from '${posix.relative(name, 'apps/launch/load.js').slice('../'.length)}';`;
// V8 keeps the text, at one byte a character if it can. esbuild has escaped all but what is in regular expressions.
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const code = outputFiles[0].text.replaceAll(/[\u0080-\uffff]/g, escaped);
// The first line names this very text, for the cache of its compiled code.
write(
  'apps/launch/program.cjs',
  `// ${createHash('sha256').update(code).digest('hex').slice(0, 32)}\n` +
    `(function (exports, require, __bundleUrl) {'use strict';${code}})\n`,
);
for (const name of STARTS) write(`${name}.js`, `#!/usr/bin/env node\n${importLoad(name)}\nload('${name}');\n`);

// What a spider gets when it imports dragline: the modules that are running already. With no top-level await,
// since a spider's CommonJS files could not require it then.
const { metafile: library } = await build({
  entryPoints: [join(SOURCE, 'index.ts')],
  write: false,
  metafile: true,
  format: 'esm',
});
const names = Object.values(library.outputs)[0].exports.join(', ');
write('apps/launch/library.js', `import { load } from './load.js';\nexport const { ${names} } = load('index');\n`);
writeNotices(join(output, 'apps/launch/NOTICES.txt'), metafile);
