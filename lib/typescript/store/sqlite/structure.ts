// The SQL of a migration on SQLite.
import type { Structure } from "../engine.ts";
import { baseType } from "../layout.ts";
import { searchTable } from "./dialect.ts";
import { quote } from "./file.ts";

const COLUMN_TYPES: Record<string, string> = { string: "TEXT", array: "TEXT", number: "REAL" };

function columnDefinition(name: string, type: string): string {
  return `${quote(name)} ${COLUMN_TYPES[baseType(type)] ?? "INTEGER"}`;
}

export const structure: Structure = {
  // Opening the file has checked it, and a transaction holds its only lock.
  async claim() {},
  async lockTable() {},

  // All columns come at once, because SQLite reads its whole schema again after each ALTER TABLE.
  async createTable(sql, table, types) {
    const columns = Object.entries(types).map(([name, type]) => columnDefinition(name, type));
    await sql(`CREATE TABLE ${quote(table)} (
      id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, updated_at TEXT NOT NULL,
      ${columns.join(", ")})`);
    await sql(`CREATE VIRTUAL TABLE ${searchTable(table)}
      USING fts5(text, tokenize = 'trigram case_sensitive 1')`);
  },

  async dropTable(sql, table) {
    await sql(`DROP TABLE ${quote(table)}`);
    await sql(`DROP TABLE ${searchTable(table)}`);
  },

  async renameTable(sql, from, to) {
    await sql(`ALTER TABLE ${quote(from)} RENAME TO ${quote(to)}`);
    await sql(`ALTER TABLE ${searchTable(from)} RENAME TO ${searchTable(to)}`);
  },

  async addColumn(sql, table, name, type, initial) {
    await sql(`ALTER TABLE ${quote(table)} ADD COLUMN ${columnDefinition(name, type)}`);
    if (initial !== undefined) {
      await sql(`UPDATE ${quote(table)} SET ${quote(name)} = ?`, initial);
    }
  },

  async changeColumn(sql, table, name, type, convert) {
    await sql(`ALTER TABLE ${quote(table)} RENAME COLUMN ${quote(name)} TO _old`);
    await sql(`ALTER TABLE ${quote(table)} ADD COLUMN ${columnDefinition(name, type)}`);
    await sql(`UPDATE ${quote(table)} SET ${quote(name)} = ${convert("_old")}`);
    await sql(`ALTER TABLE ${quote(table)} DROP COLUMN _old`);
  },

  filterKeys: (name) => quote(name),
  async finish() {},
};
