// Installs MiniStack, an AWS emulator that needs Python and no Docker. This file is JavaScript and imports only Node,
// since the scripts that set up the tests use it before anything is installed or compiled.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const MINISTACK_VERSION = '1.5.33';

export const EMULATOR_FOLDER = '.emulator';
export const GET_PYTHON = 'Install Python 3.10 or later, with pip and venv (on Debian: apt install python3-venv).';

/**
 * The command for a Python that MiniStack runs on and that can install it, if there is one.
 * @returns {string | undefined}
 */
export function findPython() {
  const check = `import sys, importlib.util as u
sys.exit(sys.version_info < (3, 10) or not (u.find_spec("pip") or u.find_spec("ensurepip")))`;
  const candidates = ['python3', 'python', 'py', ...[14, 13, 12, 11, 10].map((minor) => `python3.${minor}`)];
  return candidates.find((command) => spawnSync(command, ['-c', check], { stdio: 'ignore' }).status === 0);
}

/**
 * Installs into a folder of its own and renames that into place, so that an install cut short is never used.
 * @param {string} python
 * @param {string} home
 * @returns {Promise<string>} The folder of the packages.
 */
export async function installEmulator(python, home) {
  const tag = (await run(python, ['-c', 'import sys; print(sys.implementation.cache_tag)'])).trim();
  const packages = join(home, `ministack-${MINISTACK_VERSION}-${tag}`);
  if (existsSync(packages)) return packages;

  console.error(`Installing MiniStack ${MINISTACK_VERSION} into ${home}`);
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, '.gitignore'), '*\n');
  const staging = mkdtempSync(join(home, 'install-'));
  try {
    const target = join(staging, 'packages');
    const install = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--target', target];
    await run(await pythonWithPip(python, staging), [...install, `ministack==${MINISTACK_VERSION}`]);
    renameSync(target, packages);
  } catch (error) {
    const installedMeanwhile = existsSync(packages);
    if (!installedMeanwhile) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return packages;
}

/** @type {(python: string, staging: string) => Promise<string>} */
async function pythonWithPip(python, staging) {
  if (spawnSync(python, ['-c', 'import pip'], { stdio: 'ignore' }).status === 0) return python;
  await run(python, ['-m', 'venv', join(staging, 'venv')]);
  return join(staging, 'venv', process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
}

/** @type {(python: string, args: string[]) => Promise<string>} */
function run(python, args) {
  return runQuietly(python, args, 'MiniStack could not be installed. Check the network and try again.');
}

/**
 * Gives the program's output. If it fails, the error is `failure` and the last that it said.
 * @type {(command: string, args: string[], failure: string) => Promise<string>}
 */
export async function runQuietly(command, args, failure) {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: Infinity }).catch((cause) => {
    throw new Error(`${failure}\n${lastLines(`${cause.stdout}${cause.stderr}` || cause.message)}`, { cause });
  });
  return stdout;
}

/** @type {(text: string) => string} */
export function lastLines(text) {
  return text.trimEnd().split('\n').slice(-8).join('\n');
}
