import { join } from 'node:path';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { describe, expect, it, onTestFinished } from 'vitest';
import { useDatabase } from '../sinks/support.ts';
import { hasDatabase, PASSWORD } from '../support/databases.ts';
import { deployStack, emulator, emulatorConfig } from '../support/emulator.ts';
import { project } from '../support/program.ts';
import { range, serveShop, shopSpider } from './shop.ts';

const SPIDER = shopSpider(`
  uniqueBy: 'n',
  checks: { minItems: 5 },
  pipelines: [{ process: ({ n }, { drop }) => (n === 7 ? drop('seven') : undefined), close: ({ log }) => log.info('shut') }],`);

describe.skipIf(!emulator || !hasDatabase('postgres'))('the deployed functions', () => {
  const postgres = useDatabase('postgres');

  it('sift, judge and deliver a crawl with no command running', { timeout: 600_000 }, async () => {
    const shop = await serveShop(7, (n) => [{ n }, { n: n + 1 }]);
    const { folder } = project({ 'spiders/shop.ts': SPIDER });
    const stack = await deployStack({ spidersFolder: join(folder, 'spiders') });
    onTestFinished(() => stack.destroy());
    const parameter = { Name: `/${stack.name}/secrets/db`, Value: PASSWORD, Type: 'SecureString' as const };
    await new SSMClient(emulatorConfig()).send(new PutParameterCommand(parameter));
    const { succeed, status } = project({ 'spiders/shop.ts': SPIDER }, stack.env);

    const table = postgres.table();
    const url = `${postgres.database.url.replace(encodeURIComponent(PASSWORD), '{secret:db}')}?table=${table.name}`;
    await succeed('seed', 'shop', shop.url, '-o', `${url}&keep=latest`, '--backend', 'aws');
    const patiently = { timeout: 300_000, interval: 1000 };
    await expect.poll(table.numbers, patiently).toEqual(range(7));

    await expect
      .poll(() => status('shop', '--backend', 'aws'), patiently)
      .toMatchObject({
        items: 7,
        droppedItems: { seven: 1, duplicate: 6 },
        checks: { passed: true },
        sinks: [{ state: 'delivered' }],
      });
    await expect.poll(stack.functionLogs, patiently).toContain('shut');
    expect(await stack.dumpEverything()).not.toContain(PASSWORD);
  });
});
