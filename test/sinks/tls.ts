import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasOpenssl } from '../support/certificates.ts';
import type { TestDatabase } from '../support/databases.ts';
import { faultOf, numbered, openUrl, type Bench } from './support.ts';

/** For the servers that speak TLS from the first byte, and so can have it put in front of them. */
async function behindTls({ url, port, tls }: TestDatabase) {
  const server = createServer({ key: readFileSync(tls!.key), cert: readFileSync(tls!.cert) }, (client) => {
    const upstream = connect(port, '127.0.0.1').on('error', () => {});
    client.on('error', () => {}).on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return url.replace(`:${port}`, `:${(server.address() as AddressInfo).port}`);
}

/** A URL that asks for TLS, and the parameter that names an authority. */
const SECURE: Record<string, (database: TestDatabase) => Promise<[string, string]>> = {
  postgres: async ({ url }) => [`${url}?sslmode=verify-full`, 'sslrootcert'],
  mariadb: async ({ url }) => [`${url}?ssl-mode=VERIFY_CA`, 'ssl-ca'],
  mongodb: async (database) => [`${await behindTls(database)}?tls=true&serverSelectionTimeoutMS=4000`, 'tlsCAFile'],
  redis: async (database) => [`${(await behindTls(database)).replace(':', 's:')}?`, 'ca'],
  opensearch: async (database) => [`${(await behindTls(database)).replace(':', '+https:')}?`, 'ca'],
};

export function tlsSuite(bench: Bench) {
  describe.skipIf(!hasOpenssl)('TLS', () => {
    test('an unknown certificate is a lasting fault, until its authority is named', async () => {
      const table = bench.table();
      const [url, parameter] = await SECURE[bench.name]!(bench.database);
      const fault = await faultOf(openUrl(url));
      expect(fault.message).toContain('no secure connection');
      expect(fault.passing).toBe(false);
      await (await openUrl(`${url}&${parameter}=${bench.database.tls!.ca}&table=${table.name}`)).write(numbered(1));
      expect(await table.numbers()).toEqual([1]);
    });
  });
}
