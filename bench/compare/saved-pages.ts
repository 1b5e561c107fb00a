import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { load } from 'cheerio';
import { decodeBody } from '../../src/util/encoding/index.ts';
import type { Site } from './trial.ts';

const HOSTS = Array.from({ length: 8 }, (_, at) => `127.0.0.${at + 1}`);

/** A refresh or a script could send a crawler to the real site, so both are misspelt. */
const withoutRedirects = (html: string): string =>
  html.replaceAll(/(http-equiv\s*=\s*["']?)refresh/gi, '$1refrash').replaceAll(/location(?=\s*[=.])/g, 'lokation');

function readPage(file: string): { title: string; body: Buffer } {
  const html = withoutRedirects(decodeBody(readFileSync(file), 'text/html').text);
  const title = load(html)('title').not('svg *').first().text().replaceAll(/\s+/g, ' ').trim();
  return { title, body: gzipSync(html, { level: 4 }) };
}

/**
 * Serves the HTML files in a folder, gzipped, over and over until there are `count`. Its `start` is a file that lists
 * them, since their links lead to real sites. Of each item, the title is checked against parse5's.
 */
export async function serveSavedPages(folder: string, count?: number): Promise<Site> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.html?$/i.test(name));
  if (names.length === 0) throw new Error(`${folder} has no .html files.`);
  const pages = names
    .sort()
    .slice(0, count)
    .map((name) => readPage(join(folder, name)));
  const pageAt = (url: string) => pages[Number(/\/page\/(\d+)$/.exec(url)?.[1]) % pages.length];
  const asked = new Set<string>();
  let [requests, robots] = [0, 0];

  const servers = HOSTS.map((host) =>
    createServer({ keepAliveTimeout: 120_000 }, ({ url = '' }, response) => {
      const body = pageAt(url)?.body;
      if (url === '/robots.txt') robots++;
      if (!body) return void response.writeHead(404).end();
      asked.add(url);
      requests++;
      const headers = { 'content-type': 'text/html; charset=utf-8', 'content-encoding': 'gzip' };
      response.writeHead(200, { ...headers, 'content-length': body.length }).end(body);
    }).listen(0, host),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const origins = servers.map((server, at) => `http://${HOSTS[at]}:${(server.address() as AddressInfo).port}`);
  const urls = Array.from({ length: count ?? pages.length }, (_, at) => `${origins[at % origins.length]}/page/${at}`);
  const temporary = mkdtempSync(join(tmpdir(), 'dragline-pages-'));
  const start = join(temporary, 'seeds.txt');
  writeFileSync(start, `${urls.join('\n')}\n`);

  return {
    start,
    pages: urls.length,
    hosts: HOSTS,
    unchecked: ['links', 'images'],
    itemAt: (url) => pageAt(url) && { url, title: pageAt(url)!.title },
    hits: () => ({ distinct: asked.size, repeated: requests - asked.size, forbidden: 0, robots }),
    forgetHits() {
      asked.clear();
      [requests, robots] = [0, 0];
    },
    async close() {
      rmSync(temporary, { recursive: true });
      for (const server of servers) server.close().closeAllConnections();
      await Promise.all(servers.map((server) => once(server, 'close')));
    },
  };
}
