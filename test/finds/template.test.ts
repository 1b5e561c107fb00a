import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { expect, it } from 'vitest';
import { Dragline } from '../../infra/dragline.ts';
import { project } from '../support/program.ts';

it('runs the match function every minute, and lets each function delete only what it must', () => {
  const { folder } = project({ 'spiders/README': '' });
  const stack = new Stack(new App({ outdir: join(folder, 'out') }), 'Crawler');
  new Dragline(stack, 'Dragline', { spidersFolder: join(folder, 'spiders'), pictures: 'local' });
  const template = Template.fromStack(stack);

  template.hasResourceProperties('AWS::Lambda::Function', { Handler: 'index.match', MemorySize: 3008, Timeout: 900 });
  template.hasResourceProperties('AWS::Events::Rule', {
    ScheduleExpression: 'rate(1 minute)',
    State: 'ENABLED',
    Targets: [{ Arn: { 'Fn::GetAtt': [Match.stringLikeRegexp('^DraglineMatch'), 'Arn'] } }],
  });
  const deletes = Object.entries(template.findResources('AWS::IAM::Policy')).flatMap(([name, { Properties }]) =>
    (Properties.PolicyDocument.Statement as any[])
      .filter(({ Action }) => Action.includes('s3:DeleteObject'))
      .map(({ Resource }) => [name, Resource['Fn::Join'][1].at(-1)]),
  );
  expect(deletes).toEqual([
    [expect.stringMatching(/^DraglineFetchRole/), '/cache/*'],
    [expect.stringMatching(/^DraglineKeeperRole/), '/crawls/*'],
    [expect.stringMatching(/^DraglineMatchRole/), '/crawls/*/unmatched/*'],
  ]);
});
