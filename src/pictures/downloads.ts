import { hash } from 'node:crypto';
import type { Blobs } from '../backend/ports.ts';
import { OWN_CALLBACK } from '../engine/rows.ts';
import { RequestError } from '../errors.ts';
import type { Feature } from '../runner/feature.ts';
import type { Page } from '../spider/context.ts';
import { imagesOf, isHtml } from '../spider/images.ts';
import type { Settings } from '../spider/settings/index.ts';
import { IMAGES_FOLDER } from './folder.ts';

const STORE = `${OWN_CALLBACK}image`;

/** Fetches each page's pictures as ordinary requests, and stores their bytes once under their SHA-256. */
export function imageDownloads(blobs: Blobs, settings: Settings): Feature {
  async function store({ url, body, data, headers }: Page): Promise<object> {
    const kind = await kindOf(body);
    if (!kind)
      throw new RequestError('not-an-image', `It is no picture. It came as ${headers['content-type'] ?? 'no type'}.`);
    const sha256 = hash('sha256', body, 'hex');
    const key = `${IMAGES_FOLDER}${sha256.slice(0, 2)}/${sha256}.${kind.ext}`;
    await blobs.put(key, body, kind.mime);
    return { url, page: data, sha256, type: kind.mime, bytes: body.length, key };
  }

  return {
    callbacks: { [STORE]: { run: store, stream: 'images' } },
    afterPage: (page) =>
      page
        .follow(settings.downloadImages && isHtml(page) ? imagesOf(page).map((url) => ({ url })) : [], {
          data: page.url,
        })
        .map((request) => ({ ...request, callback: STORE, asset: true })),
  };
}

/** By the bytes, since servers mislabel. */
async function kindOf(bytes: Buffer): Promise<{ ext: string; mime: string } | undefined> {
  const { fileTypeFromBuffer } = await import('file-type');
  const kind = await fileTypeFromBuffer(bytes).catch(() => undefined);
  if (kind?.mime.startsWith('image/')) return kind;
  const head = bytes.toString('latin1', 0, 8192).replaceAll(/<!--.*?-->/gs, '');
  const firstElement = /<(?![?!])(?:\w+:)?([\w-]+)/.exec(head)?.[1];
  return firstElement === 'svg' ? { ext: 'svg', mime: 'image/svg+xml' } : undefined;
}
