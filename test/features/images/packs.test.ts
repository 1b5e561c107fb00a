import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import type { Backend } from '../../../src/backend/ports.ts';
import type { Engine } from '../../../src/engine/engine.ts';
import { systemClock } from '../../../src/engine/time.ts';
import { placeReader, readPacked } from '../../../src/features/images/index.ts';
import { Packer } from '../../../src/features/images/packs/packer.ts';
import { memoryBackend } from '../../simulation/memory-backend.ts';
import { startConsole } from '../../support/console.ts';
import { photoJpeg } from '../../support/pictures.ts';
import { project } from '../../support/program.ts';
import { DOWNLOAD, pageWith, picture, sha256 } from '../copies/support.ts';
import { serveTagged } from '../recrawl/support.ts';

const keyOf = (bytes: Buffer) => `images/${sha256(bytes).slice(0, 2)}/${sha256(bytes)}.jpg`;

it('packs a search’s pictures once, gives copies their own files, and keeps the rest within reach', async () => {
  const [copy, later, other] = [await photoJpeg(1), await photoJpeg(2), await photoJpeg(3)];
  const user = project({ 'photos/one.jpg': copy });
  const site = await serveTagged({
    '/': pageWith('<img src="/1.jpg"><img src="/2.jpg"><img src="/3.jpg"><img src="/again.jpg">'),
    '/1.jpg': picture(copy),
    '/2.jpg': picture(later),
    '/3.jpg': picture(other),
    '/again.jpg': picture(other),
  });
  const crawl = (...args: string[]) => user.succeed('crawl', site.url, ...DOWNLOAD, ...args);
  const at = (folder: string) => join(user.folder, '.dragline', folder);
  const filesIn = (folder: string) =>
    existsSync(at(folder)) ? (readdirSync(at(folder), { recursive: true }) as string[]) : [];
  const own = () => new Set(filesIn('images').flatMap((name) => /^[\da-f]{64}/.exec(basename(name)) ?? []));
  const hashes = (...pictures: Buffer[]) => new Set(pictures.map(sha256));
  const packedBytes = () => Buffer.concat(filesIn('packs').map((name) => readFileSync(at(`packs/${name}`)))).length;

  await user.succeed('catalogue', 'add', 'photos');
  await crawl('-s', 'revalidate=never');
  const [first] = filesIn('crawls');
  await crawl();
  await user.succeed('delete', first!, '--yes');
  expect([own(), packedBytes()]).toEqual([hashes(copy), copy.length + later.length + other.length]);

  await user.succeed('pictures', 'site', '-o', 'out');
  const exported = user.read('out/manifest.jsonl').trim().split('\n');
  const read = (line: string) => readFileSync(join(user.folder, 'out', JSON.parse(line).file));
  expect(hashes(...exported.map(read))).toEqual(hashes(copy, later, other));

  const { api, origin } = await startConsole(user);
  const entries: any[] = [];
  for (let after: string | null = ''; after !== null;) {
    const page = await api('GET', `/crawls/site/pictures${after && `?after=${encodeURIComponent(after)}`}`);
    entries.push(...page.entries);
    after = page.next;
  }
  const { download, thumbnail } = entries.find((entry) => entry.sha256 === sha256(other));
  expect(Buffer.from(await (await fetch(origin + download)).arrayBuffer()).equals(other)).toBe(true);
  expect((await fetch(origin + thumbnail)).headers.get('content-type')).toBe('image/jpeg');

  user.write('photos/two.jpg', later);
  await user.succeed('catalogue', 'add', 'photos');
  expect(await user.items('match', '--crawl', 'site')).toHaveLength(2);
  expect(own()).toEqual(hashes(copy, later));

  const listed = await user.items('pictures', 'site');
  expect(hashes(...listed.map(({ file }: any) => readFileSync(file)))).toEqual(hashes(copy, later, other));

  rmSync(at('images'), { recursive: true });
  site.traffic();
  await crawl('-s', 'packImages=never', '-s', 'matchImages=false');
  expect([site.traffic()[304], own()]).toEqual([expect.arrayContaining(['/3.jpg']), hashes(copy, later, other)]);

  for (const folder of ['images', 'packs']) rmSync(at(folder), { recursive: true });
  expect((await user.run('pictures', 'site', '-o', 'none')).stderr).toMatch(/\.pack is missing/);
  // Its own pictures are in no pack, so what became of another crawl's is nothing to it.
  await crawl('-s', 'keepImages=matches');
  await user.succeed('pictures', 'site', '-o', 'copies');
  expect(user.read('copies/manifest.jsonl').trim().split('\n')).toHaveLength(2);
  expect(await user.items('pictures', 'site')).toHaveLength(3);
  await crawl('-s', 'revalidate=never');
  expect(packedBytes()).toBe(copy.length + later.length + other.length);
});

it('stores a pack that failed with the next flush, and reads each picture back across packs and gaps', async () => {
  const backend = memoryBackend(systemClock) as unknown as Backend;
  const packer = new Packer({ backend, clock: systemClock, random: Math.random } as Engine);
  const pictures = Array.from({ length: 30 }, (_, at) => Buffer.alloc(400_000 + at, at));
  const places = await Promise.all(pictures.map((bytes) => packer.add(keyOf(bytes), bytes)));
  expect(new Set(places.map(({ pack }) => pack)).size).toBe(2);

  const put = backend.blobs.put.bind(backend.blobs);
  backend.blobs.put = () => Promise.reject(new Error('no room'));
  await expect(packer.flush()).rejects.toThrow('no room');
  expect(await readPacked(backend, keyOf(pictures.at(-1)!))).toBeUndefined();
  backend.blobs.put = put;
  await packer.flush();

  const wanted = places.filter((_, at) => at % 3 > 0);
  const read = placeReader(backend.blobs, wanted);
  for (const place of wanted) expect((await read(place))!.equals(pictures[places.indexOf(place)]!)).toBe(true);
  expect((await readPacked(backend, keyOf(pictures.at(-1)!)))!.equals(pictures.at(-1)!)).toBe(true);
});

it('holds few packs in memory, however many pictures arrive while they are being stored', async () => {
  const backend = memoryBackend(systemClock) as unknown as Backend;
  const packer = new Packer({ backend, clock: systemClock, random: Math.random } as Engine);
  const put = backend.blobs.put.bind(backend.blobs);
  let [open, most] = [0, 0];
  backend.blobs.put = async (...args) => {
    most = Math.max(most, ++open);
    await nextTurn();
    await put(...args);
    open--;
  };
  const pictures = Array.from({ length: 24 }, (_, at) => Buffer.alloc(2_000_000, at));
  await Promise.all(pictures.map((bytes) => packer.add(keyOf(bytes), bytes)));
  await packer.flush();
  expect(most).toBeLessThanOrEqual(2);
  for (const bytes of pictures) expect((await readPacked(backend, keyOf(bytes)))!.equals(bytes)).toBe(true);
});
