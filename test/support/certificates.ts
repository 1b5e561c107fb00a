import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const hasOpenssl = !spawnSync('openssl', ['version']).error;
if (!hasOpenssl) console.warn('Tests of TLS are left out. To run them: apt install openssl');

/** A new authority, and certificates from it for 127.0.0.1 and site.test. */
export function makeCertificates() {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-tls-'));
  const openssl = (args: string) => execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' }).toString();
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  try {
    const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
    openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=authority -days 2`);
    openssl(`req ${newKey} -keyout site.key -out site.csr -subj /CN=site`);
    writeFileSync(join(folder, 'names'), 'subjectAltName=IP:127.0.0.1,DNS:site.test');
    const issue = (days: number) => ({
      key: read('site.key'),
      cert: openssl(`x509 -req -in site.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -days ${days}`),
    });
    // A certificate of no days has expired by the time it is checked.
    return { authority: read('ca.pem'), valid: issue(1), expired: issue(0) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
