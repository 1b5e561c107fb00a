// Installs programs that Debian lacks from conda-forge, each set into a folder of its own under .tools/.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runQuietly } from '../../src/devtools/emulator/install.mjs';
import { findProgram } from './programs.mjs';
import { readIfPresent, ROOT } from './project.mjs';

export const FROM_CONDA =
  'install micromamba, mamba or conda, and "npm test" fetches it from conda-forge into .tools/.';

/** Installs share a package cache, so they take turns. */
let lastCreation = Promise.resolve();

/** `fromPypi` are installed into it by its own pip. */
export function condaEnvironment({ title, folder, packages, fromPypi = [] }) {
  const home = join(ROOT, '.tools', folder);
  // Written last, so that an install cut short is never used.
  const stamp = join(home, 'installed');
  const wanted = [...packages, ...fromPypi].join(' ');
  const present = () => readIfPresent(stamp) === wanted;
  const failure = `${title} could not be installed. Check the network and try again.`;

  /** Does nothing if it is there, or if there is nothing to install it with. */
  async function install() {
    const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name)).find(Boolean);
    if (present() || !conda) return;
    console.error(`Installing ${title} into .tools/${folder}`);
    rmSync(home, { recursive: true, force: true });
    const options = ['--yes', '--quiet', '--prefix', home, '--override-channels', '--channel', 'conda-forge'];
    const create = () => runQuietly(conda, ['create', ...options, ...packages], failure);
    await (lastCreation = lastCreation.then(create, create));
    const pip = ['-m', 'pip', 'install', '--quiet', '--no-compile', '--disable-pip-version-check'];
    if (fromPypi.length > 0) await runQuietly(join(home, 'bin/python'), [...pip, ...fromPypi], failure);
    writeFileSync(stamp, wanted);
  }
  return { home, present, install };
}
