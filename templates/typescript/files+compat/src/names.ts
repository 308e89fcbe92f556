// Kept for your files that import it. Import from "./files/names.ts" instead.
export { isAllowed, namesBetween } from "./files/names.ts";
