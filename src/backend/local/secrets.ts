import type { Secrets } from '../ports.ts';

export const environmentSecrets: Secrets = {
  get: async (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined),
  locate: (name) => `the environment variable ${name}`,
};
