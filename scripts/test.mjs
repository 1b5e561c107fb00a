// npm test -- [vitest arguments]: sets up what the suites need, runs them, and names those that were left out.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { build } from './lib/build.mjs';
import { installCondaServers, SERVERS } from './lib/databases.mjs';
import { findPython, startEmulator } from './lib/emulator.mjs';
import { commandOf, main, ROOT, runNode } from './lib/project.mjs';

const PARSEL = join(ROOT, '.tools/parsel');
const PYTHON_PACKAGES = ['parsel>=1.10,<2', 'pyarrow>=18', 'warcio>=1.7,<2'];
const GET_PYTHON = 'Install Python 3.10 or later, with pip and venv (on Debian: apt install python3-venv).';

const SYSTEM_PACKAGES = [
  { suites: 'Rendering and the console', name: 'chromium', present: () => isProgram('chromium') },
  { suites: 'HTTP proxies', name: 'tinyproxy', present: () => isProgram('tinyproxy') },
  { suites: 'SOCKS proxies', name: 'microsocks', present: () => isProgram('microsocks') },
  {
    suites: 'The crawl of the PostgreSQL manual',
    name: 'postgresql-doc-15',
    present: () => existsSync('/usr/share/doc/postgresql-doc-15/html/index.html'),
  },
];

function isProgram(name) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));
}

function installParsel(python) {
  const ownPython = join(PARSEL, process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
  if (spawnSync(ownPython, ['-c', 'import parsel, pyarrow, warcio'], { stdio: 'ignore' }).status === 0) return;
  console.error('Installing parsel, pyarrow and warcio into .tools/parsel');
  for (const [command, ...args] of [
    [python, '-m', 'venv', '--clear', PARSEL],
    [ownPython, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...PYTHON_PACKAGES],
  ]) {
    const { status, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
    if (status === 0) continue;
    // The suites take the folder's presence to mean that all three work.
    rmSync(PARSEL, { recursive: true, force: true });
    const said = `${stdout ?? ''}${stderr ?? ''}`.trim();
    throw new Error(
      `parsel, pyarrow and warcio could not be installed. Check the network and Python's venv module.\n${said}`,
    );
  }
}

await main(async () => {
  build();
  const leftOut = SYSTEM_PACKAGES.filter(({ present }) => !present()).map(
    ({ suites, name }) => `${suites}: install ${name} (on Debian 12: apt install ${name}).`,
  );

  try {
    installCondaServers();
  } catch (error) {
    console.error(error.message);
  }
  for (const { title, present, advice } of Object.values(SERVERS)) {
    if (!present()) leftOut.push(`The ${title} sink: ${advice}`);
  }

  const python = findPython();
  async function withPython(suites, setUp) {
    try {
      if (python) return await setUp();
      leftOut.push(`${suites}: ${GET_PYTHON}`);
    } catch (error) {
      leftOut.push(`${suites}: ${error.message}`);
    }
    return undefined;
  }
  await withPython('Selectors compared with parsel, and feeds and archives read by Python', () =>
    installParsel(python),
  );
  const emulator = await withPython('The AWS backend and the deployed stack', () => startEmulator({}));

  const listed = () => leftOut.map((line) => `  - ${line.replaceAll('\n', '\n    ')}`).join('\n');
  try {
    if (process.env.DRAGLINE_TEST_ALL === '1' && leftOut.length > 0) {
      throw new Error(`DRAGLINE_TEST_ALL=1 asks for every suite, but these cannot run:\n${listed()}`);
    }
    if (!existsSync(join(ROOT, '../shared'))) {
      leftOut.push('Public conformance files: they are not part of the project, and are read from ../shared.');
    }
    const env = { ...process.env, DRAGLINE_TEST_EMULATOR: emulator?.endpoint, AWS_EC2_METADATA_DISABLED: 'true' };
    const status = await runNode([commandOf('vitest', 'vitest'), 'run', ...process.argv.slice(2)], { cwd: ROOT, env });
    if (leftOut.length > 0) console.error(`Suites left out:\n${listed()}`);
    return status;
  } finally {
    await emulator?.stop();
  }
});
