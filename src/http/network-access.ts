import type { Cookies } from './cookies/index.ts';
import type { Sender } from './sender.ts';
import type { Vault } from './vault.ts';

/** For a tap that makes requests of its own. They pass no middleware and no tap, but the guard and the proxies. */
export interface Network {
  send: Sender['send'];
  vault: Vault;
  /** Undefined if the crawl keeps none. */
  cookies: Pick<Cookies, 'ofSite' | 'keep'> | undefined;
}
