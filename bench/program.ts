import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { DeployedSpider } from '../infra/bundle.ts';

/** The built command line. Benchmarks run from the project's root. */
export const PROGRAM = resolve('dist/src/apps/cli/main.js');

/** For `node --import`. The program then prints what it has used as it ends. */
export const PRINT_USAGE = `data:text/javascript,import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;

/** Bundles the spiders in `folder`/spiders with the Lambda handlers, into `code`. */
export async function bundleFunctions(folder: string, code: string, pictures = false): Promise<DeployedSpider[]> {
  // The built copy, since it finds its bundler beside itself.
  const { withCode }: typeof import('../infra/code.ts') = await import(pathToFileURL('dist/infra/code.js').href);
  const props = { spidersFolder: join(folder, 'spiders'), drivers: [], pictures: pictures && ('local' as const) };
  return withCode(props, (bundles, found) => {
    cpSync(bundles, code, { recursive: true });
    return found;
  });
}
