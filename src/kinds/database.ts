import type { Kind } from "./kind.ts";
import { listedDomain } from "./listed.ts";

export const database: Kind = {
  ...listedDomain("database"),
  library: "database",
  offers: [
    {
      label: "Database",
      hint: "SQL over a database that you have",
      flags: () => ({ domain: "database" }),
    },
  ],
  defaultAccess: "read",
  accessHints: {
    read: "no tool changes anything",
    write: "may change rows",
    full: "may change the schema",
  },
  hasStore: true,
  data: {
    variable: "MCP_DATABASE",
    flag: "database",
    type: "file",
    defaultPath: "data/sample.db",
    question: "SQLite file",
  },
  traits: () => ["freesql"],
};
