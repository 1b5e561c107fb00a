import { hash } from 'node:crypto';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { z } from 'zod';
import { oneAtATime } from '../../../../engine/time.ts';
import { decodeFrame, encodeJpeg, ImageError, readPacked, withPacks } from '../../../../features/images/index.ts';
import { DraglineError, UsageError } from '../../../../util/errors.ts';
import { notFound, queryOf } from '../../calls.ts';
import type { ConsoleContext } from '../../context.ts';
import { reviewer } from '../../roles.ts';
import { dispositionOf, storedAttachment } from './attachment.ts';

/** Images, files and renders. No other blob is handed out. */
const SHOWN =
  /^(?:images|thumbnails\/\d+|catalogue\/previews|crawls\/[\w-]+\/(?:renders|unmatched))(?:\/\w\w)?\/\w[\w.]*$/;
const DECODABLE = /\.(?:jpg|a?png|gif|webp|avif|tif|heic|bmp|ico)$/;
const QUERY = z.strictObject({
  side: z.coerce.number().int().min(16).max(2000).optional(),
  frame: z.coerce.number().int().min(0).optional(),
});
const QUALITY = 85;

/** Where a blob's untouched bytes are had without the token. */
export const fileAddress = ({ sign }: ConsoleContext, key: string): string => sign(`/api/blobs/${key}`);

/** The same for a JPEG of it that is no longer than `side`, if it is an image that can be decoded. */
export function previewAddress(
  { sign }: ConsoleContext,
  key: string,
  side: number,
  frame?: number,
): string | undefined {
  const query = { side: String(side), ...(frame !== undefined && { frame: String(frame) }) };
  return DECODABLE.test(key) ? sign(`/api/blobs/${key}`, query) : undefined;
}

export function blobRoutes(context: ConsoleContext): Hono {
  const { backend } = context.engine;
  const blobs = withPacks(backend);
  const gone = (): never => notFound('The file is not stored.');
  // A large image must be in memory to be decoded, so only two are.
  const turns = [oneAtATime(), oneAtATime()];
  let asked = 0;

  async function shrunk(key: string, side: number, frame: number | undefined, signal: AbortSignal): Promise<Buffer> {
    if (signal.aborted) throw new DraglineError('The picture is no longer wanted.');
    const bytes = (await blobs.get(key)) ?? gone();
    if (key.startsWith('images/') && !key.includes(hash('sha256', bytes, 'hex'))) {
      throw new DraglineError('The stored file has been altered.');
    }
    const pixels = await decodeFrame(bytes, side, frame).catch((error: unknown) => {
      throw error instanceof ImageError ? new DraglineError(error.message) : error;
    });
    return encodeJpeg(pixels, QUALITY);
  }

  return new Hono().get('/blobs/:key{.+}', reviewer, async (c) => {
    const key = c.req.param('key');
    const { side, frame } = queryOf(c, QUERY);
    if (!SHOWN.test(key) || key.length > 400) notFound('No picture, file or screenshot has this key.');
    if (side === undefined) {
      const type = (DECODABLE.test(key) && getMimeType(key)) || 'application/octet-stream';
      const name = key.slice(key.lastIndexOf('/') + 1);
      if (await blobs.getRange(key, 0, 1)) return storedAttachment(context, key, name, type);
      // No address can be signed for a part of a blob, but a packed image is small enough for a function's answer.
      const bytes = new Uint8Array((await readPacked(backend, key)) ?? gone());
      return c.body(bytes, 200, { 'content-type': type, 'content-disposition': dispositionOf(name) });
    }
    if (!DECODABLE.test(key)) throw new UsageError('This kind of file has no preview. Leave out side.');
    const jpeg = await turns[asked++ % turns.length]!(() => shrunk(key, side, frame, c.req.raw.signal));
    // A key names its content.
    const headers = { 'content-type': 'image/jpeg', 'cache-control': 'private, max-age=86400, immutable' };
    return c.body(new Uint8Array(jpeg), 200, headers);
  });
}
