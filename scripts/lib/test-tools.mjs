// What the tests need beside npm's packages.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  EMULATOR_FOLDER,
  findPython,
  GET_PYTHON,
  installEmulator,
  runQuietly,
} from '../../src/devtools/emulator/install.mjs';
import { FROM_CONDA } from './conda.mjs';
import { CONDA_SERVERS, MYSQL, SERVERS } from './databases.mjs';
import { LOCALSTACK } from './localstack.mjs';
import { findProgram } from './programs.mjs';
import { ROOT } from './project.mjs';

const READERS = {
  folder: 'parsel',
  title: 'parsel, pyarrow, warcio and DuckDB',
  packages: ['parsel>=1.10,<2', 'pyarrow>=18', 'warcio>=1.7,<2', 'duckdb>=1.2,<2'],
  modules: 'parsel, pyarrow, warcio, duckdb',
};
// One release, since a later one's new rules would fail a template that has not changed.
const CFN_LINT = { folder: 'cfn-lint', title: 'cfn-lint', packages: ['cfn-lint==1.64.0'], modules: 'cfnlint' };
const PYWB = {
  folder: 'pywb',
  title: 'pywb and surt',
  packages: ['pywb>=2.10,<3', 'setuptools<81'],
  modules: 'pywb, surt',
};

const SYSTEM_PACKAGES = [
  { suites: 'Rendering and the console', name: 'chromium', present: () => findProgram('chromium') },
  { suites: 'HTTP proxies', name: 'tinyproxy', present: () => findProgram('tinyproxy') },
  { suites: 'SOCKS proxies', name: 'microsocks', present: () => findProgram('microsocks') },
  {
    suites: 'The crawl of the PostgreSQL manual',
    name: 'postgresql-doc-15',
    present: () => existsSync('/usr/share/doc/postgresql-doc-15/html/index.html'),
  },
];

/** Installs what it can, all at once. Gives a line for each suite that cannot run, and whether the emulator can. */
export async function installTestTools() {
  const leftOut = SYSTEM_PACKAGES.filter(({ present }) => !present()).map(
    ({ suites, name }) => `${suites}: install ${name} (on Debian 12: apt install ${name}).`,
  );
  const python = findPython();
  async function withPython(suites, install) {
    try {
      if (!python) throw new Error(GET_PYTHON);
      await install(python);
      return true;
    } catch (error) {
      leftOut.push(`${suites}: ${error.message}`);
      return false;
    }
  }
  const [hasEmulator] = await Promise.all([
    withPython('The AWS backend and the deployed stack', (python) =>
      installEmulator(python, join(ROOT, EMULATOR_FOLDER)),
    ),
    withPython('Selectors compared with parsel, and feeds, archives and parts read by Python', (python) =>
      installVenv(python, READERS),
    ),
    withPython('The template checked by cfn-lint', (python) => installVenv(python, CFN_LINT)),
    withPython('Archives replayed by pywb', (python) => installVenv(python, PYWB)),
    ...[LOCALSTACK, CONDA_SERVERS, MYSQL].map(({ install }) =>
      install().catch(({ message }) => console.error(message)),
    ),
  ]);

  if (!LOCALSTACK.present()) leftOut.push(`LocalStack's SQS and S3: ${FROM_CONDA}`);
  for (const { title, present, advice } of Object.values(SERVERS)) {
    if (!present()) leftOut.push(`The ${title} sink: ${advice}`);
  }
  return { leftOut, hasEmulator };
}

/** Makes a virtual environment in .tools, unless one is there that has the modules. */
async function installVenv(python, { folder, title, packages, modules }) {
  const home = join(ROOT, '.tools', folder);
  const ownPython = join(home, process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
  if (spawnSync(ownPython, ['-c', `import ${modules}`], { stdio: 'ignore' }).status === 0) return;
  console.error(`Installing ${title} into .tools/${folder}`);
  const failure = `${title} could not be installed. Check the network and Python's venv module.`;
  try {
    await runQuietly(python, ['-m', 'venv', '--clear', home], failure);
    const pip = ['-m', 'pip', 'install', '--quiet', '--no-compile', '--disable-pip-version-check'];
    await runQuietly(ownPython, [...pip, ...packages], failure);
  } catch (error) {
    // The suites take the folder's presence to mean that all its packages work.
    rmSync(home, { recursive: true, force: true });
    throw error;
  }
}
