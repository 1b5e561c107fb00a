import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { draglineCommand, type CommandFor } from '../../bench/compare/crawlers.ts';
import { measure } from '../../bench/compare/measure.ts';
import { runTrial, SHOP_WORK } from '../../bench/compare/trial.ts';
import { serveShop, type Shop } from '../../bench/shop-site.ts';

const onLinux = test.runIf(existsSync('/proc/self/stat'));

async function openShop(pages: number): Promise<Shop> {
  const shop = await serveShop({ pages, hosts: 3 });
  onTestFinished(() => shop.close());
  return shop;
}

onLinux('the shop spider finds every item of the generated shop', async () => {
  const { pages, faults } = await runTrial(draglineCommand, await openShop(50), SHOP_WORK);
  expect(pages).toBe(50);
  expect(faults).toEqual({ lost: 0, repeated: 0, wrong: 0, 'fetched again': 0, forbidden: 0 });
});

onLinux('a trial counts each kind of fault', async () => {
  const shop = await openShop(5);
  const item = shop.itemAt(shop.start);
  const lines = [item, item, { ...item, price: '0' }, { url: 'elsewhere' }].map((each) => JSON.stringify(each));
  const careless: CommandFor = ({ start, output }) => [
    process.execPath,
    '--input-type=module',
    '-e',
    `for (const path of ['', '', '/account/0']) await (await fetch(new URL(path, '${start}'))).text();
    fs.writeFileSync(${JSON.stringify(output)}, ${JSON.stringify([...lines, '{"cut'].join('\n'))});`,
  ];
  expect(await runTrial(careless, shop, SHOP_WORK)).toMatchObject({
    pages: 1,
    faults: { lost: 4, repeated: 1, wrong: 3, 'fetched again': 1, forbidden: 1 },
  });
});

onLinux('the CPU time of a grandchild counts', async () => {
  const burn = 'while (process.cpuUsage().user < 300_000);';
  const { cpuSeconds } = await measure(['sh', '-c', '"$0" -e "$1"; true', process.execPath, burn], tmpdir());
  expect(cpuSeconds).toBeGreaterThan(0.25);
});
