import { GetAccountSettingsCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { caller, FIRST_CONTACT } from './call.ts';
import { clientConfig } from './config.ts';
import { explain } from './faults.ts';

// What `dragline doctor` asks of an account, beside the stack itself.

/** Finds the region and credentials as every client does. Whether AWS accepts them shows at the first call. */
export async function findCredentials(): Promise<{ region: string }> {
  const client = new LambdaClient(clientConfig());
  try {
    const region = await client.config.region();
    await caller('Lambda', FIRST_CONTACT)(() => client.config.credentials());
    return { region };
  } catch (error) {
    throw explain('Lambda', error);
  } finally {
    client.destroy();
  }
}

/** How many functions may run at once in the region, beside those that have concurrency reserved. */
export async function readLambdaConcurrency(): Promise<number | undefined> {
  const client = new LambdaClient(clientConfig());
  const call = caller('Lambda', FIRST_CONTACT);
  const { AccountLimit } = await call((attempt) => client.send(new GetAccountSettingsCommand(), attempt)).finally(() =>
    client.destroy(),
  );
  return AccountLimit?.UnreservedConcurrentExecutions ?? AccountLimit?.ConcurrentExecutions;
}

export async function countMessages(QueueUrl: string): Promise<number> {
  const client = new SQSClient({ ...clientConfig(), useQueueUrlAsEndpoint: false });
  const call = caller('SQS', FIRST_CONTACT);
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['ApproximateNumberOfMessages'] });
  const { Attributes } = await call((attempt) => client.send(command, attempt)).finally(() => client.destroy());
  return Number(Attributes?.ApproximateNumberOfMessages ?? 0);
}
