// Moves a file or a folder, and never replaces anything.
import { lstatSync, mkdirSync, renameSync } from "node:fs";
import { dirname, sep } from "node:path";
import { Refusal } from "../mcp/index.ts";
import { foldCase } from "./patterns.ts";
import { type Entry, refuseDiskErrors } from "./root.ts";

function inodeOf({ path, location }: Entry): bigint {
  return refuseDiskErrors(path, () => lstatSync(location, { bigint: true }).ino);
}

/** Where case is ignored, a file's new spelling seems to be taken, by the file itself. */
function isRespelling(source: Entry, destination: Entry): boolean {
  return (
    source.path !== destination.path &&
    foldCase(source.path) === foldCase(destination.path) &&
    inodeOf(source) === inodeOf(destination)
  );
}

/** A link is moved itself, not what it points to. */
export function moveEntry(source: Entry, destination: Entry): void {
  if (destination.stats && !isRespelling(source, destination)) {
    throw new Refusal(`${destination.path} exists. Choose a free path.`);
  }
  if (source.path === "." || destination.location.startsWith(source.location + sep)) {
    throw new Refusal(`${source.path} cannot be moved into itself.`);
  }

  const folder = dirname(destination.location);
  const isLink = source.target !== source.location;
  if (isLink && folder !== dirname(source.location)) {
    throw new Refusal(`${source.path} is a link, which might break in another folder.`);
  }

  refuseDiskErrors(destination.path, () => mkdirSync(folder, { recursive: true }));
  refuseDiskErrors(source.path, () => renameSync(source.location, destination.location));
}
