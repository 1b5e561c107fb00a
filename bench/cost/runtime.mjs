// Stands in for Lambda's runtime: runs a bundle's handler for each message, and reports where the time went.
import { subscribe } from 'node:diagnostics_channel';
import { pathToFileURL } from 'node:url';

const [file, name] = process.argv.slice(2);
/** Generous for calls within a region. */
const LATENCY_MS = { dynamodb: 6, sqs: 20, s3: 50 };

let [open, idleBefore, quietMs, callMs] = [0, 0, 0, 0];
const idleMs = () => performance.eventLoopUtilization().idle;

// Only the SDK uses node:http, so idle time with a call open is the emulator's, and the rest is the function's own.
subscribe('http.client.request.start', ({ request }) => {
  if (open++ === 0) quietMs += idleMs() - idleBefore;
  callMs += LATENCY_MS[/(\w+)\/aws4_request/.exec(request.getHeader('authorization'))[1]];
  request.once('close', () => --open === 0 && (idleBefore = idleMs()));
});

const { [name]: handler } = await import(pathToFileURL(file).href);
const realNow = Date.now;
let cpuBefore = 0;

async function invoke({ event, laterMs = 0 }) {
  if (laterMs > 0) Date.now = () => realNow() + laterMs;
  [idleBefore, quietMs, callMs] = [idleMs(), 0, 0];
  const started = performance.now();
  await handler(event, { getRemainingTimeInMillis: () => 120_000 - (performance.now() - started) });
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const cpuMs = (userCPUTime + systemCPUTime) / 1000 - cpuBefore;
  cpuBefore += cpuMs;
  if (open === 0) quietMs += idleMs() - idleBefore;
  process.send({ wallMs: performance.now() - started, cpuMs, quietMs, callMs, peakMb: maxRSS / 1024 });
}

process.on('message', (message) => void invoke(message));
process.send('ready');
