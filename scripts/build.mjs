// npm run build: installs and compiles whatever is out of date.
import { build } from './lib/build.mjs';
import { main } from './lib/project.mjs';

await main(build);
