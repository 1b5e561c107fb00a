// Long work and uploads in a function, where each call and each run of a task meets an app that remembers nothing.
import { Hono } from 'hono';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Signer } from '../../../src/apps/console/access.ts';
import { createApp } from '../../../src/apps/console/app.ts';
import { BODY_HEADER, OUTLASTS_MS, TASK_HEADER } from '../../../src/apps/console/tasks/limits.ts';
import { addPerson, removePerson } from '../../../src/apps/console/team/people.ts';
import { openSignedBlobs } from '../../../src/backend/aws/signed-blobs.ts';
import type { Backend, SignedBlobs } from '../../../src/backend/ports.ts';
import { openBackend } from '../../../src/crawls/open-backend.ts';
import { amendFind, readFind } from '../../../src/features/copies/finds/store.ts';
import { BackendError } from '../../../src/util/errors.ts';
import { DOWNLOAD, pageWith, picture } from '../../features/copies/support.ts';
import { useAwsEnvironment } from '../../support/emulator.ts';
import { photoJpeg } from '../../support/pictures.ts';
import { project } from '../../support/program.ts';
import { serveSite } from '../../support/site.ts';

const [ANN, BOB] = ['ann@example.com', 'bob@example.com'];
const DAY = 86_400_000;
const { sign } = new Signer('key');

/** Runs before a call of the blobs, and may fail it or hold it up. */
type Hitch = (method: string, key: string) => unknown;

async function inFunction({ home = project(), signedBlobs = undefined as SignedBlobs | undefined } = {}) {
  const opened = await openBackend({ backend: 'local', state: `${home.folder}/.dragline`, stack: '' }, () => {});
  const { backend } = opened.engine;
  onTestFinished(() => backend.close().finally(vi.useRealTimers));
  for (const email of [ANN, BOB]) await addPerson(backend, { email, role: 'operator' });
  const handed: string[] = [];

  function fresh(email = ANN, hitch?: Hitch, records = backend.records) {
    const blobs = { ...backend.blobs };
    for (const method of ['get', 'getStream', 'putStream'] as const) {
      blobs[method] = async (key: string, ...rest: any[]) => {
        await hitch?.(method, key);
        return (backend.blobs[method] as any)(key, ...rest);
      };
    }
    return createApp(
      {
        ...{ ...opened, engine: { ...opened.engine, backend: { ...backend, blobs, records } as Backend } },
        ...{ reporter: { log() {}, say() {} }, deployed: new Map(), isShared: true, isFunction: true, sign },
        ...{ signedBlobs, maxUploadBytes: 30_000_000, onClose() {} },
        handOver: async (task) => void handed.push(task),
      },
      { entrance: new Hono(), sign, admit: (c, next) => (c.set('person', { email, role: 'operator' }), next()) },
    );
  }
  async function call(method: string, path: string, body?: unknown, { by = ANN, headers = {} } = {}) {
    const sent = body instanceof Uint8Array ? new Uint8Array(body) : JSON.stringify(body);
    const response = await fresh(by).request(`/api${path}`, { method, body: sent, headers });
    return { status: response.status, ...((await response.json()) as any) };
  }
  async function upload(bytes: Buffer, by = ANN) {
    const { id } = await call('POST', '/uploads', { bytes: bytes.length }, { by });
    expect(await call('PUT', `/uploads/${id}`, bytes, { by })).toMatchObject({ status: 200 });
    return id as string;
  }
  async function add(files: Record<string, Buffer>) {
    const sent = await Promise.all(
      Object.entries(files).map(async ([path, bytes]) => ({ path, upload: await upload(bytes) })),
    );
    return call('POST', '/catalogue/additions', { files: sent });
  }
  /** Carries out all that is handed over, and gives the task. */
  async function finish({ task }: { task: string }, hitch?: Hitch) {
    while (handed.length > 0) await fresh(ANN, hitch).carryOut(handed.shift()!);
    const { answer, ...rest } = await call('GET', `/tasks/${task}`);
    return { ...rest, answer: answer && JSON.parse(answer) };
  }
  /** A run that dies where `isFatal` says, and is then found to have died. */
  async function die(isFatal: Hitch) {
    await new Promise<void>((died) => {
      let isDead = false;
      const { records } = backend;
      const mortal = {
        ...records,
        get: (...given) => (isDead ? new Promise(() => {}) : records.get(...given)),
      } as Backend['records'];
      const hitch: Hitch = (...given) => isFatal(...given) && new Promise(() => ((isDead = true), died()));
      void fresh(ANN, hitch, mortal).carryOut(handed.shift()!);
    });
    await call('GET', '/tasks');
    expect(handed).toEqual([]);
    vi.setSystemTime(Date.now() + 61_000);
    await call('GET', '/tasks');
  }
  async function stored(prefix: string) {
    const keys = [];
    for await (const key of backend.blobs.list(prefix)) keys.push(key);
    return keys;
  }
  return { backend, handed, fresh, call, upload, add, finish, die, stored };
}

