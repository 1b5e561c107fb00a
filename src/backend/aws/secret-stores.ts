// Loaded only when a secret is used. Naming the imports here lets a bundler drop the rest of these large clients.
export { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
export { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
