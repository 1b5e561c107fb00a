import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { addDraglineStack, Dragline, type DraglineProps } from '../../infra/index.ts';

/** The test file removes it. */
export const scratch = mkdtempSync(join(tmpdir(), 'dragline-synth-'));

export const spider = (name: string) =>
  `import { defineSpider } from 'dragline';\nexport default defineSpider({ name: '${name}', *parse() {} });`;

export type Synthesized = ReturnType<typeof synth>;

function foldersWith(files: Record<string, string>) {
  const root = mkdtempSync(join(scratch, 'app-'));
  const [spidersFolder, outdir] = [join(root, 'spiders'), join(root, 'out')];
  mkdirSync(spidersFolder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(spidersFolder, name), text);
  return { spidersFolder, outdir };
}

/** The construct in a stack of the user's own. */
export function synth(files: Record<string, string>, props = {}, amend: (crawler: Dragline) => void = () => {}) {
  const { spidersFolder, outdir } = foldersWith(files);
  const stack = new Stack(new App({ outdir }), 'Crawler');
  amend(new Dragline(stack, 'Dragline', { spidersFolder, ...props }));
  return { stack, template: Template.fromStack(stack), outdir };
}

/** The stack that a project's app makes, with these flags after `-c`. */
export function synthApp(
  files: Record<string, string>,
  flags: object,
  options: (stack: Stack) => Partial<DraglineProps>,
) {
  const { spidersFolder: spiders, outdir } = foldersWith(files);
  const stack = Stack.of(addDraglineStack(new App({ outdir, context: { spiders, ...flags } }), options));
  return { stack, template: Template.fromStack(stack), outdir };
}
