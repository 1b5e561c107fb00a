import { messageOf, RequestError } from '../../errors.ts';
import { isPlainObject } from '../checks.ts';
import { selectCss } from '../select/css.ts';
import { attributeOf, type Node, stringValue } from '../tree/node.ts';
import { detached } from '../tree/strings.ts';

export function parseJson(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const hint = /^\s*</.test(text) ? ' It looks like HTML, such as an error or login page.' : '';
    throw new RequestError('not-json', `${subject} is not JSON: ${messageOf(error)}.${hint}`);
  }
}

/** Publishers wrap JSON-LD in comments, and leave line breaks in its strings and commas after its last entries. */
function repair(json: string): string {
  const start = json.search(/\{|(?<!<!|CDATA)\[/);
  const bare = json.slice(start, Math.max(json.lastIndexOf('}'), json.replace(']]>', '   ').lastIndexOf(']')) + 1);
  return bare.replace(/"(?:[^"\\]+|\\.?)*"?|,(?=\s*[\]}])/gs, (found) =>
    found === ',' ? '' : found.replaceAll('\n', '\\n').replaceAll('\t', '\\t'),
  );
}

function readLeniently(json: string): unknown {
  for (const attempt of [() => json, () => repair(json)]) {
    try {
      return JSON.parse(attempt());
    } catch {
      // One broken block must not cost the page its others.
    }
  }
  return undefined;
}

export function jsonLdOf(root: Node, type?: string): Record<string, unknown>[] {
  const isType = (name: unknown): boolean => typeof name === 'string' && name.split(/[/:#]/).at(-1) === type;
  return selectCss(root, 'script[type*="application/ld+json" i]')
    .flatMap((script) => readLeniently(stringValue(script)))
    .flatMap((block) => (isPlainObject(block) && block['@graph'] ? block['@graph'] : block))
    .filter(isPlainObject)
    .filter((thing) => type === undefined || [thing['@type']].flat().some((name) => name === type || isType(name)));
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
