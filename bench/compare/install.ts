import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readIfPresent } from '../../scripts/lib/project.mjs';

export const VERSIONS = { scrapy: '2.19.0', crawlee: '3.18.1', playwright: '1.66.1', colly: '2.3.0', spider: '2.53.9' };
export const PEERS = resolve('bench/peers');

export class MissingToolchain extends Error {}

function run(folder: string, command: string, ...args: string[]): void {
  const { error, status, stdout, stderr } = spawnSync(command, args, { cwd: folder, encoding: 'utf8' });
  if (error && 'code' in error && error.code === 'ENOENT') throw new MissingToolchain(`${command} is not installed`);
  if (status !== 0) throw new Error(`"${command} ${args.join(' ')}" failed.\n${error?.message ?? stdout + stderr}`);
}

/** Gives the folder, after `install` has run in it for what is `wanted`. An install that was cut short runs again. */
function ensure(name: string, wanted: string, install: (folder: string) => void): string {
  const folder = resolve('.tools', name);
  const stamp = join(folder, '.installed');
  if (readIfPresent(stamp) === wanted) return folder;
  console.error(`Installing ${name} into .tools/${name}`);
  mkdirSync(folder, { recursive: true });
  install(folder);
  writeFileSync(stamp, wanted);
  return folder;
}

/** Gives the Python that has Scrapy. */
export function installScrapy(): string {
  const wanted = `scrapy==${VERSIONS.scrapy}`;
  const home = ensure('scrapy', wanted, (folder) => {
    if (spawnSync('python3', ['-c', 'import ensurepip']).status !== 0) {
      throw new MissingToolchain('python3 with its venv module is not installed');
    }
    run(folder, 'python3', '-m', 'venv', '.');
    run(folder, join(folder, 'bin/python'), '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', wanted);
  });
  return join(home, 'bin/python');
}

/** Gives the folder from which Crawlee's packages resolve. */
export function installCrawlee(): string {
  const { crawlee, playwright } = VERSIONS;
  const manifest = JSON.stringify({
    dependencies: { '@crawlee/cheerio': crawlee, '@crawlee/playwright': crawlee, playwright },
  });
  return ensure('crawlee', manifest, (folder) => {
    writeFileSync(join(folder, 'package.json'), manifest);
    run(folder, 'npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund');
  });
}

/** Gives the compiled program. */
export function installColly(): string {
  const source = join(PEERS, 'colly.go');
  const home = ensure('colly', `${VERSIONS.colly}\n${readFileSync(source, 'utf8')}`, (folder) => {
    copyFileSync(source, join(folder, 'main.go'));
    writeFileSync(join(folder, 'go.mod'), `module peer\n\nrequire github.com/gocolly/colly/v2 v${VERSIONS.colly}\n`);
    run(folder, 'go', 'build', '-mod=mod', '-buildvcs=false', '-o', 'peer', '.');
  });
  return join(home, 'peer');
}

/** Gives the compiled program. The first build takes some minutes. */
export function installSpider(): string {
  const source = join(PEERS, 'spider.rs');
  const manifest = `[package]
name = "peer"
version = "0.0.0"
edition = "2021"

[dependencies]
spider = { version = "=${VERSIONS.spider}", default-features = false, features = ["sync", "encoding", "reqwest_rustls_tls"] }
scraper = "0.24"
serde_json = "1"

[workspace]
`;
  const home = ensure('spider', manifest + readFileSync(source, 'utf8'), (folder) => {
    mkdirSync(join(folder, 'src'), { recursive: true });
    copyFileSync(source, join(folder, 'src/main.rs'));
    writeFileSync(join(folder, 'Cargo.toml'), manifest);
    run(folder, 'cargo', 'build', '--release', '--quiet', '--target-dir', 'target');
  });
  return join(home, 'target/release/peer');
}
