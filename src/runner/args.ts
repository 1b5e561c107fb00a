import { UsageError } from '../errors.ts';
import type { Spider } from '../spider/definition.ts';
import { didYouMean } from '../text/nearest.ts';

/** The given arguments with the spider's defaults. A spider that declares none takes any. */
export function argsFor(spider: Spider, given: Record<string, string>): Record<string, string> {
  const declared = Object.keys(spider.args);
  for (const name of Object.keys(given)) {
    if (declared.length === 0 || declared.includes(name)) continue;
    const hint = didYouMean(name, declared) || ` It takes ${declared.join(', ')}.`;
    throw new UsageError(`The spider ${spider.name} has no argument "${name}".${hint}`);
  }
  const args = new Map(Object.entries(given));
  for (const [name, { default: fallback, required, description }] of Object.entries(spider.args)) {
    if (args.has(name)) continue;
    if (fallback !== undefined) args.set(name, fallback);
    else if (required)
      throw new UsageError(`The spider ${spider.name} needs -a ${name}=…${description ? ` (${description})` : ''}`);
  }
  return Object.fromEntries([...args].sort(([a], [b]) => (a < b ? -1 : 1)));
}
