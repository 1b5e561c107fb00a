import { join } from 'node:path';
import { CreateBucketCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openAwsBackend, type AwsResources } from '../../src/backend/aws/index.ts';
import { checkLoopback } from '../../src/devtools/emulator/environment.ts';
import { createCrawl, readCrawl } from '../../src/engine/crawl/crawls.ts';
import { deployStack, emulator, emulatorConfig, useAwsEnvironment } from '../support/emulator.ts';
import { refused } from '../support/iam.ts';
import { project, until } from '../support/program.ts';
import { serveWebhook } from '../support/receivers.ts';
import { html, serveSite } from '../support/site.ts';
import { tapMail } from '../support/sns-mail.ts';

const AWS = ['--backend', 'aws'];
const VALUES = { own: 'open-sesame', parameter: 'from-a-parameter', field: 'from-a-field' };

const SPIDER = `import { defineSpider, secret } from 'dragline';
export default defineSpider({
  name: 'probe',
  *parse(page) {
    if (page.url.endsWith('/broken')) throw new Error('bang');
    yield { path: new URL(page.url).pathname };
    yield* page.follow('a', { headers: { 'x-key': secret.text\`\${secret('own')} \${secret('team/a')} \${secret('b')}\` } });
  },
});`;

it.each(['http://127.0.0.1.invalid:4566', 'http://localhost@emulator.invalid', 'localhost:4566'])(
  'does not take %s for an emulator',
  (endpoint) => {
    expect(() => checkLoopback(endpoint)).toThrow(/is not an emulator on this machine/);
  },
);

const putParameter = (Name: string, Value: string) =>
  new SSMClient(emulatorConfig()).send(new PutParameterCommand({ Name, Value, Type: 'SecureString' }));

/** Stores a crawl that ended in 2020, and gives a function that says whether its record and its blob are there. */
async function addOldCrawl(resources: AwsResources) {
  useAwsEnvironment();
  const backend = openAwsBackend(resources);
  onTestFinished(() => backend.close().finally(vi.unstubAllEnvs));
  const [id, at] = ['site-20200101-000000-aaaa', Date.UTC(2020, 0)];
  const finish = { at, reason: 'finished', tally: {}, problems: [], announced: true };
  const start = { id, spider: 'site', args: {}, settings: {}, overrides: {}, lanes: 1, startedAt: at, seededAt: at };
  await createCrawl(backend.records, { ...start, epoch: 1, state: 'finished', finish });
  const key = `crawls/${id}/items/a.jsonl`;
  await backend.blobs.put(key, Buffer.from('{}'));
  return async () => [await readCrawl(backend.records, id), await backend.blobs.get(key)].map(Boolean);
}

