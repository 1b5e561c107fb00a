import type { Picture } from './picture.ts';
import { blankPlane } from './plane.ts';
import type { Spot } from './spots.ts';

export const HASH_BITS = 64;
const SIDE = 16;
const HALF = SIDE / 2;
const FREQUENCIES = 10;
/** A patch whose waves are all fainter than this, in grey levels, is plain. */
const FAINTEST = 0.1;

const COSINES = Float32Array.from({ length: FREQUENCIES * HALF }, (_, at) =>
  Math.cos((Math.PI * ((at % HALF) + 0.5) * Math.floor(at / HALF)) / SIDE),
);

/** The slowest waves come first, since they survive edits best. Those that a centred blob dictates come later. */
const WAVES = Array.from({ length: FREQUENCIES ** 2 }, (_, at) => ({
  across: at % FREQUENCIES,
  down: Math.floor(at / FREQUENCIES),
}))
  .slice(1)
  .map((wave) => ({ ...wave, pace: Math.hypot(wave.across, wave.down) }))
  .map((wave) => ({ ...wave, rank: wave.pace + (isEchoOfSlowerWave(wave.across, wave.down) ? 3 : 0) }))
  .sort((a, b) => a.rank - b.rank)
  .slice(0, HASH_BITS);

function isEchoOfSlowerWave(across: number, down: number): boolean {
  return across % 2 === 0 && down % 2 === 0 && across + down > 2;
}

const patch = blankPlane({ width: SIDE, height: SIDE });
const rows = new Float32Array(FREQUENCIES * SIDE);

/** The patch's cosine transform, with fast waves raised to the strength of slow ones. Undefined if it is plain. */
export function wavesOf(picture: Picture, { x, y, side }: Spot): number[] | undefined {
  const { values } = picture.read({ x: x - side / 2, y: y - side / 2, width: side, height: side }, patch, patch);
  for (let across = 0; across < FREQUENCIES; across++) {
    for (let row = 0; row < SIDE; row++) rows[across * SIDE + row] = wave(values, row * SIDE, across);
  }
  const waves: number[] = [];
  let total = 0;
  for (const { across, down, pace } of WAVES) {
    const strength = (wave(rows, across * SIDE, down) * pace) / SIDE ** 2;
    waves.push(strength);
    total += Math.abs(strength);
  }
  return total / HASH_BITS < FAINTEST ? undefined : waves;
}

/** Each cosine is even or odd about the middle, which halves the work. */
function wave(values: Float32Array, start: number, frequency: number): number {
  const sign = frequency % 2 === 0 ? 1 : -1;
  let sum = 0;
  for (let at = 0; at < HALF; at++) {
    sum += (values[start + at]! + sign * values[start + SIDE - 1 - at]!) * COSINES[frequency * HALF + at]!;
  }
  return sum;
}

export function mirroredWaves(waves: number[]): number[] {
  return waves.map((strength, at) => (WAVES[at]!.across % 2 === 0 ? strength : -strength));
}

/** One half of the hash, which is the signs of the waves. */
export function hashWord(waves: number[], half: 0 | 1): number {
  let word = 0;
  for (let bit = 0; bit < 32; bit++) if (waves[half * 32 + bit]! > 0) word |= 1 << bit;
  return word;
}
