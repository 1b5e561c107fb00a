import { parentPort } from 'node:worker_threads';
import { messageOf } from '../errors.ts';
// Every spider imports this, and here it loads while nobody is waiting.
import '../index.ts';
import { importSpider } from '../loader/import.ts';
import { described } from '../runner/guarded.ts';
import { layerSettings } from '../spider/settings/layers.ts';
import type { Call, Reply } from './spider-thread.ts';
import { openTrial, type Trial } from './trial.ts';

let trial: Trial;

async function answer(call: Call): Promise<unknown> {
  if ('load' in call) {
    const { compiled, layers, ...options } = call.load;
    const spider = await importSpider(compiled);
    trial = await openTrial({ ...options, spider, settings: layerSettings({ ...layers, spider: spider.settings }) });
    return trial.settings;
  }
  if ('run' in call) {
    const { response } = call.run;
    // A Buffer arrives as a plain array of bytes.
    return trial.run({ ...call.run, response: response && { ...response, body: Buffer.from(response.body) } });
  }
  await trial.close();
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  return undefined;
}

const reply = (message: Reply): void => parentPort!.postMessage(message);

process.on('unhandledRejection', (error) => process.stderr.write(`Nobody caught ${described(error)}\n`));
parentPort!.on('message', (call: Call) => {
  answer(call)
    .then((value) => reply({ value }))
    .catch((error: unknown) => reply({ error: messageOf(error) }));
});
