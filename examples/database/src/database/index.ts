// What a tool needs to work with the database. `readRows` runs SQL as it is given, so
// put whatever comes from a client in `params`.
import { openDatabase } from "../../vendor/database/index.ts";
import { sqlite } from "../../vendor/database/sqlite/index.ts";
import { createSample } from "../../vendor/database/sqlite/sample.ts";

export * from "../../vendor/database/index.ts";

const database = openDatabase({
  name: "database",
  engine: sqlite({
    variable: "MCP_DATABASE",
    defaultPath: "data/sample.db",
    serverName: "database",
    create: createSample,
  }),
  access: "read",
});

export const { readRows, readPage, prepare, checkQuery } = database;
export const { listTables, searchTables, completeTable, tableUri } = database;
export const { describeTable, describeSchema } = database;
