import type { DatabaseAddress } from './address.ts';
import type { DatabaseFault } from './faults.ts';
import type { Succession } from './succession.ts';

export interface Rejection {
  id: string;
  reason: string;
}

export interface DatabaseRow {
  /** The same for the items of one crawl that share a business key, and otherwise unique. */
  id: string;
  /** Of rows with one id, the greatest version stays. */
  version: string;
  url: string;
  /** In ISO 8601. */
  fetchedAt: string;
  json: string;
}

/** The rows that a database would not take, each with the reason. */
export type Refused = Map<DatabaseRow, string>;

export interface Target {
  address: DatabaseAddress;
  /** Who may vouch for the server, as PEM. With these, TLS is on and verified unless the URL says otherwise. */
  authorities: string[] | undefined;
  table: string;
  key: string[];
  /** For a table of the user's: the fields that the URL pairs with columns, and who hears of a field with none. */
  columns: [column: string, field: string][];
  onNoColumn(field: string): void;
  /** All of the crawl is being sent, whatever was sent before. */
  isExport: boolean;
  keep: 'all' | 'latest';
  spider: string;
  crawl: string;
  succession: Succession;
  timeoutMs: number;
}

/** One connection to one database. Every call may be repeated, or cut short at any point. */
export interface DatabaseStore {
  /** Connects, and creates what is missing. */
  prepare(): Promise<void>;
  /** The id of any row that this crawl has written, visible or not. */
  sampleId(): Promise<string | undefined>;
  /** Takes rows with no id twice. */
  put(rows: DatabaseRow[]): Promise<Refused>;
  /** Removes those of these rows that it holds in the same version, visible or not. */
  remove(rows: DatabaseRow[]): Promise<void>;
  /** Calls `onReplacing` before it sets off work that the server may fail at when nobody is listening any more. */
  commit(onReplacing: () => Promise<void>): Promise<void>;
  /** Works at any moment, and waits for no answer from the server. */
  close(): Promise<void>;
}

/** What each database's module exports. */
export interface StoreModule {
  createStore(target: Target): Promise<DatabaseStore>;
  recognise(this: void, error: unknown): DatabaseFault | undefined;
}

/** For a database that fails a whole batch for one bad row. `reasonOf` says nothing if the fault is not a row's. */
export async function putByHalves(
  rows: DatabaseRow[],
  put: (rows: DatabaseRow[]) => Promise<void>,
  reasonOf: (error: unknown) => string | undefined,
): Promise<Refused> {
  try {
    if (rows.length > 0) await put(rows);
    return new Map();
  } catch (error) {
    const reason = reasonOf(error);
    if (reason === undefined) throw error;
    if (rows.length === 1) return new Map([[rows[0]!, reason]]);
    const half = rows.length >> 1;
    const first = await putByHalves(rows.slice(0, half), put, reasonOf);
    return new Map([...first, ...(await putByHalves(rows.slice(half), put, reasonOf))]);
  }
}

/** A row as the stores of JSON documents hold it. The item's text is set in as it is, so that no number is rounded. */
export function documentOf({ spider, crawl }: Target, row: DatabaseRow, more: object = {}): string {
  const { id, version, url, fetchedAt, json } = row;
  const ours = JSON.stringify({ spider, id, crawl, url, fetched_at: fetchedAt, version, ...more });
  return `${ours.slice(0, -1)},"item":${json}}`;
}
