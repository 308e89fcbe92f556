// Kept for your files that import it. Import from "./store/index.ts" instead.
export { tables } from "./store/index.ts";