const isUploadOf =
  (bytes: Buffer): Hitch =>
  (method, key) =>
    method === 'getStream' && key.includes(`-${bytes.length}-`);

it('adds uploads past a time limit and a file that kills it, with a reason for each refusal', async () => {
  const { handed, fresh, call, add, finish, die, stored } = await inFunction();
  const [dawn, deadly] = [await photoJpeg(1), Buffer.alloc(777)];
  const begun = await add({
    'stock/sheet.csv': Buffer.from('path,id\ndawn.jpg,D-1\n/etc/passwd,P-1\n'),
    'stock/dawn.jpg': dawn,
    'stock/deadly.jpg': deadly,
    'stock/text.jpg': Buffer.from('no picture'),
    'stock/again.jpg': dawn,
  });
  expect(begun.status).toBe(202);

  // Time is up while it reads the first picture, and the event comes twice.
  const name = handed.shift()!;
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout'] });
  const late: Hitch = async (...given) => {
    if (!isUploadOf(dawn)(...given)) return;
    await fresh().carryOut(name);
    vi.advanceTimersByTime(810_000);
  };
  await fresh(ANN, late).carryOut(name, 900_000);
  vi.useRealTimers();
  const waiting = {
    by: ANN,
    title: 'Adding 5 files to the catalogue',
    state: 'waiting',
    progress: { done: 1, total: 5 },
  };
  expect((await call('GET', '/tasks')).entries).toMatchObject([waiting]);

  await die(isUploadOf(deadly));
  await die(isUploadOf(deadly));
  expect((await finish(begun)).answer).toMatchObject({
    counts: { added: 1, unchanged: 1 },
    refused: [
      { where: 'stock/deadly.jpg', problem: expect.stringContaining('cut off while') },
      { where: 'stock/text.jpg' },
    ],
    sheets: [{ result: { updated: 1, problems: { first: [{ problem: expect.stringContaining('has no picture') }] } } }],
  });
  expect((await call('GET', '/catalogue')).entries).toMatchObject([{ id: 'D-1' }]);
  expect((await call('GET', '/changes')).entries).toMatchObject([{ by: ANN }, { by: ANN, did: 'Added' }]);
  expect(await stored('temporary/uploads/')).toEqual([]);
});

it('takes only a person’s own uploads, of the size announced, also in place of a body', async () => {
  const { backend, call, upload, add, finish } = await inFunction();
  const dawn = await photoJpeg(1);
  await finish(await add({ 'dawn.jpg': dawn }));
  const check = (id: string) => call('POST', '/catalogue/checks', undefined, { headers: { [BODY_HEADER]: id } });
  const own = await upload(dawn);
  for (const id of [await upload(dawn, BOB), own.replace(`-${dawn.length}-`, '-9-'), '../../catalogue/head']) {
    expect((await check(id)).error).toContain('no upload of yours');
    const named = await call('POST', '/catalogue/additions', { files: [{ path: 'a.jpg', upload: id }] });
    expect((await finish(named)).failure.error).toContain('no upload of yours');
  }
  expect((await check(own)).matches).toMatchObject([{ original: { id: 'dawn.jpg' } }]);
  expect((await check(own)).error).toContain('has not arrived');

  const headers = {
    [BODY_HEADER]: await upload(Buffer.from(JSON.stringify({ spider: 'site', seeds: ['a.invalid'] }))),
  };
  expect(await call('POST', '/forecasts', undefined, { headers })).toMatchObject({ status: 200, seeds: 1 });
  const huge = { [BODY_HEADER]: await upload(Buffer.alloc(20_000_001)) };
  expect((await call('POST', '/forecasts', undefined, { headers: huge })).status).toBe(413);
  expect((await call('POST', '/uploads', { bytes: 30_000_001 })).error).toContain('over the 30 MB');

  const { id } = await call('POST', '/uploads', { bytes: 3 });
  for (const text of ['ab', 'abcd'])
    expect((await call('PUT', `/uploads/${id}`, Buffer.from(text))).error).toContain('another size');
  // As a store would have it that does not hold an address to its size.
  await backend.blobs.put(`temporary/uploads/${id.split('-', 3).join('-')}`, dawn);
  expect((await check(id)).status).toBe(400);
});

