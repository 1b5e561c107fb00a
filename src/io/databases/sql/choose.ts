import { SinkError } from '../faults.ts';
import type { DatabaseStore, Target } from '../store.ts';
import { ExistingTableStore } from './existing/store.ts';
import type { ExistingTable, TableDialect } from './existing/table.ts';
import { COLUMNS, SqlStore, type SqlDialect } from './store.ts';

/** Once connected, it fills the user's table if the URL names one, and otherwise a table of Dragline's own. */
export function chooseStore(sql: SqlDialect, tables: TableDialect, target: Target): DatabaseStore {
  let store: DatabaseStore;
  return {
    async prepare() {
      await sql.connect();
      const existing = await findExisting(sql, tables, target.table);
      if (!existing && target.columns.length > 0) {
        throw new SinkError('columns= is for a table that you have made, and there is none of this name.');
      }
      store = existing ? new ExistingTableStore(sql, tables, target, existing) : new SqlStore(sql, target);
      await store.prepare();
    },
    sampleId: () => store.sampleId(),
    put: (rows) => store.put(rows),
    remove: (rows) => store.remove(rows),
    commit: (onReplacing) => store.commit(onReplacing),
    close: () => sql.close(),
  };
}

/** The name as it is written comes first, and then as SQL would read it with no quotes. */
async function findExisting(sql: SqlDialect, tables: TableDialect, name: string): Promise<ExistingTable | undefined> {
  const isOurs = (columns: string[]): boolean => COLUMNS.every((column) => columns.includes(column));
  if (isOurs(await sql.columnsOf(name))) return undefined;
  const readings = [...new Set([name, name.toLowerCase()])].map((text) => text.split('.'));
  for (const path of [
    [name],
    ...readings.filter((parts) => parts.length <= 2 && parts[0] !== name && !parts.includes('')),
  ]) {
    const table = await tables.describe(path);
    if (!table) continue;
    // Another writer may be creating Dragline's table just now, and MySQL would then list none of its columns.
    const columns = path[0] === name ? await sql.columnsOf(name) : table.columns.map((column) => column.name);
    return isOurs(columns) ? undefined : table;
  }
  return undefined;
}
