import { statSync } from 'node:fs';
import type { Settings } from '../../spider/settings/index.ts';
import { mayRender } from '../../spider/settings/render.ts';
import { deployCommand } from '../../util/emulator-wording.ts';
import { phrase, setting, UsageError } from '../../util/errors.ts';
import { findChromium, isRemote } from './chromium-path.ts';

const deployAdvice = (): string =>
  `Run \`npm install --save-dev @sparticuz/chromium@147\` and \`${deployCommand()} -c render=true\``;

export function noRenderFunction(): UsageError {
  return new UsageError('This crawl renders pages, and the stack was deployed without the render function.', {
    code: 'no-render-function',
    hint: phrase`${deployAdvice()}, or crawl with ${setting('render', 'false')}.`,
  });
}

export const isListUrl = (list: string): boolean => /^https?:\/\//i.test(list);

/** Refuses a crawl whose pages could not be rendered where its work is done: on this machine, or in a stack. */
export function checkRendering(
  settings: Partial<Settings>,
  site: 'here' | 'render-function' | 'no-render-function',
): void {
  if (!mayRender(settings)) {
    const idle = settings.har ? 'har' : (settings.screenshot ?? 'none') !== 'none' && 'screenshot';
    const hint = phrase`Add ${setting('render', 'true')}.`;
    if (idle) throw new UsageError(`The setting ${idle} needs a browser.`, { code: 'not-rendering', hint });
    return;
  }
  if (site === 'no-render-function') throw noRenderFunction();
  if (site === 'here' && !isRemote(settings.browser)) findChromium(settings.browser);
  for (const file of settings.adblockLists?.filter((list) => !isListUrl(list)) ?? []) {
    if (site !== 'here') throw new UsageError(`The Lambda cannot read ${file}. Give adblockLists the list’s URL.`);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
      throw new UsageError(`The setting adblockLists names ${file}, which is neither a file nor a URL.`);
    }
  }
}
