import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AsyncCompleter } from 'node:readline';
import { start, type REPLEval } from 'node:repl';
import { callbackify } from 'node:util';
import { explained } from '../../../engine/callbacks/guarded.ts';
import type { Page } from '../../../spider/context.ts';
import { Matches } from '../../../spider/html/select/selection.ts';
import { attributeOf, descendantsOf, isElement } from '../../../spider/html/tree/node.ts';
import { insideOf } from '../../../spider/page.ts';
import { describe, styleOf } from '../printing.ts';
import type { ShellScope } from './scope.ts';

const IN_SELECTOR = /\b(?:css|follow|download|submit)\(\s*(['"`])((?:(?!\1).)*)$/;
const AFTER_SELECTION = /\b(?:css|xpath|re|at)\((?:'[^']*'|"[^"]*"|[^()'"])*\)\.(\w*)$/;
const SELECTOR_WORD = /(?:::|[.#])?[\w-]*$/;
const PLAIN_NAME = /^[.#]?[a-z_][\w-]*$/i;
const METHODS = Object.getOwnPropertyNames(Matches.prototype).filter((name) => !/^(constructor|to[A-Z])/.test(name));

/** What Node's own completion cannot know: the page's tags, classes and ids, and the methods of a selection. */
function completions(line: string, page: Page | undefined): [options: string[], typed: string] | undefined {
  const selector = IN_SELECTOR.exec(line)?.[2];
  const typed = selector === undefined ? AFTER_SELECTION.exec(line)?.[1] : SELECTOR_WORD.exec(selector)![0];
  if (typed === undefined) return undefined;
  const known = selector === undefined ? METHODS : ['::text', '::attr(', ...(page ? namesIn(page) : [])];
  return [known.filter((name) => name.startsWith(typed)).sort(), typed];
}

function namesIn(page: Page): string[] {
  const names = new Set<string>();
  for (const node of descendantsOf(insideOf(page).document.tree.document).filter(isElement)) {
    names.add(node.name).add(`#${attributeOf(node, 'id') ?? ''}`);
    for (const name of attributeOf(node, 'class')?.split(/\s+/) ?? []) names.add(`.${name}`);
  }
  return [...names].filter((name) => PLAIN_NAME.test(name));
}

/** An error without the stack, which would show only Dragline's insides. It may quote the page. */
export function errorLine(error: unknown): string {
  return explained(error).replaceAll(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

/** Reads from the terminal until the user leaves. */
export async function prompt(scope: ShellScope): Promise<void> {
  const server = start({
    prompt: '> ',
    useGlobal: true,
    ignoreUndefined: true,
    breakEvalOnSigint: true,
    // A preview would print a page's text without going through the writer.
    preview: false,
    writer: (value: unknown) => (value instanceof Error ? errorLine(value) : describe(value, styleOf(process.stdout))),
  });
  const left = once(server, 'exit');
  const { eval: evaluate, completer } = server;

  // A result that is a promise is waited for, so that fetch(url) needs no await.
  const awaiting: REPLEval = (code, context, file, done) =>
    evaluate.call(server, code, context, file, (error, value: unknown) => {
      if (value instanceof Promise) callbackify(() => value)(done);
      else done(error, value);
    });
  const completing: AsyncCompleter = (line, done) => {
    const own = completions(line, scope.page);
    if (own) done(null, own);
    else (completer as AsyncCompleter).call(server, line, done);
  };
  Object.assign(server, { eval: awaiting, completer: completing });
  server.on('SIGINT', () => scope.interrupt());

  const history = join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'dragline/shell-history');
  // The prompt says so itself if the file cannot be opened.
  await mkdir(dirname(history), { recursive: true, mode: 0o700 }).catch(() => {});
  server.setupHistory(history, () => {});
  await left;
}
