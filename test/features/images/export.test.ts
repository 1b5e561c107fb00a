import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { groupOnDisk } from '../../../src/util/disk-sort.ts';
import { flat, photo, photoJpeg } from '../../support/pictures.ts';
import { parseLines, project } from '../../support/program.ts';
import { serveSite } from '../../support/site.ts';
import { pathOf, served, settings, sha256 } from './download-support.ts';

async function crawled() {
  const pictures = [
    await photoJpeg(1),
    await photo(1).resize(300).webp({ quality: 50 }).toBuffer(),
    await photoJpeg(2),
    await flat('red').png().toBuffer(),
    await flat('blue').png().toBuffer(),
  ];
  const site = await serveSite({
    '/': pictures.map((_, n) => `<img src=/${n} alt="Picture ${n}">`).join(''),
    '*': ({ path }) => served(pictures[Number(path.slice(1))]!),
  });
  const place = project();
  await place.succeed('crawl', site.url, '-s', 'downloadImages=true');
  return { ...place, pictures };
}

describe('dragline pictures', { timeout: 60_000 }, () => {
  it('writes a folder, with the bytes as served or resized and without near-duplicates', async () => {
    const { folder, succeed, read, pictures } = await crawled();
    await succeed('pictures', 'site', '-o', 'all');
    const written = parseLines(read('all/manifest.jsonl')).map(({ file }) => readFileSync(join(folder, 'all', file)));
    expect(written.map(sha256)).toEqual(pictures.map(sha256).sort());

    await succeed('pictures', 'site', '-o', 'small/', '--resize', '60', '--distinct');
    const kept = parseLines(read('small/manifest.jsonl'));
    expect(kept.map(({ caption }) => String(caption).at(-1)!).sort()).toEqual(['0', '2', '3', '4']);
    for (const { file } of kept) {
      expect(await sharp(join(folder, 'small', file)).metadata()).toMatchObject({
        format: 'jpeg',
        width: 60,
        height: 40,
      });
    }
  });

  it('writes the content pictures with their best captions, and says what it left out', async () => {
    const files: Record<string, Buffer> = {
      '/large.jpg': await photoJpeg(1),
      '/small.jpg': await photo(1).resize(150).jpeg().toBuffer(),
      '/plain.jpg': await photoJpeg(2),
      '/latest.jpg': await photoJpeg(3),
      '/banner.jpg': await photoJpeg(4),
      '/logo.jpg': await photoJpeg(5),
      '/dot': await flat('red', 16, 16).png().toBuffer(),
    };
    const own = [
      '<img src=/large.jpg title=large.jpg><img src=/plain.jpg alt=IMG_0042>',
      '<img src=/small.jpg alt="A long alt text, which no reader sees">',
      '<figure><img src=/small.jpg><figcaption>Dunes</figcaption></figure>',
      '<figure><img src=/small.jpg><figcaption>Photo: Ada Lovelace</figcaption></figure>',
      '<img src=/latest.jpg alt=Hills>',
    ];
    const everywhere = '<img src=/logo.jpg><img src=/banner.jpg><img src=/dot><a href=/4><img src=/latest.jpg></a>';
    const site = await serveSite({
      '*': ({ path }) =>
        files[path] ? served(files[path]) : served(everywhere + (own[Number(path.slice(1))] ?? ''), 'text/html'),
    });
    const { succeed, read, items } = project();
    const seeds = Array.from({ length: 8 }, (_, n) => `${site.url}${n}`);
    await succeed('crawl', 'site', ...seeds, ...settings('downloadImages=true', 'sitemaps=false'));
    const byPath = (entries: any[], field: string) =>
      Object.fromEntries(entries.map((entry) => [pathOf(entry.downloads[0].url), entry[field]]));

    const { stderr } = await succeed('pictures', 'site', '-o', 'set');
    expect(byPath(parseLines(read('set/manifest.jsonl')), 'caption')).toStrictEqual({
      '/large.jpg': undefined,
      '/small.jpg': 'Dunes',
      '/plain.jpg': undefined,
      '/latest.jpg': 'Hills',
    });
    expect(stderr).toMatch(/Left out 3 pictures by role: .*logo 1.*--role all/);
    const furniture = await items('pictures', 'site', '--role', 'logo,icon', '--role', 'decoration');
    expect(byPath(furniture, 'role')).toEqual({ '/logo.jpg': 'logo', '/dot': 'icon', '/banner.jpg': 'decoration' });
    const chosen = await items('pictures', 'site', '--distinct', '--captioned', '--min-width', '200');
    expect(byPath(chosen, 'caption')).toEqual({ '/large.jpg': 'Dunes', '/latest.jpg': 'Hills' });
  });

  it('writes as it is what cannot be resized, even if the damage shows only now', async () => {
    const damaged = await photo(1).jpeg({ progressive: true }).toBuffer();
    // Storing reads only the first scan, and this gives the last one too many components.
    damaged[damaged.lastIndexOf(Buffer.from([0xff, 0xda])) + 4] = 9;
    const drawing = Buffer.from('<svg/>');
    const site = await serveSite({ '/a': served(damaged), '/b': served(drawing) });
    const { folder, succeed, read } = project();
    await succeed('crawl', 'download', `${site.url}a`, `${site.url}b`);
    await succeed('pictures', 'download', '-o', 'all', '--resize', '60', '--distinct');
    const written = parseLines(read('all/manifest.jsonl')).map(({ file }) => readFileSync(join(folder, 'all', file)));
    expect(written.map(sha256).sort()).toEqual([damaged, drawing].map(sha256).sort());
  });

  it('writes WebDataset shards, and refuses what makes no sense', async () => {
    const { folder, succeed, run, read } = await crawled();
    const tar = (...args: string[]) => execFileSync('tar', args, { cwd: folder });
    await succeed('pictures', 'site', '-o', 'set.tar', '--shard-size', '3');
    const entries = parseLines(read('set.manifest.jsonl'));
    expect(entries.map(({ shard }) => shard.slice(4, 10))).toEqual(['000000', '000000', '000000', '000001', '000001']);
    for (const { shard, file, sha256: key, caption } of entries) {
      expect(sha256(tar('-xOf', shard, file))).toBe(key);
      expect(String(tar('-xOf', shard, `${key}.txt`))).toBe(caption);
      expect(JSON.parse(String(tar('-xOf', shard, `${key}.json`))).pages).toHaveLength(1);
    }
    expect(existsSync(join(folder, 'set-000002.tar'))).toBe(false);

    for (const wrong of [
      ['--resize', '50'],
      ['-o', 'x', '--shard-size', '2'],
      ['-o', 'x.zip'],
      ['--role', 'photo'],
      ['-o', 'set-000000.tar/x'],
    ]) {
      expect((await run('pictures', 'site', ...wrong)).status).toBe(2);
    }
  });
});

it('groups on disk as it would in memory', async () => {
  const pair = fc.tuple(fc.constantFrom('', 'a', 'ab', 'b'), fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.asyncProperty(fc.array(pair, { maxLength: 30 }), fc.integer({ min: 1, max: 300 }), async (pairs, runSize) => {
      const groups = [];
      for await (const group of groupOnDisk(pairs, ([key]) => key, runSize)) groups.push(group);
      const keys = [...new Set(pairs.map(([key]) => key))].sort();
      expect(groups).toEqual(keys.map((key) => pairs.filter((one) => one[0] === key)));
    }),
    { seed: 1, numRuns: 40 },
  );
});
