import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { DraglineError } from '../src/errors.ts';
import { installed } from './packages.ts';

/** The parts of playwright-core that only its own tools use. */
const UNUSED = /^[\\/](types|bin|lib[\\/]vite)$/;

export function findChromiumPackage(): string {
  const folder = installed('@sparticuz/chromium');
  if (folder) return folder;
  throw new DraglineError('The render function needs a Chromium for Lambda. Run: npm install -D @sparticuz/chromium');
}

/** Puts the packed browser beside a bundle, and Playwright, which reads its own files and so cannot be bundled. */
export function addBrowser(codeFolder: string): void {
  const playwright = installed('playwright-core');
  if (!playwright) throw new DraglineError('playwright-core is not installed. Run: npm install');
  cpSync(join(findChromiumPackage(), 'bin'), join(codeFolder, 'chromium'), { recursive: true });
  cpSync(playwright, join(codeFolder, 'node_modules/playwright-core'), {
    recursive: true,
    filter: (path) => !UNUSED.test(path.slice(playwright.length)),
  });
}
