import type { Stream } from '../engine/handler.ts';
import type { Row } from '../engine/rows.ts';
import type { Middleware } from '../http/middleware.ts';
import type { Page } from '../spider/context.ts';
import type { Callback } from '../spider/definition.ts';
import type { Request } from '../spider/request.ts';

/** Something that the engine does not know of, added to a crawl in compose.ts. */
export interface Feature {
  /** Runs inside the spider's own. */
  middleware?: Middleware[];
  /** Their names begin with OWN_CALLBACK. */
  callbacks?: Record<string, { run: Callback; stream?: Stream }>;
  /** Further requests, for a page that came through the spider's callback. */
  afterPage?(page: Page): Request[];
  /** A row has ended for good. */
  ended?(row: Row): Promise<void>;
}
