// Kept for your files that import it. Import from "./files/index.ts" instead.
export { moveEntry as move, replacePassage, writeAtomically } from "./files/index.ts";
