// Examines a download and stores it.
import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { Blobs } from '../../../backend/ports.ts';
import { oneAtATime } from '../../../engine/time.ts';
import type { Request } from '../../../spider/request/request.ts';
import type { Response } from '../../../spider/response.ts';
import { crawlerName } from '../../../spider/robots/crawler-name.ts';
import { optOutsOf } from '../../../spider/robots/tags.ts';
import type { Settings } from '../../../spider/settings/index.ts';
import { RequestError, Unwanted } from '../../../util/errors.ts';
import { LARGEST_PACKED_BYTES, type Packer } from '../packs/packer.ts';
import { IMAGES_FOLDER, THUMBNAILS_FOLDER, type ImageRecord } from '../records.ts';
import { checkTypeAndBytes, examine, type Findings } from './examine.ts';
import { HTML, kindOf } from './kind.ts';
import { prohibitsMining } from './rights.ts';

export { rightsIn } from './rights.ts';

/** A large image must be in memory to be decoded, so only one is. */
const inTurn = oneAtATime();

/** Stores a download's bytes under their SHA-256. Throws a RequestError if they are at fault, or not wanted. */
export async function storeDownload(
  { blobs, packer }: { blobs: Blobs; packer: Packer | undefined },
  settings: Settings,
  request: Request,
  response: Response,
): Promise<ImageRecord> {
  const { body, large } = response;
  const size = large?.size ?? body.length;
  const { type, ending, servedAs } = await kindOf(body);
  const isImage = type.startsWith('image/');
  if (!isImage) checkOtherFile(type, request, response);

  let findings: Findings = {};
  if (isImage) {
    checkTypeAndBytes(type, size, settings);
    findings = await (large
      ? inTurn(async () => examine(await buffer(large.chunks()), settings))
      : examine(body, settings));
  }
  const { thumbnail, ...facts } = findings;
  const optOuts = optOutsOf(response, crawlerName(settings, request.headers));
  if (prohibitsMining(facts.rights)) optOuts.push('data-mining-prohibited');
  if (settings.obeyOptOuts && optOuts.length > 0) {
    throw new Unwanted('opted-out', `It is marked ${optOuts.join(', ')}, and obeyOptOuts is on.`);
  }

  const sha256 = large?.sha256 ?? hash('sha256', body, 'hex');
  const name = `${sha256.slice(0, 2)}/${sha256}`;
  const key = `${IMAGES_FOLDER}${name}.${ending}`;
  const thumbnailKey = thumbnail && `${THUMBNAILS_FOLDER}${settings.thumbnailSize}/${name}.jpg`;
  const packed = isImage && !large && size <= LARGEST_PACKED_BYTES ? await packer?.add(key, body) : undefined;
  await Promise.all([
    packed ?? (large ? blobs.putStream(key, large.chunks(), servedAs) : blobs.put(key, body, servedAs)),
    thumbnail && blobs.put(thumbnailKey!, thumbnail, 'image/jpeg'),
  ]);
  return {
    url: request.redirects?.[0] ?? response.url,
    finalUrl: response.url,
    sha256,
    type,
    bytes: size,
    ...facts,
    optOuts: optOuts.length > 0 ? optOuts : undefined,
    headers: Object.fromEntries(Object.entries(response.headers).filter(([header]) => !header.includes('cookie'))),
    key,
    packed,
    thumbnailKey,
  };
}

/** What comes in place of a file is most often a page that refuses it, or asks for a login. */
function checkOtherFile(type: string, { download, redirects, url }: Request, { headers, body }: Response): void {
  const declared = (headers['content-type'] ?? 'no type').slice(0, 100);
  const what = body.length === 0 ? 'empty' : type === HTML ? 'an HTML page' : type;
  const message = `It is ${what}, which came as ${declared}.`;
  if (download?.picture || /^image\//i.test(declared)) throw new RequestError('not-an-image', message);
  if (type === HTML && !/\.x?html?($|\?)/i.test(redirects?.[0] ?? url)) throw new RequestError('not-a-file', message);
}
