import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeadObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { deployStack, emulator, emulatorConfig } from '../support/emulator.ts';
import { parseLines, project } from '../support/program.ts';
import { serveSite } from '../support/site.ts';
import { gallery, served } from './download-support.ts';

const AWS = ['--backend', 'aws'];

describe.skipIf(!emulator)('the deployed function', { timeout: 400_000 }, () => {
  it('stores pictures and large files as they were served, and markup inert', async () => {
    const stack = await deployStack();
    onTestFinished(() => stack.destroy());
    const { folder, succeed, read, items } = project({}, stack.env);
    async function exported(spider: string) {
      await succeed('pictures', spider, '-o', spider, ...AWS);
      const entries = parseLines(read(`${spider}/manifest.jsonl`));
      return (bytes: Buffer) => entries.find(({ file }) => readFileSync(join(folder, spider, file)).equals(bytes));
    }

    const { crawl, pictures } = await gallery();
    expect((await succeed(...crawl, ...AWS)).stderr).not.toContain('Failed');
    const entryOf = await exported('site');
    expect(Object.values(pictures).map((bytes) => entryOf(bytes).pages.length)).toEqual([2, 1, 3, 1]);
    expect(entryOf(pictures.guarded)).toMatchObject({ width: 600, rights: { creator: 'Ada' } });

    const pdf = Buffer.concat([Buffer.from('%PDF-1.7\n'), randomBytes(9_000_000)]);
    const files = await serveSite({
      '/a.pdf': served(pdf, 'application/pdf'),
      '/b.svg': served('<svg onload="alert(1)"/>', 'image/svg+xml'),
    });
    await succeed('crawl', 'download', `${files.url}a.pdf`, `${files.url}b.svg`, ...AWS);
    expect((await exported('download'))(pdf).type).toBe('application/pdf');
    const { file } = (await items('pictures', 'download', ...AWS)).find(({ type }) => type === 'image/svg+xml');
    const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(file)!;
    const s3 = new S3Client({ ...emulatorConfig(), forcePathStyle: true });
    expect((await s3.send(new HeadObjectCommand({ Bucket, Key }))).ContentType).toMatch(/^text\/plain/);
  });

  it('is not given a crawl of pictures if it lacks the decoder', async () => {
    const stack = await deployStack({ pictures: false });
    onTestFinished(() => stack.destroy());
    const { url } = await serveSite({});
    const { run } = project({}, stack.env);
    for (const command of [
      ['crawl', url, '-s', 'downloadImages=true'],
      ['seed', 'download', url],
    ]) {
      expect(await run(...command, ...AWS)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('pictures=true'),
      });
    }
  });
});
