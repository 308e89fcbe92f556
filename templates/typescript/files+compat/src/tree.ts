// Kept for your files that import it. Import from "./files/tree.ts" instead.
export { entriesIn, walk } from "./files/tree.ts";
