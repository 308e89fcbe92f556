// Everything that a tool, resource or prompt needs from the store. Start with `tables`.
import { openStore } from "../../vendor/store/index.ts";
import { sqlite } from "../../vendor/store/sqlite/index.ts";
import { entities } from "../entities.ts";

export * from "../../vendor/store/history/schemas.ts";
export * from "../../vendor/store/index.ts";

const engine = sqlite({
  variable: "MCP_DATABASE",
  defaultPath: "data/store.db",
  serverName: "notes",
});

export const store = await openStore({ entities, engine });
export const { tables, transaction, history } = store;
