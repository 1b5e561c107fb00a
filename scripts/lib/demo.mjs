import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { ROOT } from './project.mjs';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
};

/** Serves demo/ on a free loopback port. */
export async function serveDemo() {
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0].replace(/\/$/, '/index.html');
    const notFound = () => response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found\n');
    if (!/^(\/[\w-]+)+\.\w+$/.test(path) || !TYPES[extname(path)]) return void notFound();
    readFile(join(ROOT, 'demo', path)).then(
      (body) => response.writeHead(200, { 'content-type': TYPES[extname(path)] }).end(body),
      notFound,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, stop: () => server.close().closeAllConnections() };
}
