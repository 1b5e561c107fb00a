import { decodeHTMLAttribute } from 'entities/decode';

/** Elements whose content a browser with scripts does not act on. */
const INERT = /^(?:script|style|noscript|noframes|noembed|template|textarea|title|iframe|xmp)$/;

/** The content of each meta refresh that counts, and the page's base. Takes time in proportion to the text. */
export function findMetaRefresh(html: string): { contents: string[]; base: string | undefined } {
  const contents: string[] = [];
  let base: string | undefined;
  const tagStart = /<!--|<([a-z][^\s/>]*)/gi;
  for (let tag; (tag = tagStart.exec(html));) {
    const name = tag[1]?.toLowerCase();
    if (name === undefined) {
      tagStart.lastIndex = after(/--!?>/g, html, tag.index + 2);
      continue;
    }
    const { attributes, end } = readAttributes(html, tagStart.lastIndex);
    tagStart.lastIndex = INERT.test(name) ? after(new RegExp(`</${name}`, 'gi'), html, end) : end;
    if (end === html.length) break;
    if (name === 'base') base ??= attributes.get('href');
    if (name === 'meta' && attributes.get('http-equiv')?.toLowerCase() === 'refresh') {
      contents.push(attributes.get('content') ?? '');
    }
  }
  return { contents, base };
}

function after(pattern: RegExp, html: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(html) ? pattern.lastIndex : html.length;
}

/** `end` is where the tag's > is, or the text's length if the tag never closes. */
function readAttributes(html: string, from: number): { attributes: Map<string, string>; end: number } {
  const attribute = /[\s/]*([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?/y;
  const attributes = new Map<string, string>();
  let end = (attribute.lastIndex = from);
  for (let match; (match = attribute.exec(html)); end = attribute.lastIndex) {
    const name = match[1]!.toLowerCase();
    if (!attributes.has(name)) attributes.set(name, decodeHTMLAttribute(match[2] ?? match[3] ?? match[4] ?? ''));
  }
  const close = html.indexOf('>', end);
  return { attributes, end: close < 0 ? html.length : close };
}
