// Checks types through TypeScript's API, to do two things that `tsc` cannot: follow the pipelines of a spider that has
// a type argument, and name the `yield` that should be `yield*`.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type * as Ast from 'typescript/ast';
import type * as Api from 'typescript/async';
import { YIELD_ADVICE } from '../../spider/items/item.ts';
import { importFile } from '../../spider/loader/import-file.cjs';
import { attempt } from '../../util/errors.ts';

export interface TypeProblem {
  /** Absent for a problem of the whole project. */
  file?: string;
  line: number;
  column: number;
  message: string;
}

type TypeScript = typeof Api & typeof Ast;

type Place = Pick<Api.Diagnostic, 'fileName' | 'pos' | 'startPosition'>;

/** Text that is checked as if it stood at this place of a file. It has no line break. */
interface Insertion {
  at: number;
  text: string;
}

const LIST_YIELDED = 'This yields a list as if it were one item. Write yield* in place of yield.';

/** `drafts` stand in for the files at those paths. Undefined if this TypeScript is older than its API. */
export async function typeProblems(
  typescript: string,
  config: string,
  drafts: Record<string, string> = {},
): Promise<TypeProblem[] | undefined> {
  const ts = await load(typescript);
  if (!ts) return undefined;
  const api = new ts.API({ cwd: process.cwd() });
  async function open(files: Record<string, string>): Promise<Api.Project> {
    const snapshot = await api.createSnapshot({ openProjects: [config], fileSystem: { kind: 'layer', files } });
    return snapshot.getProjects()[0]!;
  }

  try {
    const written = await open(drafts);
    const sources = await ownSources(written);
    const insertions = new Map(sources.map((source) => [source, pipelineWrappers(ts, source)]));
    const changed = [...insertions]
      .filter(([, some]) => some.length > 0)
      .map(([source, some]): [string, string] => [source.fileName, withInsertions(source.text, some)]);
    const project = changed.length > 0 ? await open({ ...drafts, ...Object.fromEntries(changed) }) : written;

    function placed({ fileName, pos, startPosition }: Place, message: string): TypeProblem {
      const source = sources.find((one) => one.fileName === fileName);
      const start = source?.getLineAndCharacterOfPosition(asWritten(pos, insertions.get(source)!)) ?? startPosition;
      const { line = 0, character = 0 } = start ?? {};
      return { file: fileName && resolve(fileName), line: line + 1, column: character + 1, message };
    }

    const problems: TypeProblem[] = [];
    for (const diagnostic of await diagnosticsOf(ts, project.program)) {
      const message = `TS${diagnostic.code}: ${ts.flattenDiagnosticMessage(diagnostic, '\n')}`;
      const yields = message.includes(YIELD_ADVICE) ? await yieldsBehind(ts, project, diagnostic) : [];
      if (yields.length === 0) problems.push(placed(diagnostic, message));
      for (const node of yields) {
        problems.push(placed({ fileName: node.getSourceFile().fileName, pos: node.getStart() }, LIST_YIELDED));
      }
    }
    // Several callbacks may share the generator that is at fault.
    return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
  } finally {
    await api.close();
  }
}

async function load(typescript: string): Promise<TypeScript | undefined> {
  const { resolve: find } = createRequire(join(typescript, 'package.json'));
  const files = attempt(() => [find('typescript/async'), find('typescript/ast')]);
  return files && (Object.assign({}, ...(await Promise.all(files.map(importFile)))) as TypeScript);
}

/** As `tsc` does, it keeps to the syntax while that is wrong. */
async function diagnosticsOf(ts: TypeScript, program: Api.Program): Promise<readonly Api.Diagnostic[]> {
  const first = [...(await program.getConfigFileParsingDiagnostics()), ...(await program.getSyntacticDiagnostics())];
  if (first.length > 0) return first;
  return ts.sortAndDeduplicateDiagnostics([
    ...(await program.getProgramDiagnostics()),
    ...(await program.getGlobalDiagnostics()),
    ...(await program.getSemanticDiagnostics()),
  ]);
}

async function ownSources({ program }: Api.Project): Promise<Ast.SourceFile[]> {
  const names = (await program.getSourceFileNames()).filter((name) => !/\.d\.[cm]?ts$|\/node_modules\//.test(name));
  return (await Promise.all(names.map((name) => program.getSourceFile(name)))).filter((source) => source !== undefined);
}

function nodesIn(root: Ast.Node): Ast.Node[] {
  const nodes = [root];
  for (const node of nodes) node.forEachChild((child) => void nodes.push(child));
  return nodes;
}

/** Puts `definePipelines()` around the list of each spider that has a type argument. */
function pipelineWrappers(ts: TypeScript, source: Ast.SourceFile): Insertion[] {
  if (!/Spider\s*</.test(source.text) || !source.text.includes('pipelines')) return [];
  return nodesIn(source)
    .filter(ts.isPropertyAssignment)
    .filter(({ name, parent: { parent: call } }) => {
      const isSpider = ts.isCallExpression(call) && /\bdefine\w*Spider$/.test(call.expression.getText());
      return isSpider && call.typeArguments && /^['"]?pipelines['"]?$/.test(name.getText());
    })
    .filter(({ initializer }) => ts.isArrayLiteralExpression(initializer))
    .flatMap(({ initializer }) => [
      { at: initializer.getStart(), text: "({} as typeof import('dragline')).definePipelines(" },
      { at: initializer.end, text: ')' },
    ])
    .sort((a, b) => a.at - b.at);
}

function withInsertions(written: string, insertions: Insertion[]): string {
  return insertions.reduceRight((whole, { at, text }) => whole.slice(0, at) + text + whole.slice(at), written);
}

function asWritten(position: number, insertions: Insertion[]): number {
  return insertions.reduce((rest, { at, text }) => (rest > at ? Math.max(at, rest - text.length) : rest), position);
}

/**
 * TypeScript blames a whole callback. The yields at fault are those of lists within it or, if it hands on what another
 * generator gives, those elsewhere whose type the complaint names.
 */
async function yieldsBehind(ts: TypeScript, project: Api.Project, complaint: Api.Diagnostic): Promise<Ast.Node[]> {
  const { checker } = project;
  const sources = await ownSources(project);
  const source = sources.find(({ fileName }) => fileName === complaint.fileName);
  const blamed = source && nodesIn(source).findLast(({ pos, end }) => pos <= complaint.pos && complaint.end <= end);
  const within = new Set(blamed?.parent ? nodesIn(blamed.parent) : []);

  async function isList(type: Api.Type): Promise<boolean> {
    if (type.isUnionType()) return (await Promise.all((await type.getTypes()).map(isList))).includes(true);
    if (type.flags & ts.TypeFlags.StringLike) return false;
    return (await checker.getPropertiesOfType(type)).some(
      ({ name, flags }) => /^__@(asyncI|i)terator/.test(name) && !(flags & ts.SymbolFlags.Optional),
    );
  }

  const inside: Ast.Node[] = [];
  const elsewhere: Ast.Node[] = [];
  for (const node of sources.flatMap(nodesIn).filter(ts.isYieldExpression)) {
    if (node.asteriskToken || !node.expression) continue;
    const type = await checker.getTypeAtLocation(node.expression);
    if (!(await isList(type))) continue;
    if (within.has(node)) inside.push(node);
    else if (complaint.text.includes(await checker.typeToString(type))) elsewhere.push(node);
  }
  return (inside.length > 0 ? inside : elsewhere).sort((a, b) => a.pos - b.pos);
}
