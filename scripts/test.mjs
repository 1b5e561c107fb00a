// npm test -- [vitest arguments]: sets up what the suites need, runs them, and names those that were left out.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { commandOf, importBuilt, main, ROOT, runNode } from './lib/project.mjs';
import { installTestTools } from './lib/test-tools.mjs';

/** The tests start thousands of processes, which inherit this. */
function economize(env) {
  // Node parses these as it starts, which can take longer than a short command. Only npm leaves loopback and needs them.
  if (env.NODE_EXTRA_CA_CERTS) env.DRAGLINE_TEST_REGISTRY_CA = env.NODE_EXTRA_CA_CERTS;
  delete env.NODE_EXTRA_CA_CERTS;
  // esbuild and the compiler are written in Go, and would spend much of their short lives collecting garbage.
  env.GOGC ??= '400';
  if (process.version.startsWith('v20.')) {
    const preload = JSON.stringify(join(ROOT, 'test/support/unoptimized-parser.cjs'));
    env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} --require ${preload}`;
  }
}

await main(async () => {
  build();
  const { leftOut, hasEmulator } = await installTestTools();
  const listed = () => leftOut.map((line) => `  - ${line.replaceAll('\n', '\n    ')}`).join('\n');
  if (process.env.DRAGLINE_TEST_ALL === '1' && leftOut.length > 0) {
    throw new Error(`DRAGLINE_TEST_ALL=1 asks for every suite, but these cannot run:\n${listed()}`);
  }
  if (!existsSync(join(ROOT, '../shared'))) {
    leftOut.push('Public conformance files: they are not part of the project, and are read from ../shared.');
  }

  economize(process.env);
  // The emulator is installed in the project that one is in.
  process.chdir(ROOT);
  const { startEmulator } = await importBuilt('src/devtools/emulator/server.js');
  const emulator = hasEmulator ? await startEmulator({}) : undefined;
  try {
    const env = { ...process.env, DRAGLINE_TEST_EMULATOR: emulator?.endpoint, AWS_EC2_METADATA_DISABLED: 'true' };
    const status = await runNode([commandOf('vitest', 'vitest'), 'run', ...process.argv.slice(2)], { cwd: ROOT, env });
    if (leftOut.length > 0) console.error(`Suites left out:\n${listed()}`);
    return status;
  } finally {
    await emulator?.stop();
  }
});
