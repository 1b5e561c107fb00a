// Stands in for Lambda's runtime: runs a bundle's handler for each message, and reports where the time went.
import { subscribe } from 'node:diagnostics_channel';
import { existsSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [file, name] = process.argv.slice(2);
/** Generous for calls within a region. */
const LATENCY_MS = { dynamodb: 6, sqs: 20, s3: 50 };
/** 80 MB a second. */
const transferMs = (length = 0) => Number(length) / 80_000;

let [open, idleBefore, quietMs, callMs] = [0, 0, 0, 0];
const idleMs = () => performance.eventLoopUtilization().idle;
const SCHEDULING = '/proc/self/schedstat';
const crowdedMs = () => (existsSync(SCHEDULING) ? readFileSync(SCHEDULING, 'utf8').split(' ')[1] / 1e6 : 0);
const TIMEOUT_MS = Number(process.env.DRAGLINE_FUNCTION_TIMEOUT_MS);

// Only the SDK uses node:http, so idle time with a call open is the emulator's, and the rest is the function's own.
subscribe('http.client.request.start', ({ request }) => {
  if (open++ === 0) quietMs += idleMs() - idleBefore;
  callMs += LATENCY_MS[/(\w+)\/aws4_request/.exec(request.getHeader('authorization'))[1]];
  callMs += transferMs(request.getHeader('content-length'));
  request.once('response', ({ headers }) => (callMs += transferMs(headers['content-length'])));
  request.once('close', () => --open === 0 && (idleBefore = idleMs()));
});

const { [name]: handler } = await import(pathToFileURL(file).href);
const realNow = Date.now;
let cpuBefore = 0;

async function invoke({ event, laterMs = 0 }) {
  if (laterMs > 0) Date.now = () => realNow() + laterMs;
  [idleBefore, quietMs, callMs] = [idleMs(), 0, 0];
  const [started, crowdedBefore] = [performance.now(), crowdedMs()];
  await handler(event, { getRemainingTimeInMillis: () => TIMEOUT_MS - (performance.now() - started) });
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const cpuMs = (userCPUTime + systemCPUTime) / 1000 - cpuBefore;
  cpuBefore += cpuMs;
  if (open === 0) quietMs += idleMs() - idleBefore;
  const times = { wallMs: performance.now() - started, crowdedMs: crowdedMs() - crowdedBefore, cpuMs, quietMs, callMs };
  process.send({ ...times, peakMb: maxRSS / 1024 });
}

process.on('message', (message) => void invoke(message));
process.send('ready');
