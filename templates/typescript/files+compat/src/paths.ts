// Kept for your files that import it. Import from "./files/paths.ts" instead.
export { dataPath } from "./files/paths.ts";
