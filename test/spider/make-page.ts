import { createLogger } from '../../src/spider/logger.ts';
import { createPage } from '../../src/spider/page.ts';
import { type Settings, withDefaults } from '../../src/spider/settings/index.ts';

export interface PageSetup {
  url?: string;
  status?: number;
  type?: string | null;
  headers?: Record<string, string>;
  settings?: Partial<Settings>;
  request?: object;
  depth?: number;
  args?: Record<string, string>;
}

export function makeContext({ settings, args = {} }: PageSetup = {}) {
  return { args, log: createLogger(() => {}), store: undefined as never, settings: withDefaults(settings) };
}

export function makePage(body: string | Uint8Array, setup: PageSetup = {}) {
  const { url = 'https://example.com/dir/page', status = 200, type = 'text/html; charset=utf-8', depth = 0 } = setup;
  const headers = { ...(type && { 'content-type': type }), ...setup.headers };
  return createPage({
    response: { url, status, headers, setCookies: [], body: Buffer.from(body) },
    request: { url, ...setup.request },
    depth,
    context: makeContext(setup),
  });
}

export const urlsOf = (found: { url: string }[]) => found.map(({ url }) => url);
export const pathsOf = (found: { url: string }[]) => found.map(({ url }) => url.replace('https://example.com', ''));

/** A request as it is stored. */
export const stored = (request: object) => JSON.parse(JSON.stringify(request));
