import { Duration } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { waitingKeyOf } from '../src/pictures/finds/waiting.ts';
import type { Storage } from './storage.ts';

/** The most memory that a new account may have, for the catalogue, and time to gather a large crawl's finds. */
export const MATCH_SIZE = { memorySize: 3008, timeout: Duration.minutes(15) };

/** Starts the match function every minute, and lets it delete the pictures that wait for it, but no others. */
export function scheduleMatching(
  scope: Construct,
  match: lambda.Function,
  { bucket }: Storage,
  enabled: boolean,
): void {
  match.addToRolePolicy(
    new PolicyStatement({ actions: ['s3:DeleteObject'], resources: [bucket.arnForObjects(waitingKeyOf('*', '*'))] }),
  );
  new Rule(scope, 'MatchEveryMinute', {
    schedule: Schedule.rate(Duration.minutes(1)),
    targets: [new LambdaFunction(match)],
    enabled,
  });
}
