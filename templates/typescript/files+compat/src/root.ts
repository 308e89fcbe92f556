// Kept for your files that import it. Import from "./files/index.ts" instead.
export {
  childOf,
  type Entry,
  locate,
  locateExisting as existing,
  locateFile as existingFile,
  refuseDiskErrors as attempt,
  unlessRefused,
  versionOf,
} from "./files/root.ts";
