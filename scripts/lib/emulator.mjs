// Installs and runs MiniStack, an AWS emulator that needs Python and no Docker.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { lastLines, runQuietly } from './programs.mjs';

const MINISTACK_VERSION = '1.5.33';
const HOME = fileURLToPath(new URL('../../.emulator', import.meta.url));
const START_MS = 120_000;

export const DEFAULT_PORT = 4566;

/** The command for a Python that MiniStack runs on and that can install it, if there is one. */
export function findPython() {
  const check = `import sys, importlib.util as u
sys.exit(sys.version_info < (3, 10) or not (u.find_spec("pip") or u.find_spec("ensurepip")))`;
  const candidates = ['python3', 'python', 'py', ...[14, 13, 12, 11, 10].map((minor) => `python3.${minor}`)];
  return candidates.find((command) => spawnSync(command, ['-c', check], { stdio: 'ignore' }).status === 0);
}

/** What a program needs in its environment to use the emulator at `endpoint`. */
export function emulatorVariables(endpoint) {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

/** This process's environment, changed so that a child can reach the emulator and no real account. */
export function isolatedEnvironment(endpoint) {
  const kept = Object.entries(process.env).filter(([name]) => !/^(AWS_|AMAZON_|CDK_|(https?|all)_proxy$)/i.test(name));
  return {
    ...Object.fromEntries(kept),
    ...emulatorVariables(checkLoopback(endpoint)),
    AWS_CONFIG_FILE: join(HOME, 'no-config'),
    AWS_SHARED_CREDENTIALS_FILE: join(HOME, 'no-credentials'),
    CDK_HOME: join(HOME, 'cdk'),
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
}

export function checkLoopback(endpoint) {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (/^https?:$/.test(url?.protocol) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return endpoint;
  throw new Error(
    `${endpoint} is not an emulator on this machine. Use an address such as http://127.0.0.1:${DEFAULT_PORT}. ` +
      'To deploy to AWS, run "npx cdk deploy".',
  );
}

/** MiniStack answers LocalStack's health check too. */
export async function emulatorAnswers(endpoint) {
  try {
    const options = { signal: AbortSignal.timeout(5_000), redirect: 'error' };
    return 'services' in (await (await fetch(new URL('/_localstack/health', endpoint), options)).json());
  } catch {
    return false;
  }
}

/** Starts an empty emulator on loopback, on a free port unless one is given. `ended` settles when it is gone. */
export async function startEmulator({ port = 0 } = {}) {
  const python = findPython();
  if (!python) {
    throw new Error('The emulator needs Python 3.10 or later, with pip. Install it, or run "docker compose up".');
  }
  const packages = await installEmulator(python);
  const settings = (port, scratch) => ministackSettings(port, packages, scratch);
  return startServer({ command: [python, '-m', 'ministack'], home: HOME, settings, port });
}

/** Runs any emulator that is installed in `home`. `settings` gives its variables for a port and a folder of its own. */
export async function startServer({ command: [program, ...args], home, settings, port: wanted = 0 }) {
  const port = await freePort(wanted);
  const endpoint = `http://127.0.0.1:${port}`;
  // Functions are unpacked here. Inside the project, they would see its package.json and its node_modules.
  const scratch = mkdtempSync(join(tmpdir(), 'dragline-emulator-'));
  const logFile = join(scratch, 'emulator.log');
  const log = openSync(logFile, 'w');
  const child = spawn(program, args, {
    cwd: scratch,
    // In a process group of its own, so that the functions it has started end with it.
    detached: process.platform !== 'win32',
    stdio: ['ignore', log, log],
    env: { ...isolatedEnvironment(endpoint), ...settings(port, scratch) },
  });
  closeSync(log);

  let running = true;
  const ended = once(child, 'exit').then(() => void (running = false));
  function kill() {
    process.off('exit', kill);
    try {
      process.kill(process.platform === 'win32' ? child.pid : -Number(child.pid), 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
  process.on('exit', kill);
  let stopping;
  const stop = () =>
    (stopping ??= (async () => {
      kill();
      await ended;
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    })());

  for (const deadline = Date.now() + START_MS; !(await emulatorAnswers(endpoint)); await sleep(100)) {
    if (running && Date.now() < deadline) continue;
    const output = readFileSync(logFile, 'utf8');
    await stop();
    throw new Error(`The emulator did not start. Delete ${home} to install it afresh. It said:\n${lastLines(output)}`);
  }
  return { endpoint, logFile, ended, stop };
}

function ministackSettings(port, packages, scratch) {
  return {
    PYTHONPATH: packages,
    // Functions run on the first `node` in the path.
    PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
    TMPDIR: scratch,
    BIND_HOST: '127.0.0.1',
    MINISTACK_HOST: '127.0.0.1',
    GATEWAY_PORT: String(port),
    IOT_MTLS_ENABLED: '0',
    SFTP_ENABLED: '0',
    // Where it finds Docker, MiniStack removes containers that it takes for its own leftovers.
    DOCKER_HOST: `unix://${join(scratch, 'no-docker')}`,
    LOG_LEVEL: 'WARNING',
  };
}

/** Installs into a folder of its own and renames that into place, so that an install cut short is never used. */
export async function installEmulator(python) {
  const tag = (await run(python, ['-c', 'import sys; print(sys.implementation.cache_tag)'])).trim();
  const packages = join(HOME, `ministack-${MINISTACK_VERSION}-${tag}`);
  if (existsSync(packages)) return packages;

  console.error(`Installing MiniStack ${MINISTACK_VERSION} into ${HOME}`);
  mkdirSync(HOME, { recursive: true });
  const staging = mkdtempSync(join(HOME, 'install-'));
  try {
    const target = join(staging, 'packages');
    const options = ['--quiet', '--disable-pip-version-check', '--target', target];
    await run(await pythonWithPip(python, staging), [
      '-m',
      'pip',
      'install',
      ...options,
      `ministack==${MINISTACK_VERSION}`,
    ]);
    renameSync(target, packages);
  } catch (error) {
    const installedMeanwhile = existsSync(packages);
    if (!installedMeanwhile) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return packages;
}

async function pythonWithPip(python, staging) {
  if (spawnSync(python, ['-c', 'import pip'], { stdio: 'ignore' }).status === 0) return python;
  await run(python, ['-m', 'venv', join(staging, 'venv')]);
  return join(staging, 'venv', process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
}

function run(python, args) {
  return runQuietly(python, args, 'MiniStack could not be installed. Check the network and try again.');
}

async function freePort(wanted) {
  const server = createServer().listen(wanted, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (cause) {
    const reason = cause.code === 'EADDRINUSE' ? 'is in use, perhaps by an emulator' : `cannot be used (${cause.code})`;
    throw new Error(`Port ${wanted} ${reason}. Choose another with "npm run emulator -- --port N".`, { cause });
  }
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
