import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { FeatureContext } from '../../../engine/feature.ts';
import { readRows, rowKeyOf, type Row } from '../../../engine/ledger/rows.ts';
import type { CssDeclaration } from '../../../spider/html/images/css.ts';
import type { Download, Request } from '../../../spider/request/request.ts';
import type { Outline } from './outline.ts';

/** An image that a stylesheet or a frame shows. */
export interface ShownImage extends Pick<Download, 'alt' | 'caption' | 'role'> {
  url: string;
  /** Only for a data: address, whose image is stored already. */
  id?: string;
}

export interface StyleRule extends Omit<CssDeclaration, 'images'> {
  images: ShownImage[];
}

/** The stylesheets of a document. Without an outline, every rule counts. */
export interface Styles {
  urls: readonly string[];
  outline?: Outline;
}

/** What was found in a stylesheet or a frame. It is kept in the notes of its row, where every worker can read it. */
export interface Contents extends Pick<Download, 'optOuts'> {
  /** After redirects. */
  url?: string;
  rules?: StyleRule[];
  imports?: readonly string[];
  images?: ShownImage[];
  styles?: Styles[];
}

/** Leaves room for the rest of a request, and of its row. */
export const MAX_PACKED_LENGTH = 200_000;

export function pack(value: object): string {
  return deflateRawSync(JSON.stringify(value)).toString('base64');
}

export function unpack<Value>(packed: string): Value {
  return JSON.parse(inflateRawSync(Buffer.from(packed, 'base64')).toString()) as Value;
}

export type ContentsSource = Pick<FeatureContext, 'engine' | 'crawl' | 'settings'>;

/** The stylesheets and frames that a crawl has read. */
export class KnownContents {
  readonly #context: ContentsSource;
  readonly #known = new LRUCache<string, Contents>({ maxSize: 2_000_000 });

  constructor(context: ContentsSource) {
    this.#context = context;
  }

  /** For each request, its contents, which are empty if it failed, or else the state of its row. */
  async read(requests: readonly Request[]): Promise<(Contents | 'pending' | 'absent')[]> {
    const { engine, crawl, settings } = this.#context;
    const keys = requests.map((request) => rowKeyOf(request, settings));
    const known = keys.map(({ id }) => this.#known.get(id));
    const unknown = keys.filter((_, at) => !known[at]);
    const rows = await readRows(engine.backend.ledger, crawl.id, unknown);
    return keys.map(({ id }, at) => {
      const row = rows.get(id);
      return known[at] ?? (!row ? 'absent' : row.state === 'pending' ? 'pending' : this.remember(row));
    });
  }

  remember({ id, notes }: Pick<Row, 'id' | 'notes'>): Contents {
    const packed = notes?.contents as string | undefined;
    const contents = packed ? unpack<Contents>(packed) : {};
    this.#known.set(id, contents, { size: 200 + (packed?.length ?? 0) });
    return contents;
  }
}
