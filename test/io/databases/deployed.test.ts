import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hasDatabase, PASSWORD } from '../../support/databases.ts';
import { admit } from '../../support/databases/sql.ts';
import { deployStack, emulator, emulatorConfig } from '../../support/emulator.ts';
import { closedPort } from '../../support/http.ts';
import { project } from '../../support/program.ts';
import { range, serveShop, shopSpider } from '../../support/shop.ts';
import { ownTable } from './existing.ts';
import { useDatabase } from './support.ts';

const SPIDER = shopSpider(`
  uniqueBy: 'n',
  checks: { minItems: 5 },
  pipelines: [{ process: ({ n }, { drop }) => (n === 7 ? drop('seven') : undefined), close: ({ log }) => log.info('shut') }],`);

/** Preloaded into a command, it makes the database's port one at which nothing listens. */
const outsideTheVpc = (port: number, closed: number) => `const { prototype } = require('node:net').Socket;
  const { connect } = prototype;
  prototype.connect = function (first, ...rest) { return connect.call(this, first === ${port} ? ${closed} : first, ...rest); };`;

describe.skipIf(!emulator || !hasDatabase('postgres'))('the deployed functions', () => {
  const postgres = useDatabase('postgres');

  it(
    'sift, judge and deliver a crawl, to a database that takes only TLS and that only they reach',
    { timeout: 600_000 },
    async () => {
      const shop = await serveShop(7, (n) => [{ n }, { n: n + 1 }]);
      const { folder } = project({ 'spiders/shop.ts': SPIDER });
      const stack = await deployStack({ spidersFolder: join(folder, 'spiders') });
      onTestFinished(() => stack.destroy());
      await admit(postgres.database, 'hostssl');
      const authority = readFileSync(postgres.database.tls!.ca, 'utf8');
      for (const [name, Value] of Object.entries({ db: PASSWORD, ca: authority, wrong: 'wrong' })) {
        const parameter = { Name: `/${stack.name}/secrets/${name}`, Value, Type: 'SecureString' as const };
        await new SSMClient(emulatorConfig()).send(new PutParameterCommand(parameter));
      }
      const firewall = outsideTheVpc(postgres.database.port, await closedPort());
      const laptop = project(
        { 'spiders/shop.ts': SPIDER, 'ca.pem': authority, 'firewall.cjs': firewall },
        { ...stack.env, NODE_OPTIONS: '--require ./firewall.cjs' },
      );
      const { succeed, status } = laptop;

      const [table, byPath, byText] = [
        postgres.table(),
        await ownTable(postgres, 'id SERIAL, n int'),
        postgres.table(),
      ];
      const url = postgres.database.url.replace(encodeURIComponent(PASSWORD), '{secret:db}');
      const outputs = [
        ...['-o', `${url}?table=${table.name}&keep=latest&ca={secret:ca}`],
        ...['-o', `${url}?table=${byPath.name}&ca=ca.pem`, '-o', `${url}?table=${byText.name}&ca=${authority}`],
      ];
      const { stderr } = await succeed('seed', 'shop', shop.url, ...outputs, '--backend', 'aws');
      expect(stderr).toContain('This machine cannot reach');
      const patiently = { timeout: 300_000, interval: 1000 };
      await expect.poll(table.numbers, patiently).toEqual(range(7));

      await expect
        .poll(() => status('shop', '--backend', 'aws'), patiently)
        .toMatchObject({
          items: 7,
          droppedItems: { seven: 1, duplicate: 6 },
          checks: { passed: true },
          sinks: range(3).map(() => ({ state: 'delivered' })),
        });
      expect([await byPath.numbers(), await byText.numbers()]).toEqual([range(7), range(7)]);
      await expect.poll(stack.functionLogs, patiently).toContain('shut');
      expect(await stack.dumpEverything()).not.toContain(PASSWORD);

      /** The keeper's rounds come without the minute's wait. */
      async function crawlInto(database: string) {
        const { ended } = laptop.start(['crawl', 'shop', shop.url, '-o', database, '--backend', 'aws']);
        while (!(await Promise.race([ended, sleep(2000)]))) await stack.tick('Keeper');
        return ended;
      }
      const watched = postgres.table();
      const database = `${url}?table=${watched.name}&ca=ca.pem`;
      expect(await crawlInto(database)).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('Delivered 7 items'),
      });
      expect(await watched.numbers()).toEqual(range(7));
      const refused = await crawlInto(database.replace(':db}', ':wrong}'));
      expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('the login was refused') });
      await succeed('schedule', 'add', 'shop', shop.url, '--cron', '0 0 1 1 *', '-o', database, '--backend', 'aws');
    },
  );
});
