import assert from "node:assert/strict";
import { variant } from "../suites/variant.ts";
import { scratchDatabase } from "./postgres.ts";
import { generatePython } from "./python.ts";
import { launchServer } from "./wire.ts";

/** The environment of an empty database that is dropped when the test ends. */
export async function postgresData(t) {
  const { url, drop } = await scratchDatabase();
  t.after(drop);
  return { MCP_DATABASE: url };
}

/** What a server says when it refuses to start, which is never a stack trace. */
export async function failedStart(t, launch, env) {
  const wire = launchServer(t, launch, { env });
  assert.equal(await wire.exited, 1);
  assert.doesNotMatch(wire.stderr, /^\s+at |Traceback/m);
  return wire.stderr;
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
