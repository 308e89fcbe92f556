// Kept for your files that import it. Import from "./store/paths.ts" instead.
export { dataPath } from "./store/paths.ts";
