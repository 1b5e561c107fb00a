import type { Page, SpiderContext } from './context.ts';
import type { Request } from './request.ts';

/** How a spider logs in: before its first request, and again whenever the session has expired. */
export interface Login {
  /** The page with the login form. */
  url: string | ((context: SpiderContext) => string);
  /** The request that sends the credentials. */
  submit(page: Page): Request;
  /** A further sign that the session is gone, besides a 401 and a redirect to `url`. */
  isLoggedOut?(page: Page): boolean;
  /** The cookie jar to log in. The default is that of requests which name none. */
  session?: string;
}
