import { list, text, wholeNumber } from './kinds.ts';

export const httpSettings = {
  userAgent: text('Dragline/0.1', 'The User-Agent header. Its first word is the name looked for in robots.txt.'),
  timeoutMs: wholeNumber(30_000, [1, 3_600_000], 'Time for one fetch, from the look-up to the last byte.'),
  allowAddresses: list([], 'Private addresses or ranges that may be crawled besides those seeded.'),
};
