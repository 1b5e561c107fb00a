import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
}

const SAMPLE_MS = 50;
const TICKS_A_SECOND = 100;
const KEPT_CHARACTERS = 2000;

/** A proxy would take requests off this machine, and Node's options would favour some crawlers. */
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/_proxy$|^NODE_OPTIONS$|^DRAGLINE_/i.test(name)),
);

/** The user and system time of all the descendants that have ended, which the kernel adds up. */
function cpuOfEnded(): number {
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [user, system] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(14, 16);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

/** A process or a thread may end between being listed and being read. */
function unlessEnded<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (/^(ENOENT|ESRCH)$/.test((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw error;
  }
}

function treeOf(pid: number): number[] {
  const children = unlessEnded(() => readdirSync(`/proc/${pid}/task`)).flatMap((task) =>
    unlessEnded(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []),
  );
  return [pid, ...children.map(Number).flatMap(treeOf)];
}

/** What the processes hold together now, or the most that one has ever held, which catches a peak between samples. */
function residentMb(pids: number[]): number {
  const statuses = pids.flatMap((pid) => unlessEnded(() => [readFileSync(`/proc/${pid}/status`, 'utf8')]));
  const kilobytes = (field: RegExp): number[] => statuses.map((status) => Number(field.exec(status)?.[1] ?? 0));
  const together = kilobytes(/^VmRSS:\s+(\d+)/m).reduce((sum, each) => sum + each, 0);
  return Math.max(together, ...kilobytes(/^VmHWM:\s+(\d+)/m)) / 1024;
}

/** Runs a command to its end, or until `killWhen` holds, and gives what it and all below it used. One at a time. */
export async function measure([command, ...args]: string[], cwd: string, killWhen?: () => boolean): Promise<Usage> {
  const [cpuBefore, startedAt] = [cpuOfEnded(), performance.now()];
  const child = spawn(command!, args, { cwd, env: ENVIRONMENT, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  let [said, peakMb, killed] = ['', 0, false];
  child.stderr.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-KEPT_CHARACTERS)));

  function kill(): void {
    killed = true;
    for (const pid of treeOf(child.pid!)) unlessEnded(() => [process.kill(pid, 'SIGKILL')]);
  }
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb(treeOf(child.pid!)));
    if (killWhen?.()) kill();
  }, SAMPLE_MS);
  process.prependListener('exit', kill);
  const closed = once(child, 'close');
  const [status, signal] = (await once(child, 'exit')) as [number | null, string | null];
  const seconds = (performance.now() - startedAt) / 1000;
  clearInterval(sampler);
  process.off('exit', kill);
  await closed;

  if (status !== 0 && !killed) throw new Error(`It ended with ${signal ?? `status ${status}`}.\n${said}`);
  if (killWhen && !killed) throw new Error('It ended before it could be killed. Give it more pages.');
  return { seconds, cpuSeconds: cpuOfEnded() - cpuBefore, peakMb };
}
