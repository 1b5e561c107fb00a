// Fills a table that the user made. See "A table of your own" in docs/reference/databases.md.
import { batchesOf } from '../../../../util/collections.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import { SinkError } from '../../faults.ts';
import { putByHalves, type DatabaseRow, type DatabaseStore, type Refused, type Target } from '../../store.ts';
import { shortHash } from '../../succession.ts';
import { convertFit } from '../../values.ts';
import { inTransaction, type SqlDialect } from '../store.ts';
import { ColumnMapping } from './mapping.ts';
import { BATCH_SIZE, Receipts, type Receipt } from './receipts.ts';
import { TableStatements, varietyOf, type NewRow, type RowPlace, type Sought, type Update } from './statements.ts';
import { constantOf, type Cells, type ExistingTable, type TableColumn, type TableDialect } from './table.ts';

interface MappedRow extends DatabaseRow, NewRow {
  /** The table's unique key that the item fills, or none. */
  key: RowPlace['key'];
  slot: string;
  /** Whether that key is the one that the URL names. */
  isNamed: boolean;
  /** Why it can only update a row, and make none. */
  lack: string | undefined;
}

interface Change extends MappedRow {
  digest: string;
  state: Receipt['state'];
  /** The row to update, where an INSERT cannot do that. */
  at?: Sought;
}

const WITNESSES = 3;
const WITNESS_LENGTH = 200;
const CLASH_ADVICE = 'To update the row that is there, name the fields of that key with key= in the URL.';

const slotOf = (key: RowPlace['key']): string => (key.length > 0 ? shortHash(key, 32) : '');
const placeOf = ({ body }: Receipt): RowPlace => JSON.parse(body) as RowPlace;
const isWritten = ({ state }: Receipt): boolean => state !== 'waiting';
const isIncomplete = ({ version }: { version: string }): boolean => /^[01] /.test(version);

export class ExistingTableStore implements DatabaseStore {
  readonly #sql: SqlDialect;
  readonly #dialect: TableDialect;
  readonly #target: Target;
  readonly #table: ExistingTable;
  readonly #mapping: ColumnMapping;
  readonly #receipts: Receipts;
  readonly #statements: TableStatements;
  /** The table's unique key that the URL names. Only then may a row of the user's be updated. */
  readonly #namedKey: string[] | undefined;

  /** `sql` is connected. */
  constructor(sql: SqlDialect, dialect: TableDialect, target: Target, table: ExistingTable) {
    if (table.obstacle) throw new SinkError(table.obstacle);
    this.#sql = sql;
    this.#dialect = dialect;
    this.#target = target;
    this.#table = table;
    this.#mapping = new ColumnMapping(table, target, dialect.refusesNul);
    this.#receipts = new Receipts(sql, target, table.path);
    this.#statements = new TableStatements(sql, dialect, table);
    const named = this.#mapping.keyColumns;
    this.#namedKey = table.keys.find((key) => key.length === named?.length && key.every((one) => named.includes(one)));
  }

