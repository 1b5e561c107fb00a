import { CloudFormationClient, DescribeStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { DeleteMessageCommand, ReceiveMessageCommand, SQSClient, type Message } from '@aws-sdk/client-sqs';
import { checkLoopback } from '../../src/devtools/emulator/environment.ts';

/**
 * The emulator's event source invokes one batch at a time. This runs beside it and invokes in parallel, as AWS does.
 * It resolves to a function that stops it.
 */
export async function pollInParallel(emulator: string, StackName: string): Promise<() => Promise<void>> {
  const endpoint: string = checkLoopback(emulator);
  const config = { endpoint, region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } };
  const { StackResources = [] } = await new CloudFormationClient(config).send(
    new DescribeStackResourcesCommand({ StackName }),
  );
  const find = (type: string, name: string): string =>
    StackResources.find(
      (one) => one.ResourceType === type && `${one.LogicalResourceId} ${one.PhysicalResourceId}`.includes(name),
    )!.PhysicalResourceId!;
  const [fetcher, QueueUrl] = [find('AWS::Lambda::Function', 'Fetch'), find('AWS::SQS::Queue', '-requests.fifo')];
  const sqs = new SQSClient({ ...config, useQueueUrlAsEndpoint: false });

  async function invoke(messages: Message[]): Promise<void> {
    const Records = messages.map(({ MessageId, Body }) => ({ messageId: MessageId, body: Body }));
    const url = new URL(`/2015-03-31/functions/${fetcher}/invocations`, endpoint);
    const response = await fetch(url, { method: 'POST', body: JSON.stringify({ Records }) });
    const text = await response.text();
    if (!response.ok || response.headers.has('x-amz-function-error')) throw new Error(text);
    for (const { ReceiptHandle } of messages) await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
  }

  const state = { isStopped: false };
  const invocations: Promise<void>[] = [];
  const polling = (async () => {
    while (!state.isStopped) {
      const receive = new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 1 });
      const { Messages = [] } = await sqs.send(receive);
      if (Messages.length > 0) invocations.push(invoke(Messages));
    }
  })();
  return async () => {
    state.isStopped = true;
    await polling;
    await Promise.all(invocations);
  };
}
