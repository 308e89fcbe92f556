// Changes the files in a root. A project that only reads does not load this.
export { deleteEntry } from "./delete.ts";
export { replacePassage } from "./edit.ts";
export { moveEntry } from "./move.ts";
export { pathToConfirm, writeAtomically } from "./write.ts";
