import { lookup, Resolver } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';

/** A name's addresses. Rejects with an error that has a `code`, such as ENOTFOUND. */
export type Lookup = (hostname: string) => Promise<string[]>;

export interface Lookups {
  /** The operating system's answer. It takes up one of libuv's threads until it comes. */
  system: Lookup;
  /** Asks the name servers without a thread, for when slow names hold up `system`. */
  direct?: Lookup;
}

export function systemLookups(): Lookups {
  let resolver: Resolver | undefined;
  let hostsFile: Promise<Set<string>> | undefined;
  return {
    system: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
    async direct(hostname) {
      hostsFile ??= readHostsFile();
      if ((await hostsFile).has(hostname)) throw new Error('The hosts file has the last word on this name.');
      resolver ??= new Resolver({ timeout: 2000, tries: 2 });
      return resolver.resolve4(hostname);
    },
  };
}

async function readHostsFile(): Promise<Set<string>> {
  const path = process.platform === 'win32' ? `${process.env.SystemRoot}/System32/drivers/etc/hosts` : '/etc/hosts';
  const text = await readFile(path, 'utf8').catch(() => '');
  return new Set(text.toLowerCase().split(/\s+/));
}
