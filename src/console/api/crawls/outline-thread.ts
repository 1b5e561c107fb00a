import { parentPort, workerData } from 'node:worker_threads';
import type { CompiledSpider } from '../../../loader/import.ts';
import { inspectHere } from './outline.ts';

// As in a crawl, a promise that the spider forgot to await does not make it broken.
process.on('unhandledRejection', () => {});
parentPort!.postMessage(await inspectHere(workerData as CompiledSpider));
