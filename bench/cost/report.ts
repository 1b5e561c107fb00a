import { dollarsFor, MB_FOR_A_CORE, UNITS, type Units } from '../../src/backend/prices.ts';
import type { Bill } from './bill.ts';
import type { Functions, Invocation } from './functions.ts';

const DOLLARS_FOR_A_LOGGED_GB = 0.5;
const SMALLEST_LINE = 0.005;

interface Run {
  pages: number;
  /** A delay sets the pace, so the fetch function's time on the clock is what AWS would bill too. */
  isPaced: boolean;
  metered: Units;
}

const sum = <Each>(all: Each[], of: (one: Each) => number): number => all.reduce((total, one) => total + of(one), 0);

/** Prints the bill for a million pages, and gives its total. */
export function report(
  bill: Bill,
  functions: Functions[],
  { pages, isPaced, metered }: Run,
): { dollars: number; fitsMemory: boolean } {
  bill.add(
    'Lambda invocations',
    'invocations',
    sum(functions, ({ invocations }) => invocations.length),
  );
  const counted = bill.total();
  let crowdedGbSeconds = 0;
  for (const { name, memoryMb, invocations } of functions) {
    const gbSeconds = (ms: (one: Invocation) => number): number => (sum(invocations, ms) / 1000) * (memoryMb / 1024);
    const isOnTheClock = isPaced && name === 'fetch';
    const computingMs = ({ cpuMs }: Invocation): number => cpuMs / Math.min(1, memoryMb / MB_FOR_A_CORE);
    const waitingMs = (one: Invocation): number => {
      if (isOnTheClock) return Math.max(0, one.wallMs - computingMs(one) - one.callMs);
      // It waits only for its decoder's threads, whose time is in its CPU time.
      return name === 'match' ? 0 : one.quietMs;
    };
    const times = { computing: computingMs, 'calling AWS': (one: Invocation) => one.callMs, waiting: waitingMs };
    for (const [line, ms] of Object.entries(times)) bill.add(`Lambda ${name}, ${line}`, 'armGbSeconds', gbSeconds(ms));
    if (isOnTheClock) crowdedGbSeconds += gbSeconds((one) => Math.min(one.crowdedMs, waitingMs(one)));
  }

  const perMillion = (dollars: number): number => (dollars / pages) * 1e6;
  const print = (dollars: number, what: string): void => console.log(`  $${perMillion(dollars).toFixed(2)}  ${what}`);
  console.log('\nModelled, for a million pages (and the units for one page):');
  for (const [line, units] of [...bill.lines].sort(([, a], [, b]) => dollarsFor(b) - dollarsFor(a))) {
    const each = Object.entries(units).map(([unit, amount]) => `${(amount / pages).toPrecision(3)} ${unit}`);
    if (perMillion(dollarsFor(units)) >= SMALLEST_LINE) print(dollarsFor(units), `${line} (${each.join(', ')})`);
  }
  console.log('By service:');
  for (const service of ['dynamodb', 'lambda', 's3', 'sqs'] as const) print(dollarsFor(bill.total(), service), service);
  const forLogs = (sum(functions, ({ logBytes }) => logBytes) / 1024 ** 3) * DOLLARS_FOR_A_LOGGED_GB;
  const dollars = dollarsFor(bill.total()) + forLogs;
  print(forLogs, 'logs');
  print(dollars, 'in all');
  if (isPaced) print(dollarsFor({ armGbSeconds: crowdedGbSeconds }), 'of that, at most, from waiting for a core here');

  console.log('\nUnits counted at the emulator, and by the meter:');
  for (const unit of UNITS) if (counted[unit]) console.log(`  ${unit}: ${counted[unit]}, ${metered[unit] ?? 0}`);
  console.log('\nFor each page, by function:');
  const peakOf = ({ invocations }: Functions): number => Math.max(...invocations.map((one) => one.peakMb));
  for (const one of functions) {
    const each = (time: 'cpuMs' | 'wallMs'): string => (sum(one.invocations, (run) => run[time]) / pages).toFixed(1);
    console.log(
      `  ${one.name}: ${each('cpuMs')} ms of CPU and ${each('wallMs')} ms on the clock,`,
      `in ${one.invocations.length} invocations and at most ${Math.round(peakOf(one))} MB of ${one.memoryMb}`,
    );
  }
  return { dollars: perMillion(dollars), fitsMemory: functions.every((one) => peakOf(one) < one.memoryMb) };
}
