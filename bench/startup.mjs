// How much longer `dragline --version` takes than bare Node. The aim is 150 ms at most. Run: node bench/startup.mjs
import { execFileSync } from 'node:child_process';
import { PROGRAM } from '../scripts/lib/project.mjs';

const RUNS = 31;

function timeOf(...args) {
  const start = performance.now();
  execFileSync(process.execPath, args);
  return performance.now() - start;
}

// In turns, so that a change in the machine's load falls on both.
const pairs = Array.from({ length: RUNS }, () => [timeOf('-e', ''), timeOf(PROGRAM, '--version')]);
const [bare, ours] = [0, 1].map((side) => pairs.map((pair) => pair[side]).sort((a, b) => a - b)[(RUNS - 1) / 2]);
console.log(
  `Node ${bare.toFixed(0)} ms, dragline --version ${ours.toFixed(0)} ms: ${(ours - bare).toFixed(0)} ms more`,
);
