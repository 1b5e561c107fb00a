import type { FeatureContext, Hooks, OwnCallback } from '../../engine/feature.ts';
import { builtInSpider } from '../../spider/builtin.ts';
import { isHtml } from '../../spider/content-type.ts';
import type { Page } from '../../spider/context.ts';
import { tidyWords } from '../../spider/html/images/words.ts';
import { isImageUrl, STORE } from '../../spider/links/download.ts';
import type { Middleware } from '../../spider/middleware.ts';
import type { Request } from '../../spider/request/request.ts';
import type { Answer, Response } from '../../spider/response.ts';
import { isPlainObject } from '../../spider/shape.ts';
import { stringifyExact } from '../../util/json/exact.ts';
import { inlineHooks, InlineImages, type StoreImage } from './inline.ts';
import { listedPictureHooks } from './listed.ts';
import { packing } from './packs/hooks.ts';
import { pdfHooks } from './pdf/index.ts';
import type { ImageRecord } from './records.ts';
import { READ_RESERVATIONS, Reservations } from './reservations.ts';
import { requestSubresources, subresourceHooks } from './subresources/index.ts';
import { downloadBlobs } from './unmatched.ts';
import { usesIn } from './uses.ts';
import { imagesToDownload } from './wanted.ts';

const CAPTION_COLUMNS = ['caption', 'text', 'alt', 'alttext', 'description', 'title'];

export async function downloadHooks(context: FeatureContext): Promise<Hooks[]> {
  const { engine, crawl, spider, settings } = context;
  const blobs = downloadBlobs(engine.backend.blobs, crawl);
  const { packer, hooks: packHooks } = await packing(context);
  const reservations = new Reservations(engine.backend.records, crawl.id);
  const storesSeeds = spider === builtInSpider('download');

  async function store(request: Request, response: Response): Promise<ImageRecord> {
    try {
      const { storeDownload } = await import('./store/index.ts');
      return await storeDownload({ blobs, packer }, settings, request, response);
    } finally {
      response.large?.discard();
    }
  }
  const storeImage: StoreImage = (response) => store({ url: response.url, download: { picture: true } }, response);
  const inline = new InlineImages(storeImage);

  const storing = (run: OwnCallback['run']): OwnCallback => ({
    async run(page, exchange) {
      const record = await run(page, exchange);
      return settings.obeyOptOuts ? [record, ...reservations.requestsFor(placesOf(exchange.request))] : record;
    },
    stream: 'images',
    timeoutMs: Math.max(settings.fileTimeoutMs, settings.callbackTimeoutMs),
  });
  const storeSeed = storing(async ({ data }, { request, response }) => {
    const record = await store(asDownload(request), response);
    return { ...record, file: blobs.locate(record.key), ...wordsOfSeed(data) };
  });
  const fetchSeed: Middleware = (request, next) => next(asDownload(request));

  const hooks: Hooks = {
    ...packHooks,
    middleware: [...(storesSeeds ? [fetchSeed] : []), ...(settings.obeyOptOuts ? [obeyOptOuts(reservations)] : [])],
    callbacks: {
      [STORE]: storing((_page, { request, response }) => store(request, response)),
      [READ_RESERVATIONS]: { run: (page) => reservations.read(page) },
      ...(storesSeeds && { parse: storeSeed }),
    },
    afterPage: (page) => (settings.downloadImages && isHtml(page) ? requestImages(page) : []),
    sideLines: ({ requests }) =>
      requests.some(({ download }) => download)
        ? { uses: usesIn(requests, settings).map((use) => stringifyExact(use)) }
        : undefined,
  };
  if (!settings.downloadImages) return [hooks];
  return [
    subresourceHooks(context, inline, storeImage),
    inlineHooks(inline),
    pdfHooks(store),
    listedPictureHooks(context),
    hooks,
  ];
}

function requestImages(page: Page): Request[] {
  return [...page.download(imagesToDownload(page)), ...requestSubresources(page)];
}

/** Spares the fetch where the answer is known beforehand. */
function obeyOptOuts(reservations: Reservations): Middleware {
  return async (request, next) => {
    const skip = (why: string): Answer => ({
      kind: 'skip',
      reason: 'opted-out',
      detail: `${why}, and obeyOptOuts is on.`,
    });
    const { download } = request;
    if (download?.optOuts) return skip(`Its page is marked ${download.optOuts.join(', ')}`);
    return download && (await reservations.coverAny(placesOf(request))) ? skip('A tdmrep.json reserves it') : next();
  };
}

function placesOf({ url, download }: Request): string[] {
  return download?.page ? [url, download.page] : [url];
}

/** A seed stays a page in the ledger, so that maxPages counts it. */
function asDownload(request: Request): Request {
  return { ...request, asset: true, download: isImageUrl(request.url) ? { picture: true } : {} };
}

function wordsOfSeed(data: unknown): Pick<ImageRecord, 'caption' | 'data'> {
  if (!isPlainObject(data)) return {};
  // What cannot be a caption stays among the data.
  const names = Object.keys(data).filter((name) => typeof data[name] === 'string' && tidyWords(data[name]));
  const column = CAPTION_COLUMNS.map((usual) =>
    names.find((name) => name.toLowerCase().replaceAll(/[^a-z]/g, '') === usual),
  ).find(Boolean);
  const others = Object.entries(data).filter(([name]) => name !== column);
  const caption = column && (data[column] as string);
  return { caption, data: others.length > 0 ? Object.fromEntries(others) : undefined };
}
