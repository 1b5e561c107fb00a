import type { Secrets } from '../ports.ts';
import { caller, type Patience } from './call.ts';
import { clientConfig } from './config.ts';
import { nameOf } from './faults.ts';
import { canHaveParameters, secretLinkPath, secretPath, type SecretLink } from './resources.ts';

const CACHE_MS = 60_000;
/** The last two are the answers for a name that the store cannot hold, and for a secret that awaits deletion. */
const ABSENT = /^(ParameterNotFound|ResourceNotFoundException|ValidationException|InvalidRequestException)$/;

export function awsSecrets(stack: string, patience: Patience): Secrets {
  const cache = new Map<string, { value: Promise<string | undefined>; until: number }>();

  async function lookUp(name: string): Promise<string | undefined> {
    const path = secretPath(stack, name);
    try {
      if (!canHaveParameters(stack)) return await fromSecretsManager(path, patience);
      return (
        (await fromParameterStore(`/${path}`, patience)) ??
        (await fromSecretsManager(path, patience)) ??
        (await throughLink(`/${secretLinkPath(stack, name)}`, patience))
      );
    } catch (error) {
      cache.delete(name);
      throw error;
    }
  }

  return {
    get(name) {
      const cached = cache.get(name);
      if (cached && Date.now() < cached.until) return cached.value;
      const value = lookUp(name);
      cache.set(name, { value, until: Date.now() + CACHE_MS });
      return value;
    },

    locate(name) {
      const path = secretPath(stack, name);
      const secret = `the Secrets Manager secret ${path}`;
      return canHaveParameters(stack) ? `the SSM parameter /${path} or ${secret}` : secret;
    },
  };
}

/** The construct's `secrets` option leaves a link for each secret that is kept elsewhere. */
async function throughLink(parameter: string, patience: Patience): Promise<string | undefined> {
  const text = await fromParameterStore(parameter, patience);
  if (text === undefined) return undefined;
  const link = JSON.parse(text) as SecretLink;
  if ('parameter' in link) return fromParameterStore(link.parameter, patience);
  const value = await fromSecretsManager(link.secret, patience);
  return value === undefined || link.field === undefined ? value : fieldOf(value, link.field);
}

function fieldOf(json: string, field: string): string | undefined {
  try {
    const value = (JSON.parse(json) as Record<string, unknown>)[field];
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  } catch {
    // The parser's message would quote the secret.
    return undefined;
  }
}

async function fromParameterStore(Name: string, patience: Patience): Promise<string | undefined> {
  const { SSMClient, GetParameterCommand } = await import('./secret-stores.ts');
  const client = new SSMClient(clientConfig());
  const call = caller('SSM', patience);
  const reply = await call((attempt) =>
    client.send(new GetParameterCommand({ Name, WithDecryption: true }), attempt).catch(ignoreAbsence),
  ).finally(() => client.destroy());
  return reply?.Parameter?.Value;
}

async function fromSecretsManager(SecretId: string, patience: Patience): Promise<string | undefined> {
  const { SecretsManagerClient, GetSecretValueCommand } = await import('./secret-stores.ts');
  const client = new SecretsManagerClient(clientConfig());
  const call = caller('Secrets Manager', patience);
  const reply = await call((attempt) =>
    client.send(new GetSecretValueCommand({ SecretId }), attempt).catch(ignoreAbsence),
  ).finally(() => client.destroy());
  return reply?.SecretString ?? (reply?.SecretBinary && Buffer.from(reply.SecretBinary).toString());
}

function ignoreAbsence(error: unknown): undefined {
  if (!ABSENT.test(nameOf(error))) throw error;
}
