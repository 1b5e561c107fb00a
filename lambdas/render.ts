import { fileURLToPath } from 'node:url';
import chromium from '@sparticuz/chromium';
import { usePackagedChromium } from '../src/render/packaged.ts';
import type { Spider } from '../src/spider/definition.ts';
import { workHandler, type WorkHandler } from './work.ts';

/** Pages must not read each other's origins, and Playwright has its own choice of features. */
const UNWANTED_FLAGS = /^--(disable-web-security|allow-running-insecure-content|(dis|en)able-features=|headless)/;

/** As the fetch handler, for the render queue. The browser is unpacked when the first page needs it. */
export function renderHandler(spiders: readonly Spider[]): WorkHandler {
  usePackagedChromium(async () => ({
    path: await chromium.executablePath(fileURLToPath(new URL('chromium', import.meta.url))),
    flags: chromium.args.filter((flag) => !UNWANTED_FLAGS.test(flag)),
  }));
  return workHandler(spiders, { hasBrowser: true });
}
