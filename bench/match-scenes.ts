import sharp from 'sharp';
import type { Pixels } from '../src/features/images/decode.ts';

type Roll = (low: number, high: number) => number;

const LEAVES = 220;
const [WIDTH, HEIGHT] = [1024, 683];

/**
 * A picture with the statistics of a photograph: shaded ellipses of all sizes that hide one another (the "dead leaves"
 * model), under uneven light. A seed gives the same scene at any size.
 */
export function scene(seed: number, width: number, height: number): Pixels {
  const roll = dice(seed);
  const rgb = new Uint8ClampedArray(width * height * 3).fill(roll(60, 200));
  const canvas = { rgb, width, height };
  for (let leaf = 0; leaf < LEAVES; leaf++) paintLeaf(canvas, roll, 0.45 / (leaf + 1) ** 0.58);
  light(canvas, roll);
  return { rgb: new Uint8Array(rgb.buffer), width, height };
}

/** A JPEG of about 100 kB. As on the web, some are progressive and some carry EXIF. */
export async function photograph(seed: number): Promise<Buffer> {
  const image = sharp(scene(seed, WIDTH, HEIGHT).rgb, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } });
  if (seed % 3 === 0) image.withExif({ IFD0: { Copyright: 'Dragline' } });
  for (let quality = 40; ; quality += 2) {
    const jpeg = await image.jpeg({ quality, progressive: seed % 4 === 0 }).toBuffer();
    if (jpeg.length >= 97_000 || quality >= 98) return jpeg;
  }
}

export const PADDING_PREFIX = 'padding-';

export const paddingId = (number: number, shot: number): string => `${PADDING_PREFIX}${number}-${shot}`;

/** All shots of a scene have the same pixels. */
export function padding(id: string): Pixels {
  return scene(1_000_000 + Number.parseInt(id.slice(PADDING_PREFIX.length), 10), 480, 320);
}

interface Canvas {
  rgb: Uint8ClampedArray;
  width: number;
  height: number;
}

function paintLeaf({ rgb, width, height }: Canvas, roll: Roll, size: number): void {
  const unit = Math.sqrt(width * height);
  const [centreX, centreY] = [roll(0, width), roll(0, height)];
  const [wide, high, slant] = [size * unit * roll(0.4, 1.6), size * unit * roll(0.4, 1.6), roll(-0.8, 0.8)];
  const grey = roll(40, 215);
  const [red, green, blue] = [grey + roll(-35, 35), grey + roll(-25, 25), grey + roll(-45, 45)];
  const [shadeX, shadeY] = [roll(-30, 30) / wide, roll(-30, 30) / high];
  for (let y = Math.max(0, Math.round(centreY - high)); y < Math.min(height, Math.round(centreY + high)); y++) {
    const down = y + 0.5 - centreY;
    const half = wide * Math.sqrt(Math.max(0, 1 - (down / high) ** 2));
    const middle = centreX + slant * down;
    const end = Math.min(width, Math.round(middle + half));
    for (let x = Math.max(0, Math.round(middle - half)); x < end; x++) {
      const shade = (x - middle) * shadeX + down * shadeY;
      const at = 3 * (y * width + x);
      rgb[at] = red + shade;
      rgb[at + 1] = green + shade;
      rgb[at + 2] = blue + shade;
    }
  }
}

function light({ rgb, width, height }: Canvas, roll: Roll): void {
  const ripple = (length: number): number[] => {
    const [pace, phase] = [roll(3, 14), roll(0, 7)];
    return Array.from({ length }, (_, at) => Math.sin((pace * at) / length + phase));
  };
  const [across, down] = [ripple(width), ripple(height)];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const gain = 1 + 0.15 * across[x]! * down[y]!;
      for (const end = at + 3; at < end; at++) rgb[at]! *= gain;
    }
  }
}

/** Each throw is a hash of the seed and its own number. */
export function dice(seed: number): Roll {
  const scramble = (word: number): number => {
    const once = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
    return twice ^ (twice >>> 15);
  };
  const base = scramble(seed + 1);
  let throws = 0;
  return (low, high) => low + ((scramble(base ^ scramble(++throws)) >>> 0) / 2 ** 32) * (high - low);
}