  async prepare(): Promise<void> {
    const [sql, { path, keys }] = [this.#sql, this.#table];
    if (this.#target.keep === 'latest' && keys.length === 0) {
      throw new SinkError(
        'keep=latest finds the rows to replace by a primary or unique key, and it has none. Add one.',
      );
    }
    await this.#dialect.adapt?.(this.#table);
    await this.#statements.tryInserting();
    if (!(await this.#dialect.describe([...path.slice(0, -1), `${path.at(-1)}__rows`]))) {
      await inTransaction(sql, async () => {
        if (sql.lockSchema) await sql.query(sql.lockSchema);
        await this.#receipts.create((error) => sql.recognise(error) === 'permission');
      });
    }
    await this.#receipts.enrol();
    await inTransaction(sql, async () => {
      await this.#receipts.lock();
      if (await this.#statements.isEmpty()) await this.#receipts.forgetWritten();
      else if (this.#target.isExport && !this.#table.hasTriggers) await this.#forgetVanished();
      await this.#receipts.checkKeep();
    });
  }

  sampleId(): Promise<string | undefined> {
    return this.#receipts.sampleId();
  }

  async put(rows: DatabaseRow[]): Promise<Refused> {
    const refused: Refused = new Map();
    const mapped = new Map(convertFit(rows, refused, (row) => [row, this.#map(row)] as const));
    const { keep, succession } = this.#target;
    const putAll = (some: DatabaseRow[]): Promise<void> =>
      inTransaction(this.#sql, async () => {
        const latest = await this.#receipts.lock();
        const batch = some.map((row) => mapped.get(row)!);
        if (keep === 'all') await this.#receipts.noteVisit(batch[0]!.id);
        await (keep === 'all' || succession.isShown(latest) ? this.#write(batch) : this.#holdBack(batch));
      });
    return new Map([...refused, ...(await putByHalves([...mapped.keys()], putAll, (error) => this.#reasonOf(error)))]);
  }

  remove(rows: DatabaseRow[]): Promise<void> {
    const versions = new Map(rows.map(({ id, version }) => [id, version]));
    return inTransaction(this.#sql, async () => {
      await this.#receipts.lock();
      const held = await this.#receipts.find('id', [...versions.keys()]);
      await this.#takeBack(held.filter(({ id, version }) => versions.get(id) === version));
    });
  }

  /** A row whose key is still there is updated in place, so that what refers to it stays. */
  async commit(onReplacing: () => Promise<void>): Promise<void> {
    const { keep, crawl, succession } = this.#target;
    if (keep === 'all') return;
    const receipts = this.#receipts;
    await inTransaction(this.#sql, async () => {
      const next = await succession.after(await receipts.lock(), async () => (await this.sampleId()) !== undefined);
      if (!next) return;
      await onReplacing();
      for (const other of (await receipts.crawls()).filter((one) => one !== crawl)) {
        for await (const page of receipts.ofCrawl(other)) {
          const heirs = (await this.#inSlots(page)).filter((receipt) => receipt.crawl === crawl);
          const kept = new Set(heirs.map(({ slot }) => slot));
          const isStale = (receipt: Receipt): boolean =>
            isWritten(receipt)
              ? !kept.has(receipt.slot)
              : (JSON.parse(receipt.body) as { generation: string }).generation <= next.newest;
          await this.#takeBack(page.filter(isStale));
        }
      }
      for await (const page of receipts.ofCrawl(crawl)) {
        const waiting = page.filter((receipt) => !isWritten(receipt));
        await receipts.delete(waiting);
        for (const batch of batchesOf(waiting, Infinity, BATCH_SIZE)) {
          await this.#write(batch.map(({ body }) => this.#map(JSON.parse(body) as DatabaseRow)));
        }
      }
      await receipts.noteLatest(next);
    });
  }

  close(): Promise<void> {
    return this.#sql.close();
  }

  #map(row: DatabaseRow): MappedRow {
    this.#sql.checkSize?.(row);
    const { cells, lack } = this.#mapping.cellsOf(row);
    const isFilled = (names: string[] | undefined): boolean =>
      !!names?.every((name) => typeof cells.get(name) === 'string');
    const names = [this.#namedKey, ...this.#table.keys].find(isFilled) ?? [];
    const key = names.map((name): RowPlace['key'][number] => [name, cells.get(name)!]);
    if (lack && key.length === 0) throw new UnfitItemError(lack);
    return { cells, lack, key, slot: slotOf(key), isNamed: names === this.#namedKey, ...row };
  }

  #reasonOf(error: unknown): string | undefined {
    if (error instanceof UnfitItemError) return error.message;
    const reason = this.#sql.rowFault(error);
    return reason && this.#dialect.isClash(error) && !this.#namedKey ? `${reason}. ${CLASH_ADVICE}` : reason;
  }

  #inSlots(rows: { slot: string }[]): Promise<Receipt[]> {
    return this.#receipts.find('slot', rows.map(({ slot }) => slot).filter(Boolean));
  }

  #byId(rows: MappedRow[]): Promise<Receipt[]> {
    const ids = rows.map(({ id }) => id);
    return this.#receipts.find('id', ids);
  }

  async #takeBack(receipts: Receipt[]): Promise<void> {
    await this.#statements.delete(receipts.filter(({ state }) => state === 'added').map(placeOf));
    await this.#receipts.delete(receipts);
  }

  /** The rows are written and rolled back, so that one which the table refuses is rejected now, and alone. */
  async #holdBack(rows: MappedRow[]): Promise<void> {
    const { crawl, succession } = this.#target;
    const held = new Map((await this.#byId(rows)).map((receipt) => [receipt.id, receipt]));
    const newer = rows.filter(({ id, version }) => (held.get(id)?.version ?? '') < version);
    const rivals = (await this.#inSlots(newer)).filter((receipt) => receipt.crawl === crawl);
    const rivalIn = new Map(rivals.map((receipt) => [receipt.slot, receipt]));
    const fresh = newer.filter((row) => {
      const rival = rivalIn.get(row.slot);
      return !rival || rival.id === row.id || prevails(row, rival);
    });
    await this.#receipts.delete(fresh.flatMap(({ id, slot }) => [held.get(id) ?? [], rivalIn.get(slot) ?? []].flat()));
    await this.#sql.query('SAVEPOINT trial');
    await this.#write(fresh);
    await this.#sql.query('ROLLBACK TO SAVEPOINT trial');
    await this.#receipts.add(
      fresh.map(({ id, version, url, fetchedAt, json, slot }) => {
        const body = JSON.stringify({ id, version, url, fetchedAt, json, generation: succession.generation });
        return { id, crawl, version, slot, state: 'waiting', body };
      }),
    );
  }

  async #write(rows: MappedRow[]): Promise<void> {
    const { crawl } = this.#target;
    const slots = new Set<string>();
    for (const row of rows.filter(({ slot }) => slot)) {
      if (slots.has(row.slot)) throw sameKey(row);
      slots.add(row.slot);
    }
    const known = [...(await this.#byId(rows)), ...(await this.#inSlots(rows))].filter(isWritten);
    const changes = await this.#plan(rows, await this.#stillStanding(known));
    await this.#statements.update(changes.filter((change): change is Change & Update => !!change.at));
    const serials = await this.#statements.insert(changes.filter(({ at }) => !at));

    const places = changes.map((change): RowPlace => {
      const { cells, digest } = change;
      const key = change.key.length > 0 ? change.key : (change.at?.key ?? serials.get(change) ?? []);
      return { key, witness: this.#witnessOf(cells, key), columns: [...cells.keys()], digest };
    });
    if (this.#table.hasTriggers) await this.#dropAltered(places.filter(({ key }) => key.length > 0));
    const receipts = changes.map(({ id, version, state }, index): Receipt => {
      const place = places[index]!;
      return { id, crawl, version, slot: slotOf(place.key), state, body: JSON.stringify(place) };
    });
    const [ids, taken] = [new Set(receipts.map(({ id }) => id)), new Set(receipts.map(({ slot }) => slot))];
    const replaced = known.filter(({ id, slot }) => ids.has(id) || (slot && taken.has(slot)));
    // A serial key may be that of a deleted row, whose receipt must not vouch for this one.
    const reused = await this.#inSlots(receipts.filter(({ slot }) => !slots.has(slot)));
    await this.#receipts.delete([...replaced, ...reused.filter(isWritten)]);
    await this.#receipts.add(receipts);
  }

  /** What each row does to the table, if anything. */
  async #plan(rows: MappedRow[], receipts: Receipt[]): Promise<Change[]> {
    const { crawl, keep } = this.#target;
    const byId = new Map(receipts.map((receipt) => [receipt.id, receipt]));
    const bySlot = new Map(receipts.filter(({ slot }) => slot).map((receipt) => [receipt.slot, receipt]));
    const unknown = rows.filter(({ isNamed, slot }) => isNamed && !bySlot.has(slot));
    const areTheirs = await this.#statements.exist(unknown.map(({ key }) => ({ key, witness: [] })));
    const theirs = new Set(unknown.filter((_, index) => areTheirs[index]));

    const due = rows.flatMap((row) => {
      const [own, digest] = [byId.get(row.id), shortHash([...row.cells], 12)];
      const place = own && placeOf(own);
      // The same item fills other cells once a column has been added.
      if (own && (own.version > row.version || (own.version === row.version && place!.digest === digest))) return [];
      const holder = bySlot.get(row.slot);
      return {
        row,
        own,
        holder,
        digest,
        place: own?.state === 'added' && !holder ? this.#unfilled(place!, row) : undefined,
      };
    });
    const located = await this.#statements.locate(due.flatMap(({ place }) => place ?? []));

    const changes: Change[] = [];
    for (const { row, own, holder, digest, place } of due) {
      if (holder && holder.id !== row.id) {
        const isOutdone =
          holder.crawl === crawl ? !prevails(row, holder) : keep === 'all' && holder.version > row.version;
        if (isOutdone) continue;
      }
      const change: Change = { digest, state: 'added', ...row };
      if (holder || theirs.has(row)) {
        Object.assign(change, { state: holder?.state ?? 'updated', cleared: this.#cleared(holder, row) });
        if (row.lack) change.at = { key: row.key, witness: [] };
        else change.updates = row.key.map(([name]) => name);
      } else if (place && located.has(place)) {
        Object.assign(change, { at: located.get(place), cleared: this.#cleared(own, row) });
      } else if (own?.version === row.version) continue;
      else if (row.lack) throw new UnfitItemError(row.lack);
      changes.push(change);
    }
    return changes;
  }

  /** A row with no key is told from its twins, and from one that the user has filled in, by its new columns too. */
  #unfilled({ key, witness }: RowPlace, { cells }: MappedRow): Sought {
    if (key.length > 0) return { key, witness };
    const known = new Set(witness.map(([name]) => name));
    const added = this.#witnessOf(new Map(), key).filter(([name]) => cells.has(name) && !known.has(name));
    return { key, witness: [...witness, ...added] };
  }

  #cleared(earlier: Receipt | undefined, { cells }: MappedRow): string[] {
    const dropped = earlier ? placeOf(earlier).columns.filter((name) => !cells.has(name)) : [];
    const mayBeCleared = ({ name, isNullable, fallback, filledBy }: TableColumn): boolean =>
      dropped.includes(name) && name !== this.#table.serial && !filledBy && (isNullable || fallback !== undefined);
    return this.#table.columns.filter(mayBeCleared).map(({ name }) => name);
  }

  /** Leaves out the receipts of rows that the user has deleted. With no key, that would take a scan for each. */
  async #stillStanding(receipts: Receipt[]): Promise<Receipt[]> {
    const keyed = [...new Map(receipts.filter(({ slot }) => slot).map((receipt) => [receipt.id, receipt])).values()];
    const found = await this.#statements.exist(keyed.map((receipt) => ({ key: placeOf(receipt).key, witness: [] })));
    return [...keyed.filter((_, index) => found[index]), ...receipts.filter(({ slot }) => !slot)];
  }

  /** So rows with no key are looked for only by an export, and only if most of the first ones are missing. */
  async #forgetVanished(): Promise<void> {
    let isFirst = true;
    for await (const page of this.#receipts.ofCrawl(this.#target.crawl)) {
      const keyless = page.filter((receipt) => isWritten(receipt) && !receipt.slot);
      const vanished = await this.#vanishedOf(keyless);
      if (isFirst && vanished.length <= keyless.length / 2) return;
      isFirst = false;
      await this.#receipts.delete(vanished);
    }
  }

  /** A row that the user has edited still has one of its telling values, and must not be added again. */
  async #vanishedOf(receipts: Receipt[]): Promise<Receipt[]> {
    const written = receipts.map(placeOf).map(({ witness, columns }) => ({
      key: [],
      witness: witness.filter(([name, cell]) => cell !== null && columns.includes(name)),
    }));
    const variety = [...varietyOf(written)];
    const telling = variety.filter(([, count]) => count * 2 > variety[0]![1]).slice(0, WITNESSES);
    const standing = new Set<number>();
    for (const [column] of telling) {
      const sought = written.map(({ key, witness }) => ({ key, witness: witness.filter(([name]) => name === column) }));
      const found = await this.#statements.locate(sought.filter(({ witness }) => witness.length > 0));
      for (const [index, place] of sought.entries()) if (found.has(place)) standing.add(index);
    }
    const rest = await this.#statements.locate(written.filter((_, index) => !standing.has(index)));
    return receipts.filter((_, index) => !standing.has(index) && !rest.has(written[index]!));
  }

  /** A value that a trigger has changed would make the row look edited, and it would never be replaced. */
  async #dropAltered(places: RowPlace[]): Promise<void> {
    const areIntact = await this.#statements.exist(places);
    const altered = places.filter((_, index) => !areIntact[index]);
    const singly = altered.flatMap(({ key, witness }) => witness.map((pair) => ({ key, witness: [pair] })));
    const areKept = await this.#statements.exist(singly);
    const kept = new Set(singly.filter((_, index) => areKept[index]).map(({ witness }) => witness[0]));
    for (const place of altered) place.witness = place.witness.filter((pair) => kept.has(pair));
  }

  /** Beside a key, a few values are enough. With none, it takes all that is known of the row to tell it from others. */
  #witnessOf(cells: Cells, key: RowPlace['key']): RowPlace['witness'] {
    if (key.length > 0) {
      const short = [...cells].filter(([, cell]) => cell !== null && cell.length <= WITNESS_LENGTH);
      return short.sort(([, a], [, b]) => b!.length - a!.length).slice(0, WITNESSES);
    }
    return this.#table.columns.flatMap((column): RowPlace['witness'] => {
      const cell = cells.has(column.name) ? cells.get(column.name) : constantOf(column);
      return cell === undefined ? [] : [[column.name, cell]];
    });
  }
}

/** Of a crawl's items with one unique key, a complete one replaces one that is not, and a second complete one is unfit. */
function prevails(row: MappedRow, rival: Receipt): boolean {
  if (isIncomplete(row) || isIncomplete(rival)) return row.version > rival.version;
  throw sameKey(row);
}

function sameKey({ key }: MappedRow): UnfitItemError {
  const values = key.map(([name, cell]) => `"${name}" is ${JSON.stringify(cell!.slice(0, 60))}`).join(' and ');
  return new UnfitItemError(`The table takes one row where ${values}, and another item has it. ${CLASH_ADVICE}`);
}
