import { describe, expect, test } from 'vitest';
import { hasDatabase } from '../support/databases.ts';
import { behavesAsASink } from './behaviour.ts';
import { sqlSuite } from './sql.ts';
import { faultOf, openUrl } from './support.ts';

describe.skipIf(!hasDatabase('mariadb'))('MariaDB', () => {
  const bench = behavesAsASink('mariadb');
  sqlSuite(bench, "JSON_VALUE(item, '$.price')");

  test('a missing database is a lasting fault', async () => {
    const missing = await faultOf(openUrl(`${bench.database.url}_typo`));
    expect(missing).toMatchObject({ passing: false, message: expect.stringContaining('no such database') });
  });
});
