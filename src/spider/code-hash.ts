import type { Spider } from './definition.ts';

const hashes = new WeakMap<Spider, string>();

/** Whoever loads a spider says what it was made of, since a crawl may have begun with other code. */
export function withCodeHash<Loaded extends Spider>(spider: Loaded, codeHash: string): Loaded {
  hashes.set(spider, codeHash);
  return spider;
}

export function codeHashOf(spider: Spider): string | undefined {
  return hashes.get(spider);
}
