import { describe, expect, test } from 'vitest';
import { hasDatabase } from '../support/databases.ts';
import { behavesAsASink } from './behaviour.ts';
import { sqlSuite } from './sql.ts';
import { faultOf, openUrl } from './support.ts';

describe.skipIf(!hasDatabase('postgres'))('PostgreSQL', () => {
  const bench = behavesAsASink('postgres');
  sqlSuite(bench, "(item->>'price')::numeric");

  test('a missing database is a lasting fault', async () => {
    const missing = await faultOf(openUrl(`${bench.database.url}_typo`));
    expect(missing).toMatchObject({ passing: false, message: expect.stringContaining('no such database') });
  });

  test('the search path chooses the schema', async () => {
    await bench.database.native('CREATE SCHEMA scraped');
    await openUrl(`${bench.database.url}?options=-c search_path=scraped`);
    expect(await bench.database.native('SELECT * FROM scraped.shop')).toEqual([]);
  });
});
