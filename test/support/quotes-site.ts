import { redirect, serveSite, type Route } from './site.ts';

export const QUOTES = Array.from({ length: 25 }, (_, n) => ({
  text: `Saying number ${n}.`,
  author: `Author ${n % 4}`,
  tags: n % 5 === 0 ? ['life', 'humor'] : ['life'],
}));

const slugOf = (author: string) => author.replace(' ', '-');

function listing(path: string) {
  const [, tag, page = '1'] = /^(?:\/tag\/(\w+))?(?:\/page\/(\d+))?\/?$/.exec(path) ?? [];
  const all = QUOTES.filter((quote) => !tag || quote.tags.includes(tag));
  const quotes = all.slice((Number(page) - 1) * 10, Number(page) * 10).map(
    ({ text, author, tags }) => `<div class="quote"><span class="text">${text}</span>
      <span>by <small class="author">${author}</small> <a class="about" href="/author/${slugOf(author)}">(about)</a></span>
      <div class="tags">${tags.map((name) => `<a class="tag" href="/tag/${name}/">${name}</a>`).join('')}</div></div>`,
  );
  const next = `<li class="next"><a href="${tag ? `/tag/${tag}` : ''}/page/${Number(page) + 1}/">Next</a></li>`;
  return `<title>Quotes</title>${quotes.join('')}<ul class="pager">${all.length > Number(page) * 10 ? next : ''}</ul>`;
}

function pageAt(path: string) {
  const author = /^\/author\/(.+)/.exec(path)?.[1]!.replace('-', ' ');
  if (!author) return listing(path);
  return `<h3 class="author-title">${author}</h3><span class="author-born-date">May 1, 190${author.at(-1)}</span>
    <div class="author-description">About ${author}.</div>`;
}

export const serveQuotes = () => serveSite({ '*': ({ path }) => pageAt(path) });

/** The same pages behind a form with a CSRF token. A session serves `pagesPerSession` pages and then expires. */
export async function serveMembersQuotes(password: string, pagesPerSession: number, more: Record<string, Route> = {}) {
  const tokens = new Set<string>();
  const sessions = new Map<string, number>();
  const logins = { accepted: 0, rejected: 0 };
  const hooks = { duringLogin: async (): Promise<unknown> => undefined };
  const cookie = (header: string | undefined, name: string) =>
    new RegExp(`${name}=(\\w+)`).exec(header ?? '')?.[1] ?? '';

  function form() {
    const token = `t${tokens.size}`;
    tokens.add(token);
    const body = `<form method="post" action="/login"><input type="hidden" name="csrf" value="${token}">
      <input name="username"><input type="password" name="password"><button>Log in</button></form>`;
    return { headers: { 'set-cookie': `csrf=${token}; Path=/` }, body };
  }

  const site = await serveSite({
    '/login': async ({ request, body }) => {
      if (request.method !== 'POST') return form();
      await hooks.duringLogin();
      const sent = new URLSearchParams(body);
      const isGenuine = tokens.has(sent.get('csrf')!) && sent.get('csrf') === cookie(request.headers.cookie, 'csrf');
      if (!isGenuine || sent.get('username') !== 'reader' || sent.get('password') !== password) {
        logins.rejected++;
        return form();
      }
      sessions.set(`s${++logins.accepted}`, pagesPerSession);
      return redirect('/welcome', 303, { 'set-cookie': `session=s${logins.accepted}; Path=/; HttpOnly` });
    },
    '/welcome': 'Welcome',
    '*': ({ path, request }) => {
      const session = cookie(request.headers.cookie, 'session');
      const left = sessions.get(session) ?? 0;
      sessions.set(session, left - 1);
      return left > 0 ? pageAt(path) : redirect(`/login?next=${path}`);
    },
    ...more,
  });
  return { ...site, logins, hooks };
}
