import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Document,
  type YAMLError,
} from 'yaml';
import { messageOf } from '../errors.ts';
import type { SpiderData } from './schema.ts';
import { senseMistakes } from './sense-mistakes.ts';
import { shapeMistakes, type Mistake } from './shape-mistakes.ts';

export interface Problem {
  line: number;
  column: number;
  /** As in `steps.list.fields.price`. Empty if the text cannot be read at all. */
  field: string;
  message: string;
}

/** A crawl's record holds the whole definition. */
export const MAX_SPIDER_BYTES = 100_000;
export const TOO_LARGE = `It is larger than ${MAX_SPIDER_BYTES / 1000} kB. Give a long list of start URLs with --file.`;

const SYNTAX_ADVICE: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a text with ": " in it in quotes.',
  BAD_DQ_ESCAPE: 'Between double quotes, write each backslash twice.',
  BAD_SCALAR_START: 'Put the text in quotes.',
  UNEXPECTED_TOKEN: 'If this is a selector or a pattern, put it in quotes.',
};

/** Reads a spider written as YAML or as JSON, which is a part of YAML. `data` is there only if no problem is. */
export function parseSpiderText(written: string): { data?: SpiderData; problems: Problem[] } {
  const whole = (message: string): { problems: Problem[] } => ({
    problems: [{ line: 1, column: 1, field: '', message }],
  });
  if (Buffer.byteLength(written) > MAX_SPIDER_BYTES) return whole(TOO_LARGE);
  // Text pasted from a web page is often indented with no-break spaces.
  const text = written
    .replace(/^\uFEFF/, '')
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/^[ \u00A0-]+|:\u00A0/gm, (space) => space.replaceAll('\u00A0', ' '));
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'silent' });
  const problemAt = (offset: number, field: string, message: string): Problem => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col, field, message };
  };

  // Later errors mostly follow from the first.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const message =
      error.code === 'MULTIPLE_DOCS' ? 'A file holds one spider, and here a second begins' : error.message;
    return { problems: [problemAt(error.pos[0], '', `${message}. ${SYNTAX_ADVICE[error.code] ?? ''}`.trim())] };
  }
  let json: string;
  try {
    json = JSON.stringify(document.toJS());
  } catch (cause) {
    return whole(`${messageOf(cause).split('\n')[0]}. Put a selector that begins with * in quotes.`);
  }
  if (Buffer.byteLength(json) > 2 * MAX_SPIDER_BYTES) return whole(TOO_LARGE);
  if (!isMap(document.contents)) return whole('A spider is a set of names with values, among them name and steps.');

  const data = JSON.parse(json) as SpiderData;
  const misshapen = shapeMistakes(data);
  const problems = (misshapen.length > 0 ? misshapen : [...senseMistakes(data)]).map((mistake) =>
    problemAt(offsetOf(document, mistake), spelled(mistake.path), mistake.message),
  );
  return problems.length > 0 ? { problems: problems.sort((a, b) => a.line - b.line) } : { data, problems };
}

export function describeProblem(file: string, { line, column, field, message }: Problem): string {
  return `${file}:${line}:${column}: ${field && `${field} `}${message}`;
}

/** Of the value at the path, or of the nearest name above it that is there. */
function offsetOf(document: Document, { path, isKey }: Mistake): number {
  let [node, name]: unknown[] = [document.contents, document.contents];
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
    const entry = isSeq(node) ? node.items[part as number] : undefined;
    node = pair?.value ?? entry;
    name = pair?.key ?? entry ?? name;
  }
  const place = !isKey && isScalar(node) && node.value !== null ? node : name;
  return isNode(place) ? (place.range?.[0] ?? 0) : 0;
}

function spelled(path: PropertyKey[]): string {
  return path
    .map((part, at) => (typeof part === 'number' ? `[${part}]` : `${at > 0 ? '.' : ''}${String(part)}`))
    .join('');
}
