// Kept for your files that import it. Import from "./files/patterns.ts" instead.
export { foldCase as fold, globMatcher, nameMatches } from "./files/patterns.ts";
