import { variant } from "../suites/variant.ts";
import { scratchDatabase } from "./postgres.ts";
import { generatePython } from "./python.ts";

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

const inPython =
  (flags) =>
  (more = []) =>
    generatePython([...flags, ...more]);

const python = {
  name: "Python",
  sqlite: variant("Python", [], { create: inPython([]) }),
  postgres: variant("Python on PostgreSQL", [], {
    create: inPython(["--store", "postgres"]),
    data: postgresData,
  }),
  copyStore: ({ launch }) => [launch.command, "-m", "server_mcp.copy_store"],
};

export const languages = [typescript, python];
