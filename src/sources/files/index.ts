import type { Kind } from "../kind.ts";
import { listedDomain } from "../listed.ts";

export const files: Kind = {
  ...listedDomain("files"),
  library: "files",
  packages: ["data", "files"],
  offers: [{ label: "Files", hint: "a folder that you have", flags: () => ({ domain: "files" }) }],
  defaultAccess: "read",
  accessHints: {
    read: "no tool changes anything",
    write: "no tool deletes",
    full: "may delete too",
  },
  canHide: true,
  hasStore: false,
  data: {
    variable: "MCP_ROOT",
    flag: "root",
    type: "folder",
    defaultPath: "data",
    question: "Folder to serve",
  },
};
