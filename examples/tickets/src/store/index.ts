// Everything that a tool, resource or prompt needs from the store. Start with `tables`.
import { openStore } from "../../vendor/store/index.ts";
import { postgres } from "../../vendor/store/postgres/index.ts";
import { entities } from "../entities.ts";

export * from "../../vendor/store/history/schemas.ts";
export * from "../../vendor/store/index.ts";
export { queryInputSchema, queryOutputSchema } from "../../vendor/store/query/schemas.ts";

const engine = postgres();

export const store = await openStore({ entities, engine });
export const { tables, transaction, history } = store;
