import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.mjs';

/** Writes the licences of the packages that esbuild's `metafile` says are in a bundle, as those licences ask. */
export function writeNotices(file, metafile) {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const read = (name) => readFileSync(join(ROOT, folder, name), 'utf8').trim();
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(join(ROOT, folder)).filter((entry) => /^(licen[cs]e|copying|notice)/i.test(entry));
    return [`== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
  writeFileSync(file, `The bundle beside this file holds code from these packages.\n\n${notices.join('\n\n')}\n`);
}
