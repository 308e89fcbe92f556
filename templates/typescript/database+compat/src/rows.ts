// Kept for your files that import it. Import from "./database/index.ts" instead.
export { type Rows, refusedByDatabase, type Value } from "./database/rows.ts";
