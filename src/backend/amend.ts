import type { Records } from './ports.ts';

/**
 * Reads a record, changes it and writes it back, starting again if someone else wrote first.
 * `change` returns undefined to leave the record alone. Resolves to the value that the record then has.
 */
export async function amend<Value>(
  records: Records,
  folder: string,
  name: string,
  change: (current: Value | undefined) => Value | undefined,
): Promise<Value | undefined> {
  for (;;) {
    const current = await records.get<Value>(folder, name);
    const changed = change(current?.value);
    if (changed === undefined) return current?.value;
    if (await records.swap(folder, name, changed, current?.version)) return changed;
  }
}
