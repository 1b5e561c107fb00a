import { readFileSync } from 'node:fs';
import type { Spider } from '../../../spider/definition.ts';
import { isSchema } from '../../../spider/items/pipeline.ts';
import type { CompiledSpider } from '../../../spider/loader/import.ts';
import { attempt } from '../../../util/errors.ts';

const IMPORT = /(?:^import\b[^;"]*|\b(?:__require|import)\()"([^"]+)"/gm;
/** Any other may hold something for the spider, or write a file as the spider loads. */
const KEEPS_NOTHING =
  /\/launch\/library\.js$|\/node_modules\/(?:zod|cheerio)\/|^(?:node:)?(?:buffer|crypto|module|path|querystring|url|util|zlib)$/;
/** The bundler declares all that is at the top of a file so. */
const TOP_LEVEL = /^(?:var|let|class) ([\w$]+)/gm;
/** Each copy of the spider would have another value. */
const SET_AT_LOAD = /^var .*(?:\bDate\.now\(|\bnew Date\(\)|random|\bawait )|^await /im;
const TARGET = String.raw`(?<![\w$.])([\w$]+)(?:\??\.[\w$#]+|\[[^\]\n]{0,200}\]){0,9}`;
const CHANGES = [
  String.raw`(?<!^var )${TARGET}(?:\+\+|--| [-+*/%|&?]{0,2}= |\.(?:add|set|push|pop|shift|unshift|splice|delete|clear|next)\()`,
  String.raw`(?:\+\+|--|\bdelete |\bObject\.assign\()${TARGET}`,
].map((source) => new RegExp(source, 'gm'));

/**
 * Whether a spider may keep something in memory between pages. The manual advises against that, but it works in one
 * thread, and more threads that nobody asked for must not change such a spider's results. In doubt this says yes.
 */
export function mayKeepState(spider: Spider, compiled: CompiledSpider | undefined): boolean {
  if (!compiled) return false;
  if (spider.extensions.length > 0 || !spider.pipelines.every(isSchema)) return true;
  const code = attempt(() => readFileSync(compiled.bundle, 'utf8'));
  return code === undefined || codeMayKeepState(code.replace(/^\/\/# sourceMappingURL=.*/m, ''));
}

function codeMayKeepState(code: string): boolean {
  const found = (pattern: RegExp): string[] => Array.from(code.matchAll(pattern), (match) => match[1]!);
  if (SET_AT_LOAD.test(code) || !found(IMPORT).every((name) => KEEPS_NOTHING.test(name))) return true;
  const lasting = new Set([...found(TOP_LEVEL), 'this', 'globalThis', 'global']);
  const changed = CHANGES.flatMap(found);
  // What a function declares lasts too, if that function is called once and returns the callback.
  const hasFactory = /^\s+return (?:async )?(?:function\b|\(?[\w$, {}]*\)? =>|define\w*Spider)/m.test(code);
  return changed.some((name) => hasFactory || lasting.has(name));
}
