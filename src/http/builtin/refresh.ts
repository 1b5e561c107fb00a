import type { Response } from '../../spider/response.ts';

export interface Refresh {
  delayMs: number;
  href: string;
  /** The page's base element and encoding, if the refresh came from its markup. */
  base?: string;
  encoding?: string;
}

const SEARCHED_BYTES = 262_144;
const MENTION = /http-equiv\s*=\s*["']?refresh/i;

/** Whether `refreshOf` is worth calling. This runs for every page, so it neither decodes nor parses. */
export function mayRefresh({ headers, body }: Response): boolean {
  if (headers.refresh !== undefined) return true;
  return /html|^$/i.test(headers['content-type'] ?? '') && MENTION.test(body.toString('latin1', 0, SEARCHED_BYTES));
}

export async function refreshOf({ headers, body }: Response): Promise<Refresh | undefined> {
  const fromHeader = parseRefresh(headers.refresh ?? '');
  if (fromHeader) return fromHeader;
  const [{ decodeBody }, { findMetaRefresh }] = await Promise.all([
    import('../encoding.ts'),
    import('./meta-refresh.ts'),
  ]);
  const { text, encoding } = decodeBody(body.subarray(0, SEARCHED_BYTES), headers['content-type']);
  const { contents, base } = findMetaRefresh(text);
  const refresh = contents.map(parseRefresh).find(Boolean);
  return refresh && { ...refresh, base, encoding };
}

/** The HTML standard's "shared declarative refresh steps". */
function parseRefresh(content: string): Refresh | undefined {
  const delay = /^(?=[\d.])(\d*)(?:\.[\d.]*)?(?:$|(?=[\s;,])\s*[;,]?\s*)/.exec(content.trim());
  if (!delay) return undefined;
  const target = content
    .trim()
    .slice(delay[0].length)
    .replace(/^url\s*=\s*/i, '');
  const [quote] = target;
  const href = quote === '"' || quote === "'" ? target.slice(1).split(quote, 1)[0]! : target;
  return { delayMs: Number(delay[1]) * 1000, href };
}
