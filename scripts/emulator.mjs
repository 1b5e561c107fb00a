// npm run emulator [-- --port N]
import { parseArgs } from 'node:util';
import { DEFAULT_PORT, startEmulator } from './lib/emulator.mjs';

try {
  const { values } = parseArgs({ options: { port: { type: 'string', default: String(DEFAULT_PORT) } } });
  const port = Number(values.port);
  if (!/^\d+$/.test(values.port) || port > 65_535) throw new Error('--port takes a number up to 65535.');

  let emulator;
  let interrupted = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interrupted = true;
      if (emulator) void emulator.stop();
      else process.exit(1);
    });
  }
  emulator = await startEmulator({ port });
  console.log(`MiniStack is running at ${emulator.endpoint}. Ctrl-C stops it and discards all that it holds.`);
  console.log('Next, in another terminal:\n');
  console.log(`  npm run deploy:emulator${port === DEFAULT_PORT ? '' : ` -- --endpoint ${emulator.endpoint}`}\n`);
  await emulator.ended;
  if (!interrupted) throw new Error(`The emulator stopped by itself. Its log is ${emulator.logFile}.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
