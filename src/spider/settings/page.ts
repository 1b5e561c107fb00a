import { wholeNumber } from './kinds.ts';

export const pageSettings = {
  maxLinks: wholeNumber(50_000, [1], 'Links in one page.'),
};
