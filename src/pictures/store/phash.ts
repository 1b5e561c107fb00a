import type { Pixels } from '../decode.ts';

const SIDE = 32;
const FREQUENCIES = 8;
/** Below this, a coefficient is the noise of a flat picture. */
const FAINT = 1;

const COSINES = Array.from({ length: FREQUENCIES }, (_, frequency) =>
  Float64Array.from({ length: SIDE }, (_, at) => Math.cos(((2 * at + 1) * frequency * Math.PI) / (2 * SIDE))),
);

/** The usual pHash: which of the 64 lowest frequencies of the grey picture lie above their median. */
export function perceptualHash(pixels: Pixels): string {
  const rows = greyRows(pixels);
  const columns = COSINES.map((across) => Float64Array.from(rows, (row) => dot(row, across)));
  const coefficients = COSINES.flatMap((down) => columns.map((column) => dot(column, down)));
  const sorted = coefficients.toSorted((a, b) => a - b);
  const median = (sorted[31]! + sorted[32]!) / 2;
  const bits = coefficients.map((coefficient) => (coefficient > median + FAINT ? 1 : 0)).join('');
  return BigInt(`0b${bits}`).toString(16).padStart(16, '0');
}

/** Each cell is the mean of the pixels that it covers, weighted by how much of them it covers. */
function greyRows({ rgb, width, height }: Pixels): Float64Array[] {
  const [across, down] = [sharesOf(width), sharesOf(height)];
  return down.map((rows) =>
    Float64Array.from(across, (columns) => {
      let sum = 0;
      for (const row of rows) {
        for (const column of columns) {
          const at = (row.at * width + column.at) * 3;
          sum += row.share * column.share * (0.299 * rgb[at]! + 0.587 * rgb[at + 1]! + 0.114 * rgb[at + 2]!);
        }
      }
      return sum;
    }),
  );
}

function sharesOf(length: number): { at: number; share: number }[][] {
  const step = length / SIDE;
  return Array.from({ length: SIDE }, (_, cell) => {
    const [start, end] = [cell * step, (cell + 1) * step];
    const shares = [];
    for (let at = Math.floor(start); at < end; at++) {
      shares.push({ at, share: (Math.min(end, at + 1) - Math.max(start, at)) / step });
    }
    return shares;
  });
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < SIDE; at++) sum += a[at]! * b[at]!;
  return sum;
}
