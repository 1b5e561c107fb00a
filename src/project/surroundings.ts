import { pathToFileURL } from 'node:url';
import { DraglineError, messageOf, UsageError } from '../errors.ts';
import { shortPath, spiderPlace } from '../loader/place.ts';
import { isPlainObject } from '../spider/checks.ts';
import { settingsInEnvironment } from '../spider/settings/environment.ts';
import { checkSettings, type Settings } from '../spider/settings/index.ts';
import type { Surroundings } from '../spider/settings/layers.ts';
import { projectRoot, settingsFileIn } from './root.ts';
import { withScratch } from './scratch.ts';

/** Reads the project's settings file and the environment. A mistake in either is an error that names its place. */
export async function readSurroundings(root = projectRoot(), variables = process.env): Promise<Surroundings> {
  const file = settingsFileIn(root);
  return { project: file ? await readSettingsFile(file) : {}, environment: settingsInEnvironment(variables) };
}

async function readSettingsFile(file: string): Promise<Partial<Settings>> {
  const values = await defaultExportOf(file);
  try {
    if (!isPlainObject(values))
      throw new UsageError('It needs a default export, as in: export default { retries: 5 };');
    if ('settings' in values) throw new UsageError('Put the settings in the default export itself, not in "settings".');
    return checkSettings(values);
  } catch (cause) {
    throw new UsageError(`${shortPath(file)}: ${messageOf(cause)}`, { cause });
  }
}

async function defaultExportOf(file: string): Promise<unknown> {
  const { compileSpider } = await import('../loader/compile.ts');
  return withScratch(async (scratch) => {
    const { bundle } = await compileSpider(file, scratch).catch((cause: unknown) => {
      throw new DraglineError(messageOf(cause).replace('the spider does not', 'the settings do not'), { cause });
    });
    process.setSourceMapsEnabled(true);
    try {
      return ((await import(pathToFileURL(bundle).href)) as { default?: unknown }).default;
    } catch (cause) {
      const place = spiderPlace(cause) ?? shortPath(file);
      throw new DraglineError(`${place}: the settings failed to load: ${messageOf(cause)}`, { cause });
    }
  });
}
