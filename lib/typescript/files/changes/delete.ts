// Deletes one file or one empty folder.

import { checkMayWrite, Refusal } from "../../mcp/index.ts";
import { fs } from "../../mcp/project.ts";
import { type Entry, refuseDiskErrors } from "../root.ts";

/** A link is deleted itself, not what it points to. */
export function deleteEntry({ path, location }: Entry): void {
  checkMayWrite();
  if (path === ".") {
    throw new Refusal("The root cannot be deleted.");
  }

  refuseDiskErrors(path, () => {
    if (fs.lstatSync(location).isDirectory()) {
      fs.rmdirSync(location);
    } else {
      fs.unlinkSync(location);
    }
  });
}
