import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { typedPath } from "../../system/disk/files.ts";
import type { Kind, Subject } from "../kind.ts";
import { listedDomain } from "../listed.ts";
import { holdsDocuments } from "./documents.ts";

const listed = listedDomain("files");

function read(flags: ProjectFlags, before?: Settings): Subject | undefined {
  const namesOtherSource = [flags.spec, flags.entity, flags.openapi].some(
    (flag) => flag !== undefined,
  );
  const domain = flags.domain ?? (namesOtherSource ? undefined : before?.domain);
  if (domain !== "files") return undefined;

  const byDefault = () =>
    before?.domain === domain
      ? before.documents
      : flags.root && holdsDocuments(typedPath(flags.root));
  return { domain, documents: (flags.documents ?? byDefault()) || undefined };
}

/** A glob that can match nothing would leave its files served. */
function problemIn(settings: Settings): string | undefined {
  for (const list of ["hide", "show"] as const) {
    for (const glob of settings[list] ?? []) {
      if (/\\|^(~|[a-z]:)\/|^[!/]|(^|\/)\.\.(\/|$)/i.test(glob)) {
        return `--${list} ${glob} would match nothing. Write a name, or a path from the root with forward slashes.`;
      }
    }
  }
  return listed.problemIn(settings);
}

export const files: Kind = {
  ...listed,
  read,
  problemIn,
  // The index of its search is a SQLite file.
  traits: ({ documents }) => (documents ? ["sqlite", "documents"] : ["sqlite"]),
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
  stricterDefaults: () => [
    "Names that start with a dot, and well-known secrets such as *.pem and *.env, are now off limits. To serve one, run update --show GLOB.",
  ],
  data: {
    variable: "MCP_ROOT",
    flag: "root",
    type: "folder",
    defaultPath: "data",
    question: "Folder to serve",
  },
};
