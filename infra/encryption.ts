import { ArnFormat, type Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';

/** Allows the use of the holders' keys, if they have any, and only through these services. */
export function keyUse(
  stack: Stack,
  holders: { encryptionKey?: IKey }[],
  actions: string[],
  services: string[],
): PolicyStatement[] {
  const resources = [...new Set(holders.flatMap(({ encryptionKey }) => encryptionKey?.keyArn ?? []))];
  if (resources.length === 0) return [];
  const through = services.map((service) => `${service}.${stack.region}.amazonaws.com`);
  return [new PolicyStatement({ actions, resources, conditions: { StringEquals: { 'kms:ViaService': through } } })];
}

/** CloudWatch Logs uses a key in its own name. The policy of an imported key cannot be changed, and is left. */
export function letLogsUse(stack: Stack, key: IKey): void {
  // To name the groups would make the key and the groups wait for each other.
  const groups = {
    service: 'logs',
    resource: 'log-group',
    resourceName: '*',
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  };
  key.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal(`logs.${stack.region}.amazonaws.com`)],
      actions: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
      resources: ['*'],
      conditions: { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': stack.formatArn(groups) } },
    }),
  );
}
