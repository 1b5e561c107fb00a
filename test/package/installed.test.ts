// Installs the package as a user would. DRAGLINE_TEST_INSTALL=git+file:///… tries that in place of a fresh tarball.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CloudFormationClient, DeleteStackCommand } from '@aws-sdk/client-cloudformation';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ROOT, sampleSite } from '../devtools/project/support.ts';
import { awsEnvironment, bootstrap, emulator, emulatorConfig } from '../support/emulator.ts';
import { parseLines } from '../support/program.ts';
import { serveSite } from '../support/site.ts';

const scratch = mkdtempSync(join(tmpdir(), 'dragline-installed-'));
const folder = join(scratch, 'crawler');
const installed = (path: string) => join(folder, 'node_modules', path);
const read = (path: string) => readFileSync(join(folder, path), 'utf8');

/** Without what `npm test` adds, which would lead back to the checkout. */
const asUser = (env: NodeJS.ProcessEnv) => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^npm_(config_local_prefix|package|life)/.test(name))),
  PATH: env.PATH!.replaceAll(/[^:]*node_modules\/\.bin:/g, ''),
  NODE_EXTRA_CA_CERTS: env.DRAGLINE_TEST_REGISTRY_CA ?? env.NODE_EXTRA_CA_CERTS,
});

async function run(command: string, args: string[], { cwd = folder, env = process.env } = {}) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env: asUser(env) }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}
const tool = (name: string, args: string[], options = {}) => run(installed(`.bin/${name}`), args, options);
const npmInstall = (...packages: string[]) =>
  run('npm', ['install', ...packages, '--prefix=.', '--prefer-offline', '--no-audit', '--no-fund']);

async function pack() {
  await run('npm', ['pack', '--pack-destination', scratch], { cwd: ROOT });
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz'))!,
  );
}

