import type { Trial } from './trial.ts';

export interface Report {
  title: string;
  /** The first holds the headings. */
  rows: string[][];
  notes: string[];
  /** False if a crawler did not finish, or Dragline got something wrong. */
  sound: boolean;
}

export interface Figures {
  perSecond: number;
  perCpuSecond: number;
  peakMb: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export const figuresOf = (trials: Trial[]): Figures => ({
  perSecond: median(trials.map(({ pages, seconds }) => pages / seconds)),
  perCpuSecond: median(trials.map(({ pages, cpuSeconds }) => pages / cpuSeconds)),
  peakMb: median(trials.map(({ peakMb }) => peakMb)),
});

export const whole = (value: number): string => Math.round(value).toLocaleString('en');
export const ofRuns = (runs: number): string => (runs === 1 ? 'One run.' : `Medians of ${runs} interleaved runs.`);

/** The faults of all the runs together, or '' if there were none. */
export function faultsOf(trials: Trial[]): string {
  const counts = Object.keys(trials[0]!.faults).map((kind) => ({
    kind,
    count: trials.reduce((sum, { faults }) => sum + faults[kind]!, 0),
  }));
  return counts.flatMap(({ kind, count }) => (count > 0 ? `${whole(count)} ${kind}` : [])).join(', ');
}

export function logTrial(name: string, trial: Trial): void {
  const { seconds, cpuSeconds, peakMb } = trial;
  const used = `${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} CPU s, ${whole(peakMb)} MB`;
  console.error(`  ${name}: ${used} ${faultsOf([trial])}`.trimEnd());
}

export function asText({ title, rows, notes }: Report): string {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column]!);
  return [title, '', ...rows.map((row) => row.map(pad).join('  ').trimEnd()), '', ...notes, ''].join('\n');
}

export function asMarkdown({ title, rows: [headings, ...rows], notes }: Report): string {
  const table = [headings!, headings!.map((_, column) => (column === 0 ? '---' : '--:')), ...rows];
  return [`### ${title}`, '', ...table.map((row) => `| ${row.join(' | ')} |`), '', notes.join(' '), ''].join('\n');
}
