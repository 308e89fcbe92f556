// What a tool needs to work with the database. `readRows` runs SQL as it is given, so
// put whatever comes from a client in `params`.
export { readRows } from "./engine.ts";
export { type Param, type Rows, rowsSchema, type Statement } from "./rows.ts";
export { checkQuery, paramsSchema } from "./statement.ts";
export { completeTable, describeSchema, describeTable, listTables, tableUri } from "./tables.ts";
