import { randomUUID } from 'node:crypto';
import { decode, encode } from '../format.ts';
import type { Counts, Entry, Records } from '../ports.ts';
import { type Database, type Sql, startsWith } from './database.ts';

const GET = 'SELECT version, value FROM records WHERE folder = ? AND name = ?';
const INSERT = 'INSERT INTO records (folder, name, version, value) VALUES (?1, ?2, ?3, ?4)';
const CREATE = `${INSERT} ON CONFLICT DO NOTHING`;
const PUT = `${INSERT} ON CONFLICT DO UPDATE SET version = ?3, value = ?4`;
const REPLACE = 'UPDATE records SET version = ?3, value = ?4 WHERE folder = ?1 AND name = ?2 AND version = ?5';
const DELETE = 'DELETE FROM records WHERE folder = ? AND name = ?';
// Names come back as JSON because libsql cuts text short at a NUL.
const LIST = `
  SELECT json_quote(name), version, value FROM records
  WHERE folder = ?1 AND ${startsWith('name', '?2')} ORDER BY name LIMIT ?3`;
const LIST_AFTER = `
  SELECT json_quote(name), version, value FROM records WHERE folder = ?1 AND name > ?2 ORDER BY name LIMIT ?3`;

function entry<Value>(folder: string, name: string, version: string, text: string): Entry<Value> {
  return { name, version, value: decode<Value>(text, `A record in ${folder}`) };
}

function get<Value>(sql: Sql, folder: string, name: string): Entry<Value> | undefined {
  const row = sql.first<[string, string]>(GET, folder, name);
  return row && entry(folder, name, ...row);
}

export function localRecords(database: Database): Records {
  return {
    get: (folder, name) => database.use((sql) => get(sql, folder, name)),

    async swap(folder, name, value, expected) {
      const version = randomUUID();
      const record = [folder, name, version, encode(value)];
      const changes = await database.transaction((sql) =>
        expected === undefined ? sql.run(CREATE, ...record) : sql.run(REPLACE, ...record, expected),
      );
      return changes > 0 ? version : undefined;
    },

    async put(folder, entries) {
      if (entries.length === 0) return;
      const records = entries.map(({ name, value }) => [folder, name, randomUUID(), encode(value)]);
      await database.transaction((sql) => {
        for (const record of records) sql.run(PUT, ...record);
      });
    },

    async delete(folder, names) {
      if (names.length === 0) return;
      await database.transaction((sql) => {
        for (const name of names) sql.run(DELETE, folder, name);
      });
    },

    async deleteIf(folder, name, version) {
      await database.transaction((sql) => sql.run(`${DELETE} AND version = ?`, folder, name, version));
    },

    async list(folder, { prefix = '', limit = Infinity, after } = {}) {
      const most = Math.min(limit, Number.MAX_SAFE_INTEGER);
      const [statement, bound] = after ? [LIST_AFTER, after] : [LIST, prefix];
      const rows = await database.use((sql) => sql.all<[string, string, string]>(statement, folder, bound, most));
      return rows.map(([name, version, text]) => entry(folder, JSON.parse(name) as string, version, text));
    },

    add: (folder, name, amounts) =>
      database.transaction((sql) => {
        // A Map, since a counter may be called "constructor" or "__proto__".
        const counters = new Map(Object.entries(get<Counts>(sql, folder, name)?.value ?? {}));
        for (const [counter, amount] of Object.entries(amounts)) {
          counters.set(counter, (counters.get(counter) ?? 0) + amount);
        }
        const totals = Object.fromEntries(counters);
        sql.run(PUT, folder, name, randomUUID(), encode(totals));
        return totals;
      }),
  };
}
