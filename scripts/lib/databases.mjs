// Finds the database servers that the tests start, and installs the two that Debian lacks.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readIfPresent, ROOT } from './project.mjs';

export const CONDA_HOME = join(ROOT, '.tools/databases');
const CONDA_PACKAGES = ['mongodb=8.0', 'opensearch=3.5'];
/** Written last, so that an install cut short is never used. */
const STAMP = join(CONDA_HOME, 'installed');
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export function findProgram(name, more = []) {
  const folders = [...more, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export function findPostgres(program) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  return findProgram(
    program,
    versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  );
}

const hasCondaPackages = () => readIfPresent(STAMP) === CONDA_PACKAGES.join(' ');
const fromDebian = (packages) => `install it (on Debian 12: apt install ${packages}).`;
const FROM_CONDA = 'install micromamba, mamba or conda, and "npm test" fetches it from conda-forge into .tools/.';

export const SERVERS = {
  postgres: {
    title: 'PostgreSQL',
    present: () => Boolean(findPostgres('initdb')),
    advice: fromDebian('postgresql-15'),
  },
  mariadb: {
    title: 'MariaDB',
    present: () => Boolean(findProgram('mariadbd') && findProgram('mariadb-install-db')),
    advice: fromDebian('mariadb-server-core mariadb-client-core'),
  },
  redis: { title: 'Redis', present: () => Boolean(findProgram('redis-server')), advice: fromDebian('redis-server') },
  mongodb: { title: 'MongoDB', present: hasCondaPackages, advice: FROM_CONDA },
  opensearch: { title: 'OpenSearch', present: hasCondaPackages, advice: FROM_CONDA },
};

/** Does nothing if they are there, or if there is nothing to install them with. */
export function installCondaServers() {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name)).find(Boolean);
  if (hasCondaPackages() || !conda) return;
  console.error('Installing MongoDB and OpenSearch from conda-forge into .tools/databases');
  rmSync(CONDA_HOME, { recursive: true, force: true });
  const options = ['--yes', '--quiet', '--prefix', CONDA_HOME, '--override-channels', '--channel', 'conda-forge'];
  const { status, stdout, stderr } = spawnSync(conda, ['create', ...options, ...CONDA_PACKAGES], { encoding: 'utf8' });
  if (status === 0) return writeFileSync(STAMP, CONDA_PACKAGES.join(' '));
  const said = `${stdout ?? ''}${stderr ?? ''}`.trim().split('\n').slice(-8).join('\n');
  throw new Error(`MongoDB and OpenSearch could not be installed. Check the network and try again.\n${said}`);
}
