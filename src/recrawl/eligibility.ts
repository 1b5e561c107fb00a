import type { Records } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import { OWN_CALLBACK, SEEDING } from '../engine/rows.ts';
import { READ_STYLESHEET } from '../pictures/stylesheets.ts';
import type { Spider } from '../spider/definition.ts';
import { isSchema, type Pipeline } from '../spider/pipeline.ts';
import type { Request } from '../spider/request.ts';
import type { Settings } from '../spider/settings/index.ts';
import { isDownload } from './signature.ts';

/** Whether an earlier result could ever serve for this request. A login, for one, is made for its effect. */
export function isRepeatable(crawl: Crawl, settings: Settings, request: Request): boolean {
  const { url, callback } = request;
  if (url.startsWith(SEEDING)) return false;
  // A site can opt a picture out in a header, or in another file, and leave its validators as they are.
  if (isDownload(crawl, request)) return !settings.obeyOptOuts;
  return callback === READ_STYLESHEET || !callback?.startsWith(OWN_CALLBACK);
}

/** Why the spider's code might miss the pages that it is not shown, as in "it …". */
export async function whyNeedsPages(records: Records, spider: Spider, sources: Crawl[]): Promise<string | undefined> {
  if (spider.middleware.length > 0) return 'has middleware';
  if (spider.extensions.some((extension) => extension.response !== undefined)) return 'listens for responses';
  if (spider.pipelines.some((step) => !isSchema(step) && ('open' in step || 'close' in (step as Pipeline)))) {
    return 'has a pipeline that opens or closes something';
  }
  for (const { id } of sources) {
    if ((await records.list(`store/${id}`, { limit: 1 })).length > 0) return 'keeps values in its store';
  }
  return undefined;
}
