import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { closedPort } from './http.ts';

const isInstalled = (program: string) => !spawnSync(program, ['-h'], { timeout: 5000 }).error;

/** For `describe.skipIf(!hasProxies)`. */
export const hasProxies = isInstalled('tinyproxy') && isInstalled('microsocks');
if (!hasProxies)
  console.warn('Tests with real proxies are left out. To run them: apt install tinyproxy-bin microsocks');

export interface ProxyOptions {
  login?: { user: string; password: string };
  /** The loopback address that the proxy connects from, by which a site can tell it from others (Linux only). */
  from?: string;
}

export interface RunningProxy {
  /** With no login in it. */
  url: string;
  port: number;
  /** Ends the proxy at once, with whatever it is carrying. */
  kill(): Promise<void>;
  /** Leaves it accepting connections and answering none. */
  freeze(): void;
}

/** An HTTP proxy on loopback, until the test ends. */
export async function startTinyproxy({ login, from }: ProxyOptions = {}): Promise<RunningProxy> {
  const port = await closedPort();
  const folder = await mkdtemp(join(tmpdir(), 'dragline-proxy-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const lines = [`Port ${port}`, 'Listen 127.0.0.1', 'Timeout 120', 'MaxClients 200', 'LogLevel Critical'];
  if (login) lines.push(`BasicAuth ${login.user} ${login.password}`);
  if (from) lines.push(`Bind ${from}`);
  await writeFile(join(folder, 'conf'), `${lines.join('\n')}\n`);
  return start('http', port, 'tinyproxy', ['-d', '-c', join(folder, 'conf')]);
}

/** A SOCKS5 proxy on loopback, until the test ends. */
export async function startMicrosocks({ login, from }: ProxyOptions = {}): Promise<RunningProxy> {
  const port = await closedPort();
  const args = ['-i', '127.0.0.1', '-p', String(port)];
  if (login) args.push('-u', login.user, '-P', login.password);
  if (from) args.push('-b', from);
  return start('socks5', port, 'microsocks', args);
}

async function start(scheme: string, port: number, program: string, args: string[]): Promise<RunningProxy> {
  const child = spawn(program, args, { stdio: 'ignore' });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  await vi.waitFor(
    async () => {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      socket.destroy();
    },
    { timeout: 30_000, interval: 10 },
  );
  return { url: `${scheme}://127.0.0.1:${port}`, port, kill, freeze: () => void child.kill('SIGSTOP') };
}
