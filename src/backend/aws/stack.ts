import { CloudFormationClient, DescribeStacksCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { BackendError, messageOf, option, phrase, type Phrase } from '../../util/errors.ts';
import { checkFormat } from '../format.ts';
import type { Backend } from '../ports.ts';
import { caller, FIRST_CONTACT } from './call.ts';
import { clientConfig, customEndpoint } from './config.ts';
import { accountsOf, openAwsBackend } from './index.ts';
import {
  checkStackName,
  collectConsole,
  collectResources,
  CONCURRENCY_OUTPUT,
  DEAD_LETTERS_OUTPUT,
  DEFAULT_STACK,
  EVENT_SOURCES_OUTPUT,
  FORMAT_OUTPUT,
  IMAGES_OUTPUT,
  SPIDERS_OUTPUT,
  VERSION_OUTPUT,
  type AwsResources,
  type DeployedConsole,
} from './resources.ts';

export interface OpenedStack {
  backend: Backend;
  /** The code hash of each deployed spider, by name. Built-in spiders are not listed. */
  spiders: Map<string, string>;
  /** False if the functions take no work, so that a crawl moves only while `dragline work` runs. */
  eventSources: boolean;
  /** Whether the functions can decode images. */
  pictures: boolean;
  resources: AwsResources;
  console: DeployedConsole | undefined;
  /** CloudFormation's, such as UPDATE_COMPLETE. */
  status: string;
  /** Of the Dragline that deployed it. */
  version: string;
  /** The most functions that it runs at once. */
  concurrency: number;
  deadLetterQueueUrls: string[];
}

export async function openStack(name: string = DEFAULT_STACK): Promise<OpenedStack> {
  const stack = await describeStack(checkStackName(name));
  const outputs = new Map(stack.Outputs?.map(({ OutputKey = '', OutputValue = '' }) => [OutputKey, OutputValue]));
  const output = (key: string): string => {
    const value = outputs.get(key);
    if (value) return value;
    throw new BackendError(explainMissingOutputs(name, stack.StackStatus ?? ''));
  };

  checkFormat(Number(output(FORMAT_OUTPUT)), `The stack ${name}`);
  const resources = collectResources(
    (names) => output(names.output),
    (names) => outputs.get(names.output),
  );
  const spiderLists = [...outputs].filter(([key]) => key.startsWith(SPIDERS_OUTPUT));
  const site = collectConsole((names) => outputs.get(names.output));
  return {
    backend: { ...openAwsBackend(resources), ...accountsOf(site) },
    spiders: new Map(spiderLists.flatMap(([, list]) => [...new URLSearchParams(list)])),
    eventSources: output(EVENT_SOURCES_OUTPUT) === 'on',
    pictures: outputs.get(IMAGES_OUTPUT) === 'on',
    resources,
    console: site,
    status: stack.StackStatus ?? '',
    version: outputs.get(VERSION_OUTPUT) ?? 'unknown',
    concurrency: Number(outputs.get(CONCURRENCY_OUTPUT) ?? 0),
    deadLetterQueueUrls: outputs.get(DEAD_LETTERS_OUTPUT)?.split(' ') ?? [],
  };
}

async function describeStack(StackName: string): Promise<Stack> {
  const client = new CloudFormationClient(clientConfig());
  const call = caller('CloudFormation', FIRST_CONTACT);
  const reply = await call((attempt) =>
    client.send(new DescribeStacksCommand({ StackName }), attempt).catch((error: unknown) => {
      if (!messageOf(error).includes('does not exist')) throw error;
    }),
  ).finally(() => client.destroy());

  const stack = reply?.Stacks?.[0];
  if (stack && stack.StackStatus !== 'DELETE_COMPLETE') return stack;
  const endpoint = customEndpoint('CloudFormation');
  const region = `${await client.config.region()}${endpoint ? ` at ${endpoint}` : ''}`;
  throw new BackendError(`The stack ${StackName} is not deployed in ${region}.`, {
    code: 'no-stack',
    hint: phrase`Deploy it with "${endpoint ? 'dragline emulator deploy' : 'npx cdk deploy'}", or name another with ${option('stack')}.`,
  });
}

function explainMissingOutputs(name: string, status: string): Phrase {
  if (status.endsWith('_IN_PROGRESS')) return `The stack ${name} is not ready (${status}). Try again when it is.`;
  if (/FAILED|^ROLLBACK/.test(status)) {
    return `The stack ${name} failed to deploy (${status}). Look at its events in CloudFormation, and deploy it again.`;
  }
  return phrase`The stack ${name} holds no Dragline construct. Name the right stack with ${option('stack')}.`;
}
