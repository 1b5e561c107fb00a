import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseAst } from 'vitest/node';

export interface Import {
  from: string;
  /** A path from the project's root, or a package. */
  to: string;
  /** An eager one loads with its file, a lazy one when `import()` runs, and one of types never. */
  kind: 'eager' | 'lazy' | 'type';
}

export function sourceFiles(): string[] {
  return ['src', 'lambdas', 'infra']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => `${folder}/${String(path)}`))
    .filter((file) => /\.tsx?$/.test(file));
}

export function importsIn(from: string, source = readFileSync(from, 'utf8')): Import[] {
  const { body } = parseAst(source, { lang: from.endsWith('.tsx') ? 'tsx' : 'ts' });
  const nodes: any[] = source.includes('import(') ? [...nodesIn(body)] : body;
  return nodes
    .filter((node) => typeof node.source?.value === 'string')
    .map((node) => {
      const name: string = node.source.value;
      return { from, to: name.startsWith('.') ? posix.join(posix.dirname(from), name) : name, kind: kindOf(node) };
    });
}

function kindOf({ type, importKind, exportKind }: any): Import['kind'] {
  if (type === 'ImportExpression') return 'lazy';
  return type === 'TSImportType' || (importKind ?? exportKind) === 'type' ? 'type' : 'eager';
}

function* nodesIn(node: object): Iterable<object> {
  yield node;
  for (const child of Object.values(node)) if (typeof child === 'object' && child) yield* nodesIn(child);
}

/** The imports of the files that `starts` lead to, by way of imports of these kinds. */
export function reachedFrom(starts: string[], imports: Import[], ...kinds: Import['kind'][]): Import[] {
  const followed = imports.filter(({ kind }) => kinds.includes(kind));
  const files = new Set(starts);
  for (const file of files) for (const { from, to } of followed) if (from === file) files.add(to);
  return followed.filter(({ from }) => files.has(from));
}
