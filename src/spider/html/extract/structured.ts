// Takes data out of a page with no selector: JSON, JSON-LD and Open Graph here, and beside this file Markdown and
// tables.
import { createContext, runInContext, type Context } from 'node:vm';
import { decodeHTMLStrict } from 'entities/decode';
import { jsonrepair } from 'jsonrepair';
import { attempt, messageOf, RequestError } from '../../../util/errors.ts';
import { parseExact } from '../../../util/json/exact.ts';
import { isPlainObject } from '../../shape.ts';
import { selectCss } from '../select/css.ts';
import { attributeOf, elementsNamed, stringValue, type Node } from '../tree/node.ts';
import { detached } from '../tree/strings.ts';

export function parseJson(text: string, subject: string): unknown {
  try {
    return parseExact(text);
  } catch (error) {
    const hint = /^\s*</.test(text) ? ' It looks like HTML, such as an error or login page.' : '';
    throw new RequestError('not-json', `${subject} is not JSON: ${messageOf(error)}.${hint}`);
  }
}

export function openGraphOf(root: Node): Record<string, string> {
  const properties = new Map<string, string>();
  for (const meta of selectCss(root, 'meta[content]')) {
    const property = (attributeOf(meta, 'property') ?? attributeOf(meta, 'name') ?? '').trim().toLowerCase();
    if (!/^(og|article|book|music|product|profile|video):/.test(property)) continue;
    const name = property.replace(/^og:/, '');
    if (!properties.has(name)) properties.set(name, detached(attributeOf(meta, 'content')!.trim()));
  }
  return Object.fromEntries(properties);
}

/** A real block takes a millisecond or so to repair, but there are texts that would take minutes. */
const REPAIR_LIMIT_MS = 3000;
/** Making a context takes longer than most repairs, so one is kept. */
let limited: Context | undefined;

/** A block that cannot be read does not cost the page its others. */
export function jsonLdOf(root: Node, type?: string): Record<string, unknown>[] {
  const isType = (name: unknown): boolean => typeof name === 'string' && name.split(/[/:#]/).at(-1) === type;
  const scripts = elementsNamed(root, 'script').filter((script) =>
    /application\/ld\+json/i.test(attributeOf(script, 'type') ?? ''),
  );
  return readAll(scripts.map(stringValue))
    .flat(2)
    .flatMap((block) => (isPlainObject(block) && block['@graph'] ? block['@graph'] : block))
    .filter(isPlainObject)
    .filter((thing) => type === undefined || [thing['@type']].flat().some((name) => name === type || isType(name)));
}

const shared = new WeakMap<Node, readonly Record<string, unknown>[]>();

/** Read once for all that only look at it. A spider gets its own, which it may change. */
export function sharedJsonLdOf(root: Node): readonly Record<string, unknown>[] {
  if (!shared.has(root)) shared.set(root, jsonLdOf(root));
  return shared.get(root)!;
}

function readAll(blocks: string[]): unknown[] {
  const values: unknown[] = blocks.map((block) => attempt(() => parseExact(block)));
  const repairAll = (): void => blocks.forEach((block, at) => (values[at] ??= repair(block)));
  if (values.includes(undefined)) {
    Object.assign((limited ??= createContext()), { repairAll });
    attempt(() => runInContext('repairAll()', limited!, { timeout: REPAIR_LIMIT_MS }));
    delete limited.repairAll;
  }
  return values;
}

function repair(block: string): unknown {
  // A template that escapes the quotes has escaped the rest too.
  const decoded = /^[^{]*\{\s*&/.test(block) ? decodeHTMLStrict(block) : block;
  const text = decoded
    // What follows the last brace is a wrapper's end, or a value that was cut short.
    .slice(0, decoded.lastIndexOf('}') + 1)
    // The library knows only the control characters that have an escape of their own.
    .replaceAll(/[^\P{Cc}\t\n\r\x7f-\x9f]/gu, (control) => JSON.stringify(control).slice(1, -1));
  // With no markup in or before it, and as a list, since there may be several objects.
  const bare = `[${text.slice(text.indexOf('{')).replaceAll(/<!--[^<>]*-->/g, '')}]`;
  return attempt(() => parseExact(jsonrepair(text))) ?? attempt(() => parseExact(jsonrepair(bare)));
}
