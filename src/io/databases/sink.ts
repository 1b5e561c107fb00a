// Writes items to databases. A sink is one table in one database, delivery.ts feeds it a crawl's parts, and each kind
// of database implements store.ts. See docs/reference/databases.md.
import type { Secrets } from '../../backend/ports.ts';
import type { SinkKind } from '../../engine/crawl/crawls.ts';
import type { StoredItem } from '../../engine/parts/parts.ts';
import { batchesOf, groupBy } from '../../util/collections.ts';
import { resolveAddress, type DatabaseAddress } from './address.ts';
import { readAuthorities, withoutAuthority } from './certificates.ts';
import { DatabaseConnection } from './connection.ts';
import { explainDatabaseFault, SinkError } from './faults.ts';
import { DATABASE_KINDS } from './kinds.ts';
import { keyMark, rowMaker } from './rows.ts';
import { describeSink, type SinkSpec } from './spec.ts';
import type { DatabaseRow, Refused, Rejection, StoreModule, Target } from './store.ts';
import { Succession } from './succession.ts';
import { convertFit } from './values.ts';

export interface SinkContext {
  crawl: string;
  spider: string;
  startedAt: number;
  secrets: Secrets;
  /** The one that parseSinkUrl returned. */
  password?: string;
  isExport?: boolean;
}

/** Any call may be repeated, from any process. A fault is a SinkError, and the next call connects afresh. */
export interface Sink {
  /** Whether it held any of this crawl's rows when it was opened. */
  readonly hadRows: boolean;
  /** The fields written so far that a table of the user's has no column for. */
  readonly unstored: ReadonlySet<string>;
  /** Returns the items that this database cannot hold. All others are stored. */
  write(items: readonly StoredItem[]): Promise<Rejection[]>;
  /** Removes the rows that were written for these items, unless others have taken their place. */
  remove(items: readonly StoredItem[]): Promise<void>;
  /** The crawl has ended and passed its checks. Items written later are shown at once. */
  commit(options?: CommitOptions): Promise<void>;
  close(): Promise<void>;
}

export interface CommitOptions {
  /** Soon after this aborts, the commit rejects. The database goes on with it, and a later one finds it done. */
  signal?: AbortSignal;
  /** Called when the old rows are about to be replaced, and no earlier commit is still at it. It may refuse. */
  onReplacing?: () => Promise<void>;
}

const STORES: Record<SinkKind, () => Promise<StoreModule>> = {
  postgres: () => import('./sql/postgres.ts'),
  mysql: () => import('./sql/mysql.ts'),
  sqlite: () => import('./sql/sqlite.ts'),
  mongodb: () => import('./mongodb.ts'),
  redis: () => import('./redis/store.ts'),
  search: () => import('./search/store.ts'),
};

const TIMEOUT_MS = 60_000;
/** A commit may move every row of a crawl. */
const COMMIT_TIMEOUTS = 10;
const MAX_UNSTORED = 50;
const BATCH_ROWS = 1000;
const BATCH_BYTES = { size: 1_000_000, of: (row: DatabaseRow) => Buffer.byteLength(row.json) + row.url.length + 300 };

export async function openSink(spec: SinkSpec, context: SinkContext): Promise<Sink> {
  const { spider, crawl } = context;
  const { table, keep, key, columns = [], timeoutMs = TIMEOUT_MS } = spec;
  const module = await STORES[spec.kind]();
  const hidden = new Set<string>();
  const explain = (error: unknown): SinkError =>
    explainDatabaseFault(error, describeSink(spec), module.recognise, hidden);
  const refuse = (error: unknown): never => {
    throw error instanceof SinkError ? explain(error) : error;
  };
  const given = await addressOf(spec, context, hidden).catch(refuse);
  const authorities = await readAuthorities(given, spec.authority).catch(refuse);
  const succession = new Succession(context, spec.force ?? false);
  const unstored = new Set<string>();
  const target: Target = {
    address: withoutAuthority(given),
    authorities,
    table,
    key,
    columns,
    keep,
    spider,
    crawl,
    succession,
    timeoutMs,
    isExport: context.isExport ?? false,
    onNoColumn(field) {
      if (unstored.size < MAX_UNSTORED) unstored.add(field.slice(0, 100));
    },
  };
  const connection = new DatabaseConnection(() => module.createStore(target), explain, timeoutMs);

  const hadRows = await connection.use(async (store) => {
    const id = await store.sampleId();
    if (id === undefined || id.startsWith(keyMark(key))) return id !== undefined;
    const advice = 'Give the same key as before, or choose another table.';
    throw new SinkError(`This crawl was written there with another key, so its items would be doubled. ${advice}`);
  });

  async function put(rows: DatabaseRow[]): Promise<Refused> {
    const refused: Refused = new Map();
    const sorted = rows.toSorted((a, b) => (a.version < b.version ? -1 : Number(a.version > b.version)));
    // Of the rows with one key only the last is sent, and the one before it if that is refused.
    let rivals = [...groupBy(sorted, (row) => row.id).values()];
    while (rivals.length > 0) {
      const best = rivals.map((group) => group.at(-1)!);
      for (const batch of batchesOf(best, BATCH_ROWS, BATCH_BYTES)) {
        for (const [row, reason] of await connection.use((store) => store.put(batch))) refused.set(row, reason);
      }
      rivals = rivals.filter((group) => refused.has(group.pop()!) && group.length > 0);
    }
    return refused;
  }

  const rowsOf = rowMaker(spider, crawl, spec);
  return {
    hadRows,
    unstored,
    async write(items) {
      const reasons = new Map<StoredItem, string>();
      const itemOf = new Map(
        convertFit(items, reasons, (item) => rowsOf(item).map((row) => [row, item] as const)).flat(),
      );
      for (const [row, reason] of await put([...itemOf.keys()])) reasons.set(itemOf.get(row)!, reason);
      return items.filter((item) => reasons.has(item)).map((item) => ({ id: item.id, reason: reasons.get(item)! }));
    },
    async remove(items) {
      for (const batch of batchesOf(convertFit(items, new Map(), rowsOf).flat(), BATCH_ROWS)) {
        await connection.use((store) => store.remove(batch));
      }
    },
    commit: ({ signal, onReplacing = async () => {} } = {}) =>
      connection.use((store) => store.commit(onReplacing), COMMIT_TIMEOUTS * timeoutMs, signal),
    close: () => connection.close(),
  };
}

async function addressOf(
  spec: SinkSpec,
  { secrets, password }: SinkContext,
  hidden: Set<string>,
): Promise<DatabaseAddress> {
  if (spec.kind === 'sqlite') {
    const path = spec.url.slice('sqlite:'.length);
    return { scheme: 'sqlite', user: '', password: '', hosts: '', path, parameters: [] };
  }
  if (spec.needsPassword && password === undefined) {
    const advice =
      'Give the URL again, or write {secret:NAME} in place of the password so that any worker can find it.';
    throw new SinkError(`A password typed into a URL is never stored. ${advice}`);
  }
  const address = await resolveAddress(spec.url, secrets, hidden);
  if (!DATABASE_KINDS[spec.kind].schemes.includes(address.scheme)) {
    throw new SinkError(
      `The secret holds a URL of another kind. It should look like ${DATABASE_KINDS[spec.kind].example}`,
    );
  }
  address.password = password ?? address.password;
  hidden.add(address.password);
  return address;
}
