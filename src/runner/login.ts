import { stopCrawl } from '../engine/control.ts';
import type { Engine } from '../engine/engine.ts';
import { digest, OWN_CALLBACK } from '../engine/rows.ts';
import { DraglineError, RequestError } from '../errors.ts';
import type { Http } from '../http/index.ts';
import type { Middleware } from '../http/middleware.ts';
import { buildRequest, isRequest } from '../spider/build-request.ts';
import type { Page } from '../spider/context.ts';
import type { Login } from '../spider/login.ts';
import type { Request } from '../spider/request.ts';
import type { Response } from '../spider/response.ts';
import { sameOwner } from '../spider/scope.ts';
import { resolveUrl } from '../spider/url.ts';
import type { Contexts } from './contexts.ts';
import type { Feature } from './feature.ts';
import { LoginSession, type Session } from './login-session.ts';

const FORM = `${OWN_CALLBACK}login-form`;
const RESULT = `${OWN_CALLBACK}login-result`;
const FIRST = 1e7;
const WAIT_MS = 300;
/** Sites commonly lock an account at five wrong tries. */
const MAX_FUTILE_LOGINS = 2;
/** After a login that did not help, the next waits for this long, or for this many closed pages in a row. */
const REST_MS = 600_000;
const CLOSED_IN_A_ROW = 20;

const isLoginStep = ({ callback }: Request): boolean => callback === FORM || callback === RESULT;
const withoutQuery = (url: string | undefined): string | undefined => url?.replace(/\/?(\?.*)?$/, '');

export interface LoginSurroundings {
  engine: Engine;
  crawl: string;
  contexts: Contexts;
  cookies: Pick<Http, 'flush' | 'refresh'>;
}

/** Holds requests back until the crawl is logged in. The login itself is made of ordinary, polite requests. */
export function loginFeature(login: Login, { engine, crawl, contexts, cookies }: LoginSurroundings): Feature {
  const session = new LoginSession(engine.backend.records, engine.clock, crawl, cookies.refresh);
  const loginUrl = (): string => buildRequest(typeof login.url === 'string' ? login.url : login.url(contexts.at())).url;
  const step = (request: Request, callback: string, generation: unknown): Request => ({
    ...request,
    callback,
    session: login.session,
    data: generation,
    priority: FIRST,
    dedupe: false,
  });
  const giveUp = async (detail: string): Promise<void> =>
    void (await stopCrawl(engine.backend.records, crawl, { reason: 'login-failed', detail }));

  function isLoggedOut(request: Request, response: Response): boolean {
    const address = withoutQuery(loginUrl());
    if (request.asset || (withoutQuery(request.url) === address && !request.redirects)) return false;
    const { status, headers, url } = response;
    if (status === 401 && sameOwner(url, loginUrl())) return true;
    if (status >= 300 && status < 400) return withoutQuery(resolveUrl(headers.location ?? '', url)) === address;
    // An error page lacks the signs of a session too, and says nothing about it.
    const mayTell = status < 300 || status === 403;
    return mayTell && (login.isLoggedOut?.(contexts.page(request, response, 0)) ?? false);
  }

  const closedInARow = new Set<string>();
  /** Some pages are closed to this account, and each of them must not cost a login. */
  function deservesLogin({ futile, since }: Session, page: string): Partial<Session> | undefined {
    if (futile === 0 || engine.clock.now() - since > REST_MS) return { futile: 0 };
    return closedInARow.add(page).size >= CLOSED_IN_A_ROW ? {} : undefined;
  }

  const middleware: Middleware = async (request, next, { later, replace }) => {
    if (isLoginStep(request) || request.session !== login.session) return next();
    const asked = request.dedupe === false ? request.url : (request.redirects?.[0] ?? request.url);
    const own = digest(asked);
    const before = await session.current();
    if (before.futile >= MAX_FUTILE_LOGINS) {
      await giveUp(`Logging in did not help, ${before.futile} times in a row. Check the credentials and isLoggedOut.`);
      return later(WAIT_MS);
    }
    if (before.phase === 'logging-in') return later(WAIT_MS, [step(buildRequest(loginUrl()), FORM, before.generation)]);
    const isProbe = before.phase === 'probing';
    if (isProbe && before.probe !== own) return later(WAIT_MS);

    const answer = await next();
    const isOut = answer.response !== undefined && isLoggedOut(request, answer.response);
    const { generation } = before;
    const error = new RequestError('logged-out', 'It asks for a login even straight after one.', { retryable: true });
    const refusal = { kind: 'error', error, response: answer.response } as const;
    if (isProbe) {
      closedInARow.clear();
      await session.change((now) =>
        now.generation === generation ? { phase: 'in', futile: isOut ? now.futile + 1 : 0 } : undefined,
      );
      return isOut ? refusal : answer;
    }
    if (!isOut) {
      if (answer.response?.status === 200) closedInARow.clear();
      return answer;
    }
    const after = await session.change((now) => {
      const grounds = now.generation === generation && deservesLogin(now, own);
      return grounds ? { ...grounds, phase: 'logging-in', generation: generation + 1, probe: own } : undefined;
    });
    if (after.generation === generation) return refusal;
    return asked === request.url ? later(WAIT_MS) : replace({ ...request, url: asked });
  };

  function submit(page: Page): Request {
    const request = login.submit(page);
    if (isRequest(request)) return step(request, RESULT, page.data);
    throw new DraglineError('login.submit must return a request, as page.submit() does.');
  }

  async function judge(page: Page): Promise<void> {
    const hasMovedOn = page.redirects.length > 0 && withoutQuery(page.url) !== withoutQuery(loginUrl());
    const asksAgain = !hasMovedOn && page.css('input[type=password i]').length > 0;
    if (asksAgain || login.isLoggedOut?.(page)) {
      return giveUp(`${page.url} did not accept the login. Check the credentials: they were not tried again.`);
    }
    // The other workers may go on only once they can read the new cookies.
    await cookies.flush();
    await session.change(({ generation, phase, probe }) =>
      generation === page.data && phase === 'logging-in' ? { phase: probe ? 'probing' : 'in' } : undefined,
    );
  }

  return {
    middleware: [middleware],
    callbacks: { [FORM]: { run: submit }, [RESULT]: { run: judge } },
    async ended({ request, state, detail }) {
      if (isLoginStep(request) && state !== 'done') await giveUp(`The login at ${request.url} failed: ${detail}`);
    },
  };
}
