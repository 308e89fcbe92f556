// Moves a file or a folder, and never replaces anything.

import { dirname, join, sep } from "node:path";
import { checkMayWrite, Refusal } from "../../mcp/index.ts";
import { fs } from "../../mcp/project.ts";
import { namesBetween } from "../names.ts";
import { foldCase } from "../patterns.ts";
import { type Entry, refuseDiskErrors } from "../root.ts";

function inodeOf({ path, location }: Entry): bigint {
  return refuseDiskErrors(path, () => fs.lstatSync(location, { bigint: true }).ino);
}

/** Where case is ignored, a file's new spelling seems to be taken, by the file itself. */
function isRespelling(source: Entry, destination: Entry): boolean {
  return (
    source.path !== destination.path &&
    foldCase(source.path) === foldCase(destination.path) &&
    inodeOf(source) === inodeOf(destination)
  );
}

/** Whether something in the folder is off limits only because of where it is now. */
function wouldUncover({ root, target, path }: Entry, destination: Entry): boolean {
  if (!root.hidden.dependsOnFolders) {
    return false;
  }
  const from = namesBetween(root.paths.real, target) ?? [];
  const to = namesBetween(root.paths.real, destination.location) ?? [];

  const holdsAny = (below: string[]): boolean =>
    fs.readdirSync(join(target, ...below), { withFileTypes: true }).some((child) => {
      const names = [...below, child.name];
      const isUncovered =
        root.hidden.has([...from, ...names]) && !root.hidden.has([...to, ...names]);
      return isUncovered || (child.isDirectory() && holdsAny(names));
    });
  return refuseDiskErrors(path, () => holdsAny([]));
}

/** A link is moved itself, not what it points to. */
export function moveEntry(source: Entry, destination: Entry): void {
  checkMayWrite();
  if (destination.stats && !isRespelling(source, destination)) {
    throw new Refusal(`${destination.path} exists. Choose a free path.`);
  }
  // Where case is ignored, a target may differ from its location in spelling alone.
  const isLink = refuseDiskErrors(source.path, () =>
    fs.lstatSync(source.location),
  ).isSymbolicLink();
  if (source.path === "." || (!isLink && destination.location.startsWith(source.target + sep))) {
    throw new Refusal(`${source.path} cannot be moved into itself.`);
  }

  const folder = dirname(destination.location);
  if (isLink && folder !== dirname(source.location)) {
    throw new Refusal(`${source.path} is a link, which might break in another folder.`);
  }
  if (!isLink && source.stats?.isDirectory() && wouldUncover(source, destination)) {
    throw new Refusal(
      `${source.path} holds files that are off limits, and must stay where they are.`,
    );
  }

  refuseDiskErrors(destination.path, () => fs.mkdirSync(folder, { recursive: true }));
  refuseDiskErrors(source.path, () => fs.renameSync(source.location, destination.location));
}
