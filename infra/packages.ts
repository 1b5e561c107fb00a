import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A package's folder. Not found with `resolve`, since a package need not export its manifest. */
export function installed(name: string, from = fileURLToPath(new URL('.', import.meta.url))): string | undefined {
  const places = createRequire(join(from, 'index.js')).resolve.paths(name) ?? [];
  const folder = places.map((place) => join(place, name)).find((path) => existsSync(join(path, 'package.json')));
  return folder && realpathSync(folder);
}
