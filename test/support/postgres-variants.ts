import { variant } from "../suites/variant.ts";
import { scratchDatabase } from "./postgres.ts";

/** The environment of an empty database that is dropped when the test ends. */
export async function postgresData(t) {
  const { url, drop } = await scratchDatabase();
  t.after(drop);
  return { MCP_DATABASE: url };
}

const typescript = {
  name: "TypeScript",
  sqlite: variant("TypeScript", []),
  postgres: variant("TypeScript on PostgreSQL", ["--store", "postgres"], { data: postgresData }),
  /** The README's command, without the file. */
  copyStore: () => ["npm", "run", "-s", "copy-store", "--"],
};

export const languages = [typescript];