const USER_CODE = `import { defineSpider, type Page } from 'dragline';
import { readItems, startCrawl, waitForCrawl } from 'dragline/client';
import { runCallback } from 'dragline/testing';
import { addDraglineStack } from 'dragline/cdk';
import { App } from 'aws-cdk-lib';

const spider = defineSpider({ name: 'a', parse: (page: Page) => ({ title: page.$('h1').text(), size: page.body.length }) });
await runCallback(spider, '<h1>A</h1>');
const { pages } = await waitForCrawl(await startCrawl('a', { settings: { maxPages: 5 } }));
for await (const { title } of readItems<{ title: string }>('a')) title.repeat(pages);
// @ts-expect-error
await startCrawl('a', { settings: { maxPages: 'five' } });
// @ts-expect-error
addDraglineStack(new App(), { memoryMb: 'much' });
`;

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe('installed in an empty folder', () => {
  let firstInstalled: string[];
  let specifier: string;

  beforeAll(async () => {
    mkdirSync(folder);
    await npmInstall(process.env.DRAGLINE_TEST_INSTALL ?? (await pack()), '--engine-strict');
    firstInstalled = readdirSync(installed('.'));
    specifier = JSON.parse(read('package.json')).dependencies.dragline;
    await tool('dragline', ['init']);
    await npmInstall();
  }, 600_000);

  it('brings no sources, no CDK, no browser and no database driver', () => {
    const shipped = readdirSync(installed('dragline')).filter((name) => name !== 'node_modules');
    expect(shipped).toEqual(['CHANGELOG.md', 'LICENSE', 'README.md', 'dist', 'package.json', 'spider.schema.json']);
    expect(firstInstalled.filter((name) => /cdk|constructs|sparticuz|^pg$|mongo|mysql|redis/.test(name))).toEqual([]);
  });

  it('has the releases of the AWS SDK that were tested, since later ones need a later Node', () => {
    const sdkIn = (lockfile: string) => {
      const packages = Object.entries<{ version: string }>(JSON.parse(readFileSync(lockfile, 'utf8')).packages);
      const releases = packages.map(([path, { version }]) => `${path.split('node_modules/').at(-1)} ${version}`);
      return new Set(releases.filter((release) => /^@(aws|aws-sdk|smithy)\//.test(release)));
    };
    expect(sdkIn(join(folder, 'package-lock.json'))).toEqual(sdkIn(join(ROOT, 'package-lock.json')));
  });

  it('makes projects that depend on what was installed', async () => {
    expect(JSON.parse(read('package.json'))).toMatchObject({ type: 'module', dependencies: { dragline: specifier } });
    await tool('dragline', ['init', '../second']);
    const { dragline } = JSON.parse(read('../second/package.json')).dependencies;
    if (specifier.startsWith('file:')) expect(dragline).toBe(`file:${join(folder, specifier.slice('file:'.length))}`);
    else expect(dragline).toMatch(/^git\+.*#[\da-f]{40}$/);
    expect(existsSync(join(scratch, 'second/cdk.json'))).toBe(true);
  });

  it.each(['nodenext', 'bundler'])('has types that hold under %s resolution', async (moduleResolution) => {
    const module = moduleResolution === 'bundler' ? 'esnext' : 'nodenext';
    const compilerOptions = { module, moduleResolution, lib: ['es2023'], types: ['node'], strict: true, noEmit: true };
    writeFileSync(join(folder, 'user.ts'), USER_CODE);
    writeFileSync(join(folder, 'user.json'), JSON.stringify({ compilerOptions, files: ['user.ts'] }));
    expect(await tool('tsc', ['-p', 'user.json'])).toBe('');
  });

  it('crawls, and shows the crawl in the console', async () => {
    expect(parseLines(await tool('dragline', ['crawl', 'photos', await sampleSite()]))).toHaveLength(30);

    const server = spawn(installed('.bin/dragline'), ['console', '--port', '0'], { cwd: folder });
    const ended = once(server, 'close');
    onTestFinished(async () => {
      server.kill();
      await ended;
    });
    const { origin, hash } = new URL(String(await once(server.stdout, 'data')));
    const script = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(origin)).text())![1];
    expect((await fetch(new URL(script, origin))).headers.get('content-type')).toContain('javascript');
    const headers = { authorization: `Bearer ${hash.replace('#token=', '')}` };
    const { entries } = await (await fetch(`${origin}/api/crawls`, { headers })).json();
    expect(entries).toMatchObject([{ spider: 'photos', state: 'finished', items: 30 }]);
  });

  it.skipIf(!emulator)('deploys as it stands, and crawls there', { timeout: 400_000 }, async () => {
    const StackName = `Installed${process.pid}`;
    const env = { ...awsEnvironment(), DRAGLINE_STACK: StackName };
    // A user's own settings for AWS, none of which may be used.
    const elsewhere = await serveSite({});
    const own = { ...env, AWS_PROFILE: 'work', AWS_REGION: 'eu-west-1', AWS_ENDPOINT_URL_S3: elsewhere.url };
    // Other tests may be at it too.
    await bootstrap(scratch);
    const exports = await run('npm', ['run', '--silent', 'deploy:emulator', '--', '--pictures', 'false'], { env: own });
    expect(exports).toContain(`AWS_ENDPOINT_URL_S3\nexport AWS_ENDPOINT_URL=${emulator}\n`);
    onTestFinished(async () => {
      await new CloudFormationClient(emulatorConfig()).send(new DeleteStackCommand({ StackName }));
    });

    const program = `import { readItems, startCrawl, waitForCrawl } from 'dragline/client';
      const aws = { backend: 'aws' };
      const id = await startCrawl('site', { ...aws, seeds: [process.argv[2]], settings: { maxDepth: 0 } });
      const { succeeded } = await waitForCrawl(id, aws);
      for await (const { title } of readItems(id, aws)) console.log(JSON.stringify({ succeeded, title }));`;
    writeFileSync(join(folder, 'program.js'), program);
    const [byCommand, byProgram] = await Promise.all([
      tool('dragline', ['crawl', 'photos', await sampleSite(), '--backend', 'emulator'], { env: own }),
      run(process.execPath, ['program.js', await sampleSite()], { env }),
    ]);
    expect(parseLines(byCommand)).toHaveLength(30);
    expect(parseLines(byProgram)).toEqual([{ succeeded: true, title: 'Photos, page 1' }]);
    expect(elsewhere.paths()).toEqual([]);
  });
});
