// Deletes one file or one empty folder.
import { lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { checkMayWrite, Refusal } from "../mcp/index.ts";
import { type Entry, refuseDiskErrors } from "./root.ts";

/** A link is deleted itself, not what it points to. */
export function deleteEntry({ path, location }: Entry): void {
  checkMayWrite();
  if (path === ".") {
    throw new Refusal("The root cannot be deleted.");
  }

  refuseDiskErrors(path, () => {
    if (lstatSync(location).isDirectory()) {
      rmdirSync(location);
    } else {
      unlinkSync(location);
    }
  });
}
