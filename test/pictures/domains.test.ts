import { expect, it } from 'vitest';
import { readDomains } from '../../src/pictures/catalogue/domains.ts';

it.each(['\x1b[32mexample.com, example.org\x1b[0m', 'example.com, example.org\0'])(
  'reads the domains in %j',
  (cell) => {
    expect(readDomains(cell)).toEqual({ domains: ['example.com', 'example.org'], unclear: [] });
  },
);
