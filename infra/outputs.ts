import { CfnOutput } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { inBatches } from '../src/backend/aws/batches.ts';
import * as names from '../src/backend/aws/resources.ts';
import { FORMAT } from '../src/backend/format.ts';
import type { DeployedSpider } from './bundle.ts';

/** A stack may have only 200 outputs, so spiders share them. Seven of the longest names keep a value under 1 kB. */
const SPIDERS_IN_AN_OUTPUT = 7;

/** All that `openStack` needs. The keys are fixed, wherever in the stack the construct stands. */
export function publishOutputs(
  scope: Construct,
  facts: { resources: names.AwsResources; spiders: DeployedSpider[]; eventSources: boolean; pictures: boolean },
): void {
  const publish = (key: string, value: string): CfnOutput => new CfnOutput(scope, key, { key, value });

  publish(names.FORMAT_OUTPUT, String(FORMAT));
  publish(names.EVENT_SOURCES_OUTPUT, facts.eventSources ? 'on' : 'off');
  publish(names.PICTURES_OUTPUT, facts.pictures ? 'on' : 'off');
  for (const [resource, { output }] of Object.entries(names.RESOURCE_NAMES)) {
    const value = facts.resources[resource as keyof names.AwsResources];
    if (value) publish(output, value);
  }
  for (const [index, spiders] of inBatches(facts.spiders, SPIDERS_IN_AN_OUTPUT).entries()) {
    publish(
      `${names.SPIDERS_OUTPUT}${index + 1}`,
      spiders.map(({ name, codeHash }) => `${name}=${codeHash}`).join('&'),
    );
  }
}
