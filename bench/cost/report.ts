import { dollarsFor, UNITS, type Units } from '../../src/backend/prices.ts';
import type { Bill } from './bill.ts';
import type { Invocation } from './functions.ts';

/** Lambda gives a whole core at this size, and a share of one below it. */
const MB_FOR_A_CORE = 1769;
const SMALLEST_LINE = 0.005;

interface Run {
  pages: number;
  memoryMb: number;
  /** A delay sets the pace, so the time on the clock is what AWS would bill too. */
  isPaced: boolean;
  metered: Units;
}

/** Prints the bill for a million pages, and gives its total. */
export function report(
  bill: Bill,
  fetches: Invocation[],
  rounds: Invocation[],
  { pages, memoryMb, isPaced, metered }: Run,
): { dollars: number; peakMb: number } {
  const all = [...fetches, ...rounds];
  const sum = (of: (one: Invocation) => number): number => all.reduce((total, one) => total + of(one), 0);
  const computingMs = ({ cpuMs }: Invocation): number => cpuMs / Math.min(1, memoryMb / MB_FOR_A_CORE);
  const waitingMs = (one: Invocation): number =>
    isPaced ? Math.max(0, one.wallMs - computingMs(one) - one.callMs) : one.quietMs;
  const times = { computing: computingMs, 'calling AWS': (one: Invocation) => one.callMs, waiting: waitingMs };
  bill.add('Lambda invocations', 'invocations', all.length);
  const counted = bill.total();
  for (const [line, ms] of Object.entries(times)) {
    bill.add(`Lambda ${line}`, 'armGbSeconds', (sum(ms) / 1000) * (memoryMb / 1024));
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
  print(dollarsFor(bill.total()), 'in all');

  console.log('\nUnits counted at the emulator, and by the meter:');
  for (const unit of UNITS) if (counted[unit]) console.log(`  ${unit}: ${counted[unit]}, ${metered[unit] ?? 0}`);
  const peakMb = Math.max(...all.map((one) => one.peakMb));
  const each = (ms: number): string => `${(ms / pages).toFixed(1)} ms`;
  console.log(
    `\nFor each page, ${each(sum((one) => one.cpuMs))} of CPU and ${each(sum((one) => one.wallMs))} on the clock.`,
    `At most ${Math.round(peakMb)} MB of ${memoryMb} in one function.`,
  );
  return { dollars: perMillion(dollarsFor(bill.total())), peakMb };
}