it('gives up in the end, stops when asked, and keeps a task to its owner for a day', async () => {
  const { backend, handed, call, upload, finish, die, stored } = await inFunction();
  const report = (by = ANN) => call('GET', '/finds/report', undefined, { by });
  const isWriting: Hitch = (method) => method === 'putStream';

  const doomed = await report();
  for (let deaths = 0; deaths < 3; deaths++) await die(isWriting);
  expect((await finish(doomed)).failure.error).toContain('cut off 3 times');
  let faults = 0;
  const full =
    (most: number): Hitch =>
    (...given) =>
      isWriting(...given) && faults++ < most && Promise.reject(new BackendError('It is full.'));
  expect((await finish(await report(), full(3))).failure).toEqual({ status: 503, error: 'It is full.' });
  const written = await finish(await report(), full(5));
  expect(written).toMatchObject({ state: 'done', file: { name: expect.stringMatching(/^finds-.*\.html$/) } });

  for (const path of ['', '/file'])
    expect((await call('GET', `/tasks/${written.id}${path}`, undefined, { by: BOB })).status).toBe(404);
  const [stopped] = [await report(), await report(), await report()];
  expect((await report()).error).toContain('3 tasks under way');
  await call('POST', `/tasks/${stopped.task}/stop`);
  const leavers = await report(BOB);
  await removePerson(backend, BOB);
  expect((await finish(stopped)).failure.error).toBe('You stopped it.');
  expect((await call('GET', `/tasks/${leavers.task}`, undefined, { by: BOB })).failure.status).toBe(403);

  await upload(Buffer.from('never named'));
  vi.setSystemTime(Date.now() + 3 * DAY + 1);
  expect((await call('GET', '/tasks')).entries).toEqual([]);
  const lost = await report();
  handed.length = 0;
  vi.setSystemTime(Date.now() + 61_000);
  await call('GET', '/tasks');
  expect((await finish(lost)).state).toBe('done');
  expect(await stored('temporary/')).toEqual([expect.stringContaining(lost.task)]);
});

it('keeps the answer of a call that outlasts the gateway', async () => {
  const { fresh, call, add, upload, finish } = await inFunction();
  const [dawn, id] = [await photoJpeg(1), crypto.randomUUID()];
  await finish(await add({ 'dawn.jpg': dawn }));
  const headers = { [TASK_HEADER]: id, [BODY_HEADER]: await upload(dawn) };
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  async function slow() {
    await new Promise(setImmediate);
    if (!vi.isFakeTimers()) return;
    vi.advanceTimersByTime(OUTLASTS_MS).useRealTimers();
    await vi.waitUntil(async () => (await call('GET', `/tasks/${id}`)).state === 'running', 30_000);
  }
  const direct = await fresh(ANN, slow).request('/api/catalogue/checks', { method: 'POST', headers });
  expect((await finish({ task: id })).answer).toEqual(await direct.json());
  expect((await call('GET', '/tasks')).entries).toHaveLength(1);
});

