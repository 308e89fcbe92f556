import {
  completePath,
  listResources,
  locateFile,
  readResource,
  watchFile,
} from "../files/index.ts";
import { resource } from "../mcp/index.ts";

export default resource({
  uri: "file:///{+path}",
  title: "File",
  description: "A file, by its path from the root",
  read: ({ path }, { signal }) => readResource(locateFile(path), signal),
  list: listResources,
  complete: { path: completePath },
  watch: ({ path }, changed) => watchFile(path, changed),
});
