import { isHtml } from '../content-type.ts';
import type { Response } from '../response.ts';
import { endOfText, hasName, nextMarkup } from './tree/scan-html.ts';
import { Utf8Source } from './tree/utf8-source.ts';

/** An HTML page with next to nothing for a person to read. */
export interface SparsePage {
  /** A character for each byte, which is enough to find ASCII markers in any encoding but UTF-16. */
  source: string;
  /** What shows without scripts, apart from the title and `noscript`. */
  text: string;
  links: number;
  images: number;
}

const MAX_BYTES = 2_000_000;
const MAX_TEXT = 600;
const MAX_LINKS = 20;

const UNSEEN = ['script', 'style', 'title', 'noscript', 'template', 'svg'];
const CLOSE = 0x3e;

// A page is asked two questions, one after the other.
const sparsePages = new WeakMap<Buffer, SparsePage | undefined>();

/** Undefined for an ordinary page, which it stops reading after a few sentences or links. Nothing is parsed. */
export function readSparsePage(response: Pick<Response, 'headers' | 'body'>): SparsePage | undefined {
  const { body } = response;
  if (body.length > MAX_BYTES) return undefined;
  if (!sparsePages.has(body)) sparsePages.set(body, isHtml(response) ? skim(new Utf8Source(body)) : undefined);
  return sparsePages.get(body);
}

function skim(source: Utf8Source): SparsePage | undefined {
  const { bytes } = source;
  const page = { text: '', links: 0, images: 0 };
  for (let at = 0; at < bytes.length;) {
    at = source.pastSpace(at);
    const start = nextMarkup(source, at);
    const words = start > at && bytes.toString('latin1', at, start).trim();
    if (words) page.text += `${words.includes('  ') ? words.replaceAll(/\s+/g, ' ') : words} `;
    if (page.text.length > MAX_TEXT) return undefined;
    if (hasName(source, 'a', start + 1) && ++page.links > MAX_LINKS) return undefined;
    if (hasName(source, 'img', start + 1)) page.images++;
    at = endOf(source, start);
  }
  return { ...page, source: bytes.toString('latin1') };
}

/** Where the tag ends or, if its content is never shown, the element. */
function endOf(source: Utf8Source, start: number): number {
  if (source.has('<!--', start)) return source.findText('-->', start) + 3;
  const unseen = UNSEEN.find((name) => hasName(source, name, start + 1));
  return source.find(CLOSE, unseen ? endOfText(source, unseen, start + 1) : start) + 1;
}
