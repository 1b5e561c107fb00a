import { UsageError } from '../../errors.ts';
import { didYouMean } from '../../nearest.ts';
import { archiveSettings } from './archive.ts';
import { cacheSettings } from './cache.ts';
import { crawlSettings } from './crawl.ts';
import { hostsSettings } from './hosts.ts';
import { httpSettings } from './http.ts';
import { journalSettings } from './journal.ts';
import { pageSettings } from './page.ts';
import { pictureSettings } from './pictures.ts';
import { recrawlSettings } from './recrawl.ts';
import { renderSettings } from './render.ts';
import { standingSettings } from './standing.ts';
import { urlSettings } from './urls.ts';
import type { Setting, ValuesOf } from './kinds.ts';

const schema = {
  ...archiveSettings,
  ...cacheSettings,
  ...crawlSettings,
  ...hostsSettings,
  ...httpSettings,
  ...journalSettings,
  ...pageSettings,
  ...pictureSettings,
  ...recrawlSettings,
  ...renderSettings,
  ...standingSettings,
  ...urlSettings,
};

export type Settings = ValuesOf<typeof schema>;

const byName = new Map<string, Setting<unknown>>(Object.entries(schema));
const defaults = Object.fromEntries([...byName].map(([name, setting]) => [name, setting.default])) as Settings;

function settingNamed(name: string): Setting<unknown> {
  const setting = byName.get(name);
  if (setting) return setting;
  const hint = didYouMean(name, byName.keys()) || ' docs/settings.md lists them all.';
  throw new UsageError(`There is no setting "${name}".${hint}`);
}

/** Returns the settings that have a value, or throws a UsageError for the first that is wrong. */
export function checkSettings(values: object): Partial<Settings> {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    const setting = settingNamed(name);
    // The value is not repeated, since it may hold a password.
    if (!setting.accepts(value)) throw new UsageError(`The setting ${name} must be ${setting.expects}.`);
  }
  return Object.fromEntries(given);
}

export function parseSettings(typed: Record<string, string>): Partial<Settings> {
  const values = Object.entries(typed).map(([name, text]) => [name, settingNamed(name).fromText(text.trim())]);
  return checkSettings(Object.fromEntries(values) as object);
}

export function withDefaults(values: Partial<Settings> = {}): Settings {
  return { ...defaults, ...values };
}