it('writes files, marks a site, pages pictures and deletes a crawl, with nothing in memory', async () => {
  // Signing makes no call.
  useAwsEnvironment('http://127.0.0.1:1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const signedBlobs = await openSignedBlobs({ bucket: 'bucket', bucketPrefix: 'own/' } as any);
  const names = ['a', 'b', 'c', 'd'];
  const [dawn, dusk] = [await photoJpeg(0), await photoJpeg(1)];
  const site = await serveSite({
    '/': pageWith(names.map((name) => `<img src="/${name}.jpg" alt="sunny">`).join('')),
    ...Object.fromEntries(names.map((name, at) => [`/${name}.jpg`, picture(at < 2 ? dawn : dusk)])),
  });
  const home = project({ 'stock/dawn.jpg': dawn });
  await home.succeed('catalogue', 'add', 'stock');
  await home.succeed('crawl', site.url, ...DOWNLOAD, '-s', 'warc=true');
  const { backend, fresh, call, finish, die, stored } = await inFunction({ home, signedBlobs });
  const [[crawl], [find]] = [(await call('GET', '/crawls')).entries, (await call('GET', '/finds')).entries];

  async function fetched(address: string) {
    const { origin, pathname, searchParams } = new URL((await fresh().request(address)).headers.get('location')!);
    expect([origin, searchParams.get('X-Amz-Expires')]).toEqual(['http://127.0.0.1:1', '300']);
    const bytes = (await backend.blobs.get(pathname.replace('/bucket/own/', '')))!;
    return [searchParams.get('response-content-disposition'), bytes.toString('latin1')];
  }
  for (const [path, name, start] of [
    [`/crawls/${crawl.id}/downloads/items?format=parquet`, `${crawl.id}.parquet`, /^PAR1/],
    [`/crawls/${crawl.id}/downloads/warc`, `${crawl.id}.warc.gz`, /^.\x8b/],
    [`/finds/${find.id}/evidence`, `case-${find.id}.zip`, /^PK/],
  ] as const) {
    const { file } = await finish(await call('GET', path));
    expect(await fetched(file.address)).toEqual([`attachment; filename="${name}"`, expect.stringMatching(start)]);
  }
  expect((await finish(await call('GET', '/crawls/none/downloads/items'))).failure.status).toBe(404);
  const { copies } = await call('GET', `/finds/${find.id}`);
  expect(await fetched(copies[0].download)).toEqual([expect.stringMatching(/^attachment/), dawn.toString('latin1')]);
  const put = new URL((await call('POST', '/uploads', { bytes: 5 })).address);
  expect(put.pathname).toMatch(/^\/bucket\/own\/temporary\/uploads\/[\w-]+$/);
  expect([put.searchParams.get('X-Amz-SignedHeaders'), /checksum/i.test(put.search)]).toEqual([
    'content-length;host',
    false,
  ]);
  expect((await fresh().request('/')).headers.get('content-security-policy')).toContain(
    "connect-src 'self' http://127.0.0.1:1;",
  );

  const seen = [];
  for (let after = ''; ;) {
    const page = await call(
      'GET',
      `/crawls/${crawl.id}/pictures?distinct=true&search=sunny&role=content&captioned=true&limit=1${after}`,
    );
    seen.push(...page.entries);
    if (!page.next) break;
    after = `&after=${page.next}`;
  }
  expect(seen).toHaveLength(2);
  const hosts = await call('GET', `/crawls/${crawl.id}/hosts`);
  expect([hosts.entries.length, await call('GET', `/crawls/${crawl.id}/hosts`)]).toEqual([1, hosts]);

  const first = (await readFind(backend.records, find.id))!;
  for (let number = 0; number < 210; number++)
    await amendFind(backend.records, `fmore${number}`, () => ({ ...first, id: `fmore${number}` }));
  const marked = await finish(await call('POST', '/finds/marks', { site: find.site, mark: 'confirmed' }));
  expect([marked.answer.changed.length, marked.progress]).toEqual([211, { done: 211, total: 211, unit: 'find' }]);

  // It dies when all is deleted, and the name that it was given no longer leads anywhere.
  const deleting = await call('DELETE', '/crawls/site');
  await die((method) => method === 'putStream');
  expect((await finish(deleting)).answer).toEqual({ id: crawl.id });
  expect(await stored(`crawls/${crawl.id}/`)).toEqual([]);
  const changes = (await call('GET', '/changes?kind=find')).entries;
  expect(changes).toMatchObject([{ by: ANN, did: 'Marked 211 finds as confirmed' }]);
});
