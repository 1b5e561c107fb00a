// Runs an AWS emulator on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, DraglineError, messageOf, option, phrase } from '../../util/errors.ts';
import { emulatorHome, isolatedEnvironment } from './environment.ts';
import { findPython, GET_PYTHON, installEmulator, lastLines } from './install.mjs';

const START_MS = 120_000;

export interface RunningEmulator {
  endpoint: string;
  logFile: string;
  /** Settles when it is gone. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

interface Server {
  command: [program: string, ...args: string[]];
  /** Where it is installed. */
  home: string;
  /** Its variables, for a port and a folder of its own. */
  settings(this: void, port: number, scratch: string): Record<string, string>;
  port?: number;
}

/** MiniStack answers LocalStack's health check too. */
export async function emulatorAnswers(endpoint: string): Promise<boolean> {
  try {
    const options = { signal: AbortSignal.timeout(5_000), redirect: 'error' } as const;
    return 'services' in ((await (await fetch(new URL('/_localstack/health', endpoint), options)).json()) as object);
  } catch {
    return false;
  }
}

/** Starts an empty MiniStack, on a free port unless one is given. The first time, it installs it in the project. */
export async function startEmulator({ port = 0 } = {}): Promise<RunningEmulator> {
  const python = findPython();
  if (!python) throw new DraglineError(`The emulator runs on Python, and none was found that will do. ${GET_PYTHON}`);
  // Before the install, which takes a while.
  await freePort(port);
  const home = emulatorHome();
  const packages = await installEmulator(python, home).catch((cause: unknown) => {
    throw new DraglineError(messageOf(cause), { cause });
  });
  const settings: Server['settings'] = (chosen, scratch) => ministackSettings(chosen, packages, scratch);
  return startServer({ command: [python, '-m', 'ministack'], home, settings, port });
}

/** Runs any emulator. */
export async function startServer({ command, home, settings, port: wanted = 0 }: Server): Promise<RunningEmulator> {
  const port = await freePort(wanted);
  const endpoint = `http://127.0.0.1:${port}`;
  // Functions are unpacked here. Inside the project, they would see its package.json and its node_modules.
  const scratch = mkdtempSync(join(tmpdir(), 'dragline-emulator-'));
  const logFile = join(scratch, 'emulator.log');
  const log = openSync(logFile, 'w');
  const child = spawn(command[0], command.slice(1), {
    cwd: scratch,
    // In a process group of its own, so that the functions it has started end with it.
    detached: process.platform !== 'win32',
    stdio: ['ignore', log, log],
    env: { ...isolatedEnvironment(endpoint), ...settings(port, scratch) },
  });
  closeSync(log);

  let running = true;
  const ended = once(child, 'exit').then(() => void (running = false));
  function kill(): void {
    process.off('exit', kill);
    try {
      process.kill(process.platform === 'win32' ? child.pid! : -child.pid!, 'SIGKILL');
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error;
    }
  }
  process.on('exit', kill);
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopping ??= (async () => {
      kill();
      await ended;
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    })());

  for (const deadline = Date.now() + START_MS; !(await emulatorAnswers(endpoint)); await sleep(100)) {
    if (running && Date.now() < deadline) continue;
    const output = lastLines(readFileSync(logFile, 'utf8'));
    await stop();
    throw new DraglineError(`The emulator did not start. Delete ${home} to install it afresh. It said:\n${output}`);
  }
  return { endpoint, logFile, ended, stop };
}

function ministackSettings(port: number, packages: string, scratch: string): Record<string, string> {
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

async function freePort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (cause) {
    const code = codeOf(cause);
    const reason = code === 'EADDRINUSE' ? 'is in use, perhaps by an emulator' : `cannot be used (${code})`;
    throw new DraglineError(`Port ${wanted} ${reason}.`, {
      hint: phrase`Choose another with ${option('port')}.`,
      cause,
    });
  }
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
