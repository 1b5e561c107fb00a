import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface ShopOptions {
  pages: number;
  /** From 1 to 254. They are 127.0.0.1, 127.0.0.2 and so on, all on one port. */
  hosts?: number;
  latencyMs?: number;
}

export interface ShopItem {
  url: string;
  title: string;
  price: string;
  tags: string[];
}

export interface Hits {
  /** Pages asked for at least once. */
  distinct: number;
  /** Requests for a page after its first. */
  repeated: number;
  /** Requests that robots.txt forbids. */
  forbidden: number;
  robots: number;
}

export interface Shop {
  start: string;
  pages: number;
  hosts: string[];
  /** The item that bench/shop.ts should yield for a URL, if that is a page of the shop. */
  itemAt(url: string): ShopItem | undefined;
  hits(): Hits;
  forgetHits(): void;
  close(): Promise<void>;
}

const WORDS = (
  'canvas frame matte gloss poster linen walnut sepia indigo ochre ' +
  'studio border gallery pigment paper light crème Größe 写真 холст'
).split(' ');
const IN_MENU = 40;
const CHILDREN = 4;
const RELATED = 20;
const REVIEWS = 49;
/** How many different tops and bottoms the pages share. Only the middle is made for each request. */
const VARIANTS = 61;

/** A well-mixed number that depends only on its two arguments. */
function scramble(a: number, b: number): number {
  const mixed = Math.imul(a + 1, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  return (again ^ (again >>> 13)) >>> 0;
}

const times = <T>(length: number, make: (at: number) => T): T[] => Array.from({ length }, (_, at) => make(at));
const prose = (seed: number, length: number): string =>
  times(length, (at) => WORDS[scramble(seed, at) % WORDS.length]).join(' ');

const review = (seed: number): string =>
  `<article class="review" data-review="${seed}"><header><strong>${prose(seed, 2)}</strong> &ndash; ` +
  `<time>${2000 + (seed % 26)}-06-15</time></header><p>${prose(seed + 1e5, 45)} &amp; <i>${prose(seed + 2e5, 4)}</i></p>` +
  `<div class="vote"><button class="button small" type="button">Useful</button></div></article>`;

const topOf = (variant: number): string =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8">` +
  `<style>${times(64, (at) => `.gap-${at}{padding:${at}px;margin:0}`).join('')}</style>` +
  `<script>window.keywords = "${prose(variant, 500)}";</script>`;

const bottomOf = (variant: number): string =>
  `<section>${times(REVIEWS, (at) => review(variant * REVIEWS + at)).join('')}</section></main>` +
  `<footer><a href="/account/${variant % 3}">Your account</a></footer></body></html>`;

/**
 * A shop whose pages have about 45 kB, 650 elements and 65 links: a menu, the page's children, related pages and one
 * that robots.txt forbids. It keeps four bytes for each page.
 */
export async function serveShop({ pages, hosts: hostCount = 8, latencyMs = 0 }: ShopOptions): Promise<Shop> {
  if (!(hostCount >= 1 && hostCount <= 254)) throw new RangeError('The shop has from 1 to 254 hosts.');
  const hosts = times(hostCount, (at) => `127.0.0.${at + 1}`);
  const tops = times(VARIANTS, (at) => Buffer.from(topOf(at)));
  const bottoms = times(VARIANTS, (at) => Buffer.from(bottomOf(at)));
  const captions = times(997, (at) => `<h3>${prose(at + 3e5, 3)}</h3></a><p class="about">${prose(at + 4e5, 18)}</p>`);
  const menus: string[] = [];
  const asked = new Uint32Array(pages);
  let hits: Hits = { distinct: 0, repeated: 0, forbidden: 0, robots: 0 };
  let port = 0;

  const urlOf = (id: number): string => `http://${hosts[id % hostCount]}:${port}/item/${id}`;
  const link = (from: number, to: number): string => ((from - to) % hostCount === 0 ? `/item/${to}` : urlOf(to));
  const itemOf = (id: number): ShopItem => ({
    url: urlOf(id),
    title: `Poster № ${id}`,
    price: `${5 + (scramble(id, 0) % 500)}.50`,
    tags: [WORDS[id % WORDS.length]!, 'poster'],
  });

  function idAt(url: string): number | undefined {
    const id = Number(url.slice(url.lastIndexOf('/') + 1));
    return id in asked && url === urlOf(id) ? id : undefined;
  }

  function middleOf(id: number): string {
    const { title, price, tags } = itemOf(id);
    const menu = (menus[id % hostCount] ??= times(
      Math.min(IN_MENU, pages),
      (to) => `<li class="nav-entry"><a class="nav-link" href="${link(id, to)}"><span>Aisle ${to}</span></a></li>`,
    ).join(''));
    const children = times(CHILDREN, (at) => id * CHILDREN + at + 1).filter((to) => to < pages);
    const tiles = [...children, ...times(RELATED, (at) => scramble(id, at + 1) % pages)].map(
      (to) =>
        `<div class="tile quarter" data-item="${to}"><a href="${link(id, to)}${to % 7 === 3 ? '#sizes' : ''}">` +
        `${captions[to % captions.length]}<span class="stock">${to % 40} left</span></div>`,
    );
    return (
      `<title>${title}</title></head><body><nav><ul>${menu}</ul></nav><main><h1 class="title">${title}</h1>` +
      `<p class="price">${price}</p><ul class="tags"><li>${tags.join('</li><li>')}</li></ul>` +
      `<section>${tiles.join('')}</section>`
    );
  }

  function sendPage(id: number, response: ServerResponse): void {
    const parts = [tops[id % VARIANTS]!, Buffer.from(middleOf(id)), bottoms[id % VARIANTS]!];
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-length': length }).cork();
    for (const part of parts) response.write(part);
    response.end();
  }

  function answer({ url = '', socket }: IncomingMessage, response: ServerResponse): void {
    const id = idAt(`http://${socket.localAddress}:${port}${url}`);
    if (id !== undefined) {
      hits[asked[id]!++ === 0 ? 'distinct' : 'repeated']++;
      if (latencyMs > 0) setTimeout(sendPage, latencyMs, id, response);
      else sendPage(id, response);
    } else if (url === '/robots.txt') {
      hits.robots++;
      response.writeHead(200, { 'content-type': 'text/plain' }).end('User-agent: *\nDisallow: /account/\n');
    } else {
      if (url.startsWith('/account/')) hits.forbidden++;
      response.writeHead(404).end();
    }
  }

  const servers: Server[] = [];
  async function close(): Promise<void> {
    const closed = servers.map((server) => once(server.close(), 'close'));
    for (const server of servers) server.closeAllConnections();
    await Promise.all(closed);
  }

  for (const host of hosts) {
    const server = createServer({ keepAliveTimeout: 120_000 }, answer);
    try {
      await once(server.listen(port, host), 'listening');
    } catch (cause) {
      await close();
      throw new Error(`The shop cannot listen on ${host}. macOS needs "ifconfig lo0 alias ${host}".`, { cause });
    }
    servers.push(server);
    port = (server.address() as AddressInfo).port;
  }

  return {
    start: urlOf(0),
    pages,
    hosts,
    itemAt(url) {
      const id = idAt(url);
      return id === undefined ? undefined : itemOf(id);
    },
    hits: () => ({ ...hits }),
    forgetHits() {
      asked.fill(0);
      hits = { distinct: 0, repeated: 0, forbidden: 0, robots: 0 };
    },
    close,
  };
}
