import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('../../../shared/conformance/', import.meta.url));

/** For `describe.skipIf`. The sets belong to other projects, so they are kept beside the checkout. */
export function isMissing(set: string): boolean {
  const missing = !existsSync(folder + set);
  if (missing)
    process.stderr.write(`Left out: the ${set} conformance set, as ../shared/conformance/${set} is absent.\n`);
  return missing;
}

export const pathOf = (name: string) => folder + name;
export const bytesOf = (name: string) => readFileSync(pathOf(name));
