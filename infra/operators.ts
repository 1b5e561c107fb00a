import { CfnOutput, Stack, Validations } from 'aws-cdk-lib';
import { ManagedPolicy, type PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { allow, arnsOf, backendUse, WHY_WILDCARDS } from './access.ts';
import type { DraglineProps } from './props.ts';
import type { Storage } from './storage.ts';

/** Allows every command and the console on this stack. It does not allow deploying. */
export function operatorStatements(storage: Storage, props: DraglineProps): PolicyStatement[] {
  return [
    allow(['cloudformation:DescribeStacks'], [Stack.of(storage).stackId]),
    ...backendUse('operator', storage, props),
    // For `dragline work`.
    allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:ChangeMessageVisibility'], arnsOf(storage.queues.live)),
    // For `dragline doctor`.
    allow(['sqs:GetQueueAttributes'], arnsOf(storage.queues.dead)),
    allow(['lambda:GetAccountSettings'], ['*']),
  ];
}

export function addOperatorPolicy(scope: Construct, statements: PolicyStatement[]): ManagedPolicy {
  const policy = new ManagedPolicy(scope, 'OperatorPolicy', { description: 'Runs Dragline commands', statements });
  Validations.of(policy).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason: `${WHY_WILDCARDS} lambda:GetAccountSettings, which reads the quotas, takes no resource.`,
  });
  new CfnOutput(scope, 'OperatorPolicyOutput', { key: 'DraglineOperatorPolicy', value: policy.managedPolicyArn });
  return policy;
}
