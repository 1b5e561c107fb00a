// Runs the real CDK command line against an emulator.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isolatedEnvironment } from './emulator.mjs';
import { commandOf, ROOT } from './project.mjs';

/** Emulators give this account to the dummy credentials. */
export const BOOTSTRAP = ['bootstrap', 'aws://000000000000/us-east-1'];
export const DEPLOY = ['deploy', '--require-approval', 'never', '--method', 'direct'];

/** With `quiet`, what the CDK prints is shown only if it fails. */
export async function runCdk(endpoint, args, { cwd = ROOT, quiet = false } = {}) {
  const child = spawn(process.execPath, [commandOf('aws-cdk', 'cdk'), ...args, '--no-notices'], {
    cwd,
    env: isolatedEnvironment(endpoint),
    stdio: quiet ? ['ignore', 'pipe', 'pipe'] : ['ignore', 2, 2],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Error(`cdk ${args[0]} failed${quiet ? `:\n${output}` : ', for the reason above.'}`);
}
