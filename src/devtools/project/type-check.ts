import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { YIELD_ADVICE } from '../../spider/items/item.ts';
import { shortPath } from '../../spider/loader/location.ts';
import { installedPackage, OWN_FOLDER } from '../../spider/loader/this-copy.ts';
import { DraglineError, option, phrase } from '../../util/errors.ts';
import { withScratch } from '../../util/files.ts';
import { typeProblems, type TypeProblem } from './compiler.ts';
import { TSCONFIG } from './templates/project.ts';

const CALLBACK_YIELDS_LIST = 'This callback yields a list as if it were one item. Write yield* in place of that yield.';

/**
 * TypeScript's complaints about these files and what they import, under the project's tsconfig.json if it has one.
 * Undefined if none of them is TypeScript.
 */
export async function typeErrorsIn(root: string, files: string[]): Promise<string[] | undefined> {
  const sources = files.filter((file) => /\.m?[jt]s$/i.test(file));
  if (!sources.some(isTypeScript)) return undefined;
  const tools = toolsFor(root);
  if (!tools) {
    throw new DraglineError('Checking types needs TypeScript.', {
      hint: phrase`Run \`npm install --save-dev typescript @types/node\`, or add ${option('no-types')}.`,
    });
  }
  return withConfig(root, sources, tools, async (config) => {
    const problems = await typeProblems(tools.typescript, config);
    if (!problems) return runOlderCompiler(tools.typescript, config);
    return problems.map(({ file, line, column, message }) =>
      file ? `${shortPath(file)}:${line}:${column}: ${message}` : message,
    );
  });
}

/** The mistakes in a file's text, which need not be saved. There are none where types cannot be checked. */
export async function typeProblemsInDraft(root: string, file: string, text: string): Promise<TypeProblem[]> {
  const tools = isTypeScript(file) && toolsFor(root);
  if (!tools) return [];
  const problems = await withConfig(root, [file], tools, (config) =>
    typeProblems(tools.typescript, config, { [file]: text }),
  );
  return problems?.filter((problem) => problem.file === file) ?? [];
}

const isTypeScript = (file: string): boolean => /\.m?ts$/i.test(file);

/** The folders of the packages. */
interface Tools {
  typescript: string;
  nodeTypes: string;
}

function toolsFor(root: string): Tools | undefined {
  const [typescript, nodeTypes] = ['typescript', '@types/node'].map(
    (name) => installedPackage(name, root) ?? installedPackage(name, OWN_FOLDER),
  );
  return typescript && nodeTypes ? { typescript, nodeTypes } : undefined;
}

function withConfig<Result>(
  root: string,
  files: string[],
  { nodeTypes }: Tools,
  use: (config: string) => Promise<Result>,
): Promise<Result> {
  return withScratch(async (scratch) => {
    const config = join(scratch, 'tsconfig.json');
    await writeFile(config, JSON.stringify(configFor(root, files, nodeTypes)));
    return use(config);
  });
}

function runOlderCompiler(typescript: string, config: string): string[] {
  const args = [join(typescript, 'bin/tsc'), '--project', config, '--pretty', 'false'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
  if (status === 0) return [];
  // An error's further lines are indented. Its place is respelt as our other messages have it.
  const errors = (stdout + stderr).trim().split(/\r?\n(?=\S)/);
  return errors.map((error) => {
    const placed = error.replace(/^(.+?)\((\d+),(\d+)\): error /, '$1:$2:$3: ') || 'TypeScript failed.';
    const yieldsList = placed.includes(YIELD_ADVICE) && placed.includes('Generator<');
    return yieldsList ? placed.replace(/TS\d+: [^]*/, CALLBACK_YIELDS_LIST) : placed;
  });
}

function configFor(root: string, files: string[], nodeTypes: string): object {
  const own = join(root, 'tsconfig.json');
  // A spider runs with nothing installed beside it, and so it can be checked.
  const paths = {
    dragline: [join(OWN_FOLDER, 'dist/src/index.d.ts')],
    'dragline/testing': [join(OWN_FOLDER, 'dist/src/devtools/testing/index.d.ts')],
  };
  const isInstalled = root === OWN_FOLDER || installedPackage('dragline', root);
  return {
    ...(existsSync(own) && { extends: own }),
    compilerOptions: {
      ...(!existsSync(own) && TSCONFIG.compilerOptions),
      ...(!isInstalled && { paths }),
      // These would otherwise be reckoned from the folder of this file.
      rootDir: parse(root).root,
      typeRoots: [dirname(nodeTypes), join(root, 'node_modules/@types'), join(root, 'node_modules')],
      allowJs: true,
      noEmit: true,
      composite: false,
      incremental: false,
    },
    files,
    include: [],
  };
}
