// The variables that lead a program to an emulator on this machine, and away from any real account.
import { join } from 'node:path';
import { projectRoot } from '../../spider/loader/project-root.ts';
import { EMULATOR_MARK } from '../../util/emulator-wording.ts';
import { UsageError } from '../../util/errors.ts';
import { EMULATOR_FOLDER } from './install.mjs';

export const EMULATOR_PORT = 4566;
export const EMULATOR_REGION = 'us-east-1';

const OF_AWS = /^(AWS|AMAZON|CDK)_/i;
const OF_PROXIES = /^(https?|all)_proxy$/i;

export const emulatorHome = (): string => join(projectRoot(), EMULATOR_FOLDER);

export function emulatorEndpoint(given?: string): string {
  return checkLoopback(given ?? (process.env.AWS_ENDPOINT_URL || `http://127.0.0.1:${EMULATOR_PORT}`));
}

export function checkLoopback(endpoint: string): string {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url && /^https?:$/.test(url.protocol) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))
    return endpoint;
  const source = endpoint === process.env.AWS_ENDPOINT_URL ? ', from AWS_ENDPOINT_URL,' : '';
  throw new UsageError(
    `${endpoint}${source} is not an emulator on this machine. Use an address such as http://127.0.0.1:${EMULATOR_PORT}.`,
  );
}

/** What a program needs in its environment to use the emulator at `endpoint`. */
export function emulatorVariables(endpoint: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: checkLoopback(endpoint),
    AWS_REGION: EMULATOR_REGION,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

/** This process's environment, changed so that a child can reach the emulator and no real account. */
export function isolatedEnvironment(endpoint: string): Record<string, string> {
  const home = emulatorHome();
  const kept = Object.entries(process.env).filter(([name]) => !OF_AWS.test(name) && !OF_PROXIES.test(name));
  return {
    ...(Object.fromEntries(kept) as Record<string, string>),
    ...emulatorVariables(endpoint),
    AWS_CONFIG_FILE: join(home, 'no-config'),
    AWS_SHARED_CREDENTIALS_FILE: join(home, 'no-credentials'),
    CDK_HOME: join(home, 'cdk'),
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
}

/** The same for this process. It keeps its proxies, since it may fetch pages itself. */
export function enterEmulator(): void {
  const isolated = isolatedEnvironment(emulatorEndpoint());
  for (const name of Object.keys(process.env)) if (OF_AWS.test(name)) delete process.env[name];
  Object.assign(process.env, isolated, { [EMULATOR_MARK]: 'true' });
}
