import { decodePicture, encodeJpeg, type Size } from '../decode.ts';
import { fingerprintOf } from '../matching/fingerprint.ts';
import { Picture } from '../matching/picture.ts';
import { brightnessOf } from '../matching/plane.ts';

const PREVIEW_SIDE = 640;
const PREVIEW_QUALITY = 85;

export interface Original extends Size {
  preview: Buffer;
  fingerprint: Int32Array;
}

/** All that the catalogue takes from a picture's bytes. Throws PictureError. */
export async function readOriginal(bytes: Uint8Array): Promise<Original> {
  const pixels = await decodePicture(bytes, PREVIEW_SIDE);
  const fingerprint = fingerprintOf(new Picture(brightnessOf(pixels)));
  return { ...pixels.full, fingerprint, preview: await encodeJpeg(pixels, PREVIEW_QUALITY) };
}