it.skipIf(!emulator)(
  'runs its declared schedules, tells of them and keeps its retention, in a bucket and with secrets that were there before, within its policies',
  { timeout: 600_000 },
  async () => {
    const isLetIn = (headers: object) => 'x-key' in headers && headers['x-key'] === Object.values(VALUES).join(' ');
    const site = await serveSite({
      '/': html('home', '/flaky', '/broken'),
      '/flaky': ({ times, request }) => (isLetIn(request.headers) && times > 1 ? html('flaky') : { status: 500 }),
      '/broken': html('broken'),
    });
    const Bucket = `existing-${process.pid}`;
    const s3 = new S3Client({ ...emulatorConfig(), forcePathStyle: true });
    await s3.send(new CreateBucketCommand({ Bucket }));
    await putParameter(`/${Bucket}/token`, VALUES.parameter);
    const login = { Name: `${Bucket}/login`, SecretString: JSON.stringify({ password: VALUES.field }) };
    await new SecretsManagerClient(emulatorConfig()).send(new CreateSecretCommand(login));

    const user = project({ 'spiders/probe.ts': SPIDER });
    const daily = { spider: 'probe', seeds: [site.url], every: '1d' };
    const [hook, watched] = await Promise.all([serveWebhook(), serveSite({ '/': html('watched') })]);
    await putParameter(`/${Bucket}/hook`, hook.url);
    const notify = ['{secret:hook}', 'ann@example.com'];
    const told = { spider: 'site', seeds: [watched.url], every: '1d', settings: { downloadImages: true }, notify };
    const stack = await deployStack({
      spidersFolder: join(user.folder, 'spiders'),
      flags: { bucket: Bucket, crawlRetentionDays: '1' },
      secrets: {
        'team/a': { parameter: `/${Bucket}/token` },
        b: { secret: login.Name, field: 'password' },
        hook: { parameter: `/${Bucket}/hook` },
      },
      schedules: { daily, told, yearly: { spider: 'site', seeds: [site.url], cron: '0 0 29 2 *' } },
    });
    onTestFinished(() => stack.destroy());
    await putParameter(`/${stack.name}/secrets/own`, VALUES.own);
    const { run, succeed, items } = project({}, stack.env);
    const topic = stack.resources.mailTopicArn!;
    const schedules = async () =>
      JSON.parse((await succeed('schedule', 'list', '--json', ...AWS)).stdout) as Record<string, any>[];

    const [ann, bob] = [await tapMail(topic, 'ann@example.com'), await tapMail(topic, 'bob@example.com')];
    await stack.tick('Keeper');
    await until(async () => (await run('status', 'daily', ...AWS)).stdout.includes('finished'), 1000);
    expect(new Set((await items('export', 'daily', ...AWS)).map(({ path }) => path))).toEqual(new Set(['/', '/flaky']));
    await expect.poll(stack.functionLogs, { timeout: 60_000 }).toContain('spiders/probe.ts:5');
    await until(async () => (await stack.tick('Keeper'), hook.messages.length > 0 && (await ann()).length > 0), 1000);
    expect(hook.messages[0]).toMatchObject({ kind: 'unmatched', schedule: 'told' });
    expect((await ann())[0]!.text).toContain(`Message id: ${hook.messages[0].id}`);
    expect(await bob()).toEqual([]);
    const everything = await stack.dumpEverything();
    expect(everything).toContain('/flaky');
    for (const value of [...Object.values(VALUES), hook.token]) expect(everything).not.toContain(value);
    const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket }));
    expect(new Set(Contents.map(({ Key }) => Key!.split('/', 2).join('/')))).toEqual(
      new Set([`${stack.name}/crawls`, `${stack.name}/seeds`]),
    );

    expect(await run('crawl', site.url, '-s', 'render=true', ...AWS)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cdk deploy -c render=true'),
    });
    expect(await run('schedule', 'remove', 'daily', ...AWS)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('declared in the stack'),
    });
    const [before, , yearly] = await schedules();
    expect(yearly).toMatchObject({ name: 'yearly', when: '0 0 29 2 * (UTC)', lastRun: null });
    await stack.deployAgain({ schedules: { daily: { ...daily, keep: 3 } } });
    const isOldThere = await addOldCrawl(stack.resources);
    await stack.tick('Keeper');
    await expect.poll(isOldThere, { timeout: 60_000 }).toEqual([false, false]);
    expect(await items('export', 'daily', ...AWS)).toHaveLength(2);
    expect(await schedules()).toMatchObject([{ name: 'daily', keep: 3, nextAt: before!.nextAt }]);

    // Destroying a stack checks all calls. That check sees them, and fails for a wrong action or resource.
    const [fetch, keeper, operator] = await Promise.all((['fetch', 'keeper', 'operator'] as const).map(stack.accessOf));
    for (const { calls, statements } of [fetch!, keeper!, operator!]) {
      expect(calls.map(({ action }) => action)).toContain('dynamodb:Query');
      const elsewhere = JSON.parse(JSON.stringify(statements).replaceAll(':table/', ':table/other-'));
      expect(refused(calls, elsewhere)).toContainEqual(expect.stringMatching(/^dynamodb:Query /));
    }
    const others = fetch!.statements.filter(({ Action }) => !Action.includes('secretsmanager:GetSecretValue'));
    expect(refused(fetch!.calls, others)).toContainEqual(expect.stringContaining(`:secret:${login.Name}`));
    expect(refused(operator!.calls, fetch!.statements)).toContainEqual(expect.stringContaining('DescribeStacks'));
  },
);
