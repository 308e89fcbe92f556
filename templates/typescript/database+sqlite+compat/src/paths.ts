// Kept for your files that import it. Import from "./database/paths.ts" instead.
export { dataPath } from "./database/paths.ts";
