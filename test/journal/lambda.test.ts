import { join } from 'node:path';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { describe, it, onTestFinished } from 'vitest';
import { deployStack, emulator, emulatorConfig } from '../support/emulator.ts';
import { project } from '../support/program.ts';
import { expectStory, serveShop, SHOP, TOKEN } from './story.ts';

const AWS = ['--backend', 'aws'];

describe.skipIf(!emulator)('the deployed function', { timeout: 600_000 }, () => {
  it('leaves the same account of a crawl, with the spider’s own lines', async () => {
    const files = { 'spiders/shop.ts': SHOP };
    const stack = await deployStack({ spidersFolder: join(project(files).folder, 'spiders') });
    onTestFinished(() => stack.destroy());
    const parameter = { Name: `/${stack.name}/secrets/SHOP_KEY`, Value: TOKEN, Type: 'SecureString' as const };
    await new SSMClient(emulatorConfig()).send(new PutParameterCommand(parameter));
    const [shop, site] = [project(files, stack.env), await serveShop()];
    await shop.succeed('crawl', 'shop', site.url, ...AWS);
    await expectStory(shop, site, AWS);
  });
});
