import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name, more = []) {
  const folders = [...more, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}
