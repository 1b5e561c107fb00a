// The sites of the rights job, and the catalogue that a few of their pictures were taken from.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import sharp from 'sharp';
import { dice, photograph } from '../match-scenes.ts';

const ORIGINALS = 24;
/** The other pictures are these, each made a file of its own by bytes after its end. */
const SCENES = 24;
const PICTURES_FOR_A_COPY = 100;
const SECTIONS = 5;
const PARAGRAPHS = 60;

export interface Magazines {
  starts: string[];
  pictures: number;
  /** Each is of another original, or on another site. */
  copies: number;
  hits(this: void): { distinct: number; repeated: number; pictures: number };
  close(): Promise<void>;
}

/** Each site has a home page, sections and posts, of about 45 kB and with two pictures of 100 kB that are its own. */
export async function serveMagazines(
  { pages, hosts, latencyMs }: { pages: number; hosts: number; latencyMs: number },
  catalogueFolder: string,
): Promise<Magazines> {
  const onASite = Math.ceil(pages / hosts);
  const times = <Each>(length: number, make: (at: number) => Each): Each[] =>
    Array.from({ length }, (_, at) => make(at));
  const scenes = await Promise.all(times(SCENES, photograph));
  const originals = await Promise.all(times(ORIGINALS, (at) => photograph(SCENES + at)));
  mkdirSync(catalogueFolder);
  for (const [at, original] of originals.entries()) writeFileSync(join(catalogueFolder, `${at}.jpg`), original);
  const crop = { left: 60, top: 40, width: 900, height: 600 };
  const copies = await Promise.all(originals.map((one) => sharp(one).extract(crop).resize(800).jpeg().toBuffer()));

  const asked = new Set<string>();
  const hits = { distinct: 0, repeated: 0, pictures: 0 };

  function pictureAt(number: number): Buffer {
    const isCopy = number % PICTURES_FOR_A_COPY === 0;
    const jpeg = isCopy ? copies[(number / PICTURES_FOR_A_COPY) % ORIGINALS]! : scenes[number % SCENES]!;
    return Buffer.concat([jpeg, Buffer.from(String(number))]);
  }

  function pageAt(site: number, page: number): string {
    const number = site * onASite + page;
    const roll = dice(number);
    const word = (): string => Math.floor(roll(0, 60) ** 4 + 36).toString(36);
    const words = (length: number): string => times(length, word).join(' ');
    const link = (to: number): string => `<li><a href="${to === 0 ? '/' : `/story-${to}`}">${words(3)}</a></li>`;
    const isLinked = (to: number): boolean => to <= SECTIONS || (page > 0 && to % SECTIONS === page % SECTIONS);
    const figure = (at: number): string =>
      `<figure><img src="/uploads/${2 * number + at}.jpg" alt="${words(4)}"><figcaption>${words(8)}</figcaption></figure>`;
    return (
      `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${words(5)}</title></head><body>` +
      `<nav><ul>${times(onASite, (to) => (isLinked(to) ? link(to) : '')).join('')}</ul></nav>` +
      `<main><h1>${words(5)}</h1>${times(2, figure).join('')}` +
      `${times(PARAGRAPHS, () => `<p class="text">${words(120)} <em>${words(10)}</em></p>`).join('')}</main></body></html>`
    );
  }

  function answer(site: number, { url = '' }: IncomingMessage, response: ServerResponse): void {
    const send = (type: string, body: string | Buffer): void =>
      void response.writeHead(200, { 'content-type': type, etag: `"${site}${url}"` }).end(body);
    if (url === '/robots.txt') return send('text/plain', 'User-agent: *\nDisallow: /account/\n');
    const [, page, picture] = /^\/(?:story-(\d+)|uploads\/(\d+)\.jpg)$/.exec(url) ?? [];
    if (url !== '/' && !page && !picture) return void response.writeHead(404).end();
    hits[asked.has(site + url) ? 'repeated' : picture ? 'pictures' : 'distinct']++;
    asked.add(site + url);
    if (picture) send('image/jpeg', pictureAt(Number(picture)));
    else send('text/html; charset=utf-8', pageAt(site, Number(page ?? 0)));
  }

  const servers = times(hosts, (site) =>
    createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
      setTimeout(answer, latencyMs, site, request, response);
    }),
  );
  const starts: string[] = [];
  let port = 0;
  for (const [site, server] of servers.entries()) {
    await once(server.listen(port, `127.0.0.${site + 1}`), 'listening');
    port = (server.address() as AddressInfo).port;
    starts.push(`http://127.0.0.${site + 1}:${port}/`);
  }
  const pictures = 2 * onASite * hosts;
  return {
    starts,
    pictures,
    copies: Math.ceil(pictures / PICTURES_FOR_A_COPY),
    hits: () => ({ ...hits }),
    async close() {
      const closed = servers.map((server) => once(server.close(), 'close'));
      for (const server of servers) server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}
