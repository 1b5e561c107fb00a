// Runs the real CDK command line against an emulator.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shortPath } from '../../spider/loader/location.ts';
import { projectRoot } from '../../spider/loader/project-root.ts';
import { installedPackage, thisCopy } from '../../spider/loader/this-copy.ts';
import { DraglineError } from '../../util/errors.ts';
import { withScratch } from '../../util/files.ts';
import { shellWord } from '../../util/text/display.ts';
import { CDK_PACKAGES } from '../project/templates/aws.ts';
import { EMULATOR_REGION, isolatedEnvironment } from './environment.ts';
import { emulatorAnswers } from './server.ts';

/** Emulators give this account to the dummy credentials. */
export const BOOTSTRAP = ['bootstrap', `aws://000000000000/${EMULATOR_REGION}`];
export const DEPLOY = ['deploy', '--require-approval', 'never', '--method', 'direct'];

/** Deploys the project's CDK app. `context` is what follows each `-c`. */
export async function deployToEmulator(endpoint: string, context: Record<string, string>): Promise<void> {
  const root = projectRoot();
  if (!existsSync(join(root, 'cdk.json'))) {
    throw new DraglineError(
      `There is no stack to deploy, since ${shortPath(join(root, 'cdk.json'))} is missing. \`dragline init\` adds one.`,
    );
  }
  const missing = CDK_PACKAGES.filter((name) => !installedPackage(name, root));
  if (missing.length > 0) {
    const packages = missing.map((name) => shellWord(`${name}@${thisCopy().versionOf(name)}`)).join(' ');
    throw new DraglineError(
      `Deploying needs the CDK. In the project’s folder, run: npm install --save-dev ${packages}`,
    );
  }
  if (!(await emulatorAnswers(endpoint))) {
    throw new DraglineError(
      `No emulator answers at ${endpoint}. Start one with "dragline emulator", in another terminal.`,
    );
  }
  const flags = Object.entries(context).flatMap((pair) => ['--context', pair.join('=')]);
  await withScratch(async (scratch) => {
    // Away from cdk.json, so that the app is not built and bundled twice.
    await runCdk(endpoint, BOOTSTRAP, { cwd: scratch, quiet: true });
    // What is bundled for this machine stays out of cdk.out, which may be deployed to AWS.
    await runCdk(endpoint, [...DEPLOY, '--output', join(scratch, 'out'), ...flags]);
  });
}

/** With `quiet`, what the CDK prints is shown only if it fails. */
export async function runCdk(
  endpoint: string,
  args: string[],
  { cwd = projectRoot(), quiet = false } = {},
): Promise<void> {
  const cdk = join(installedPackage('aws-cdk', projectRoot())!, 'bin/cdk');
  const child = spawn(process.execPath, [cdk, ...args, '--no-notices'], {
    cwd,
    env: isolatedEnvironment(endpoint),
    stdio: quiet ? ['ignore', 'pipe', 'pipe'] : ['ignore', 2, 2],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
  const [status] = await once(child, 'close');
  if (status !== 0)
    throw new DraglineError(`cdk ${args[0]} failed${quiet ? `:\n${output}` : ', for the reason above.'}`);
}
