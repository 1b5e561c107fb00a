// Decides which field of an item goes into which column.
import { isExactObject, stringifyExact, valueAt, type Exact, type ExactObject } from '../../../../util/json/exact.ts';
import { didYouMean } from '../../../../util/text/nearest.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import { SinkError } from '../../faults.ts';
import type { DatabaseRow, Target } from '../../store.ts';
import { parseForDatabase } from '../../values.ts';
import { cellOf } from './cells.ts';
import type { Cells, ExistingTable, TableColumn } from './table.ts';

/** How far into objects a column such as `maker_address_city` is looked for. */
const MAX_NESTING = 3;
const SHOWN_LENGTH = 60;

const bare = (name: string): string => name.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '') || name;

type Found = Map<TableColumn, { field: string; value: Exact }>;

export class ColumnMapping {
  /** The columns of the URL's key, if each of its fields has one. */
  readonly keyColumns: string[] | undefined;
  readonly #table: ExistingTable;
  readonly #target: Target;
  readonly #refusesNul: boolean;
  readonly #named: [TableColumn, field: string][];
  readonly #byField = new Map<string, TableColumn | undefined>();

  constructor(table: ExistingTable, target: Target, refusesNul: boolean) {
    this.#table = table;
    this.#target = target;
    this.#refusesNul = refusesNul;
    const names = table.columns.map(({ name }) => name);
    this.#named = target.columns.map(([name, field]) => {
      const column = columnLike(name, table.columns);
      if (!column) {
        const advice = didYouMean(name, names) || ` It has ${names.join(', ')}.`;
        throw new SinkError(`It has no column "${name}". Write columns=column:field.${advice}`);
      }
      if (column.filledBy === 'formula') throw new SinkError(`Its column "${name}" is generated, and takes no value.`);
      return [column, field];
    });
    const ofKey = target.key.map(
      (field) => (this.#named.find((pair) => pair[1] === field)?.[0] ?? this.#columnFor(field))?.name,
    );
    this.keyColumns = ofKey.length > 0 && ofKey.every((name) => name !== undefined) ? ofKey : undefined;
  }

  /** Throws an UnfitItemError that names the column. `lack` says why the cells cannot make a new row. */
  cellsOf(row: DatabaseRow): { cells: Cells; lack: string | undefined } {
    const item = parseForDatabase(row.json);
    const found: Found = new Map();
    for (const [column, field] of this.#named) {
      const value = (field.startsWith('@') ? this.#factOf(field, row, item) : undefined) ?? valueAt(item, field);
      if (value !== undefined) found.set(column, { field, value });
    }
    const spare = this.#match(item, '', found, 1);
    if (!this.#named.some(([, field]) => field === '@item')) for (const field of spare) this.#target.onNoColumn(field);
    if (found.size === 0) {
      const [fields, columns] = [Object.keys(item), this.#table.columns.map(({ name }) => name)];
      throw new UnfitItemError(
        `None of its fields (${fields.slice(0, 8).join(', ')}) has a column (${columns.slice(0, 8).join(', ')}). ` +
          'Pair them with columns=column:field in the URL, or choose another table.',
      );
    }
    const cells: Cells = new Map();
    let lack: string | undefined;
    for (const column of this.#table.columns) {
      const { field, value } = found.get(column) ?? {};
      if (value !== undefined && value !== null) cells.set(column.name, this.#convert(column, field!, value));
      else if (column.isNullable && value === null) cells.set(column.name, null);
      else if (!column.isNullable && column.fallback === undefined && !column.filledBy) {
        const why = value === null ? `"${field}" is null` : 'the item has no field for it';
        lack ??= `The column "${column.name}" needs a value, and ${why}.`;
      }
    }
    if (cells.size === 0) throw new UnfitItemError(lack ?? 'It has only nulls, for columns that take none.');
    return { cells, lack: this.#table.hasTriggers ? undefined : lack };
  }

  /** Returns the fields that have a value and no column. */
  #match(object: ExactObject, prefix: string, found: Found, depth: number): string[] {
    const spare: string[] = [];
    for (const [name, value] of Object.entries(object)) {
      const field = prefix + name;
      const column = this.#columnFor(field);
      const rival = column && found.get(column);
      if (column && (!rival || field === column.name)) {
        found.set(column, { field, value });
        if (rival) spare.push(rival.field);
      } else if (value === null || this.#named.some((pair) => pair[1] === field)) continue;
      else if (isExactObject(value) && depth < MAX_NESTING) {
        const before = found.size;
        const inner = this.#match(value, `${field}.`, found, depth + 1);
        const isPartlyHeld = found.size > before || this.#named.some((pair) => pair[1].startsWith(`${field}.`));
        for (const one of isPartlyHeld ? inner : [field]) spare.push(one);
      } else spare.push(field);
    }
    return spare;
  }

  #columnFor(field: string): TableColumn | undefined {
    if (this.#byField.has(field)) return this.#byField.get(field);
    const column = columnLike(field, this.#table.columns);
    const isOpen = column?.filledBy === 'counter' ? this.#target.key.includes(field) : !column?.filledBy;
    const free = isOpen && !this.#named.some(([taken]) => taken === column) ? column : undefined;
    this.#byField.set(field, free);
    return free;
  }

  #factOf(name: string, { url, fetchedAt }: DatabaseRow, item: ExactObject): Exact | undefined {
    const { crawl, spider } = this.#target;
    return valueAt({ url, fetched_at: fetchedAt, crawl, spider, item }, name.slice(1));
  }

  #convert(column: TableColumn, field: string, value: Exclude<Exact, null>): string {
    try {
      return cellOf(value, column.type, this.#refusesNul);
    } catch (error) {
      if (!(error instanceof UnfitItemError)) throw error;
      const text = stringifyExact(value);
      const shown = text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH).replace(/\p{Cs}/u, '')}…` : text;
      const source = field === column.name ? '' : ` of "${field}"`;
      throw new UnfitItemError(
        `The column "${column.name}" is ${column.declared || 'untyped'}, and the value ${shown}${source} ${error.message}.`,
      );
    }
  }
}

/** The column of this very name, or else the one that differs only in case and punctuation. */
function columnLike(name: string, columns: TableColumn[]): TableColumn | undefined {
  const wanted = bare(name);
  const alike = columns.filter((column) => bare(column.name) === wanted);
  return alike.length === 1 ? alike[0] : alike.find((column) => column.name === name);
}
