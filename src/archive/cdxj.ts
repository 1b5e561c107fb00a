import { isIP } from 'node:net';

/** What an index says of a response record. Numbers are text, as the tools that read CDXJ write them. */
export interface IndexFields {
  url: string;
  mime: string;
  status: string;
  digest: string;
  length: string;
  offset: string;
  filename: string;
  method?: string | undefined;
}

/** The index beside a stored object also has each exchange's id, and the length of all its records. */
export interface StoredFields extends IndexFields {
  id: string;
  span: string;
}

/** The sort key and the time, with which an index's line begins. */
export function lineStart(url: string, method: string | undefined, takenAt: number): string {
  const { hostname, port, pathname, search } = new URL(url);
  const host = isIP(hostname.replaceAll(/[[\]]/g, '')) === 6 ? hostname : hostname.replace(/^www\d*\./, '');
  const parameters = [...search.slice(1).split('&'), method ? `__wb_method=${method}` : ''].filter(Boolean);
  const query = parameters.map((one) => one.toLowerCase()).sort();
  const path = pathname.replace(/(.)\/$/, '$1') + (query.length > 0 ? `?${query.join('&')}` : '');
  const key = `${host.split('.').reverse().join(',')}${port && `:${port}`})${path}`.toLowerCase();
  return `${key} ${new Date(takenAt).toISOString().slice(0, 19).replaceAll(/\D/g, '')}`;
}

export function indexLine(start: string, fields: IndexFields): string {
  return `${start} ${JSON.stringify(fields)}\n`;
}

export function readStoredIndex(index: Buffer): { start: string; fields: StoredFields }[] {
  const lines = index.toString().split('\n').slice(0, -1);
  return lines.map((line) => {
    const json = line.indexOf(' {');
    return { start: line.slice(0, json), fields: JSON.parse(line.slice(json)) as StoredFields };
  });
}

export function indexBeside(warc: string): string {
  return warc.replace(/\.warc\.gz$/i, '.cdxj');
}
