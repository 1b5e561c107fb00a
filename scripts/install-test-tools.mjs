// Installs ahead of time what `npm test` would, and Node 24 into .tools/node24. It needs no npm package.
import { condaEnvironment } from './lib/conda.mjs';
import { main } from './lib/project.mjs';
import { installTestTools } from './lib/test-tools.mjs';

const NODE_24 = condaEnvironment({ title: 'Node 24', folder: 'node24', packages: ['nodejs=24'] });

await main(async () => {
  const [{ leftOut }] = await Promise.all([installTestTools(), NODE_24.install()]);
  if (leftOut.length > 0) throw new Error(`These suites cannot run:\n${leftOut.join('\n')}`);
  return 0;
});
