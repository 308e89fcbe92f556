// What an update does about the owner's code when the library moves out of src/.
import path from "node:path";
import type { Settings } from "../../settings/schema.ts";
import { hashOf } from "../../system/disk/files.ts";
import type { Reconciled } from "../change/reconcile.ts";
import { importsOf } from "../imports.ts";
import { languages } from "../languages/index.ts";
import type { Lock } from "../lock-schema.ts";
import { ownSourceFiles } from "../own-files.ts";
import { withImportsFromIndex } from "./moved-imports.ts";
import { movedPath } from "./moved-package.ts";

/** Where 0.1.0 had the owner's tools, within the source folder. */
const NO_LONGER_LOADED = /^(custom\/|mcp\/sdk[-_]tools\.)/;

function whyUnserved(file: string, text: string, old: Lock, next: Lock): string | undefined {
  const source = languages[old.settings.language].sourceFolder(old.settings);
  const usedCustom = old.format === 1 || old.forwarders !== undefined;
  if (usedCustom && NO_LONGER_LOADED.test(path.posix.relative(source, file))) {
    return `the server would no longer load it. Run update --force, make a file for each of its tools with \`create-mcp-server add tool NAME\`, and move the code there from ${file}.orig`;
  }

  const isGone = (module: string): boolean =>
    module in old.files && !hasModule(next, movedPath(module, old.settings, next.settings));
  const gone = importsOf(file, text).filter(isGone);
  if (gone.length === 0) return;
  return `it imports ${gone.join(" and ")}, which the project would no longer have. Import only what README.md shows, or run update --force and then bring the code back from ${file}.orig`;
}

/** In Python, a module and a package of one name answer the same import. */
function hasModule({ files }: Lock, module: string): boolean {
  return module in files || module.replace(/\.py$/, "/__init__.py") in files;
}

/** Adds to `result` the imports that can be rewritten, and a conflict for each file that would break. */
export function carryOwnCode(dir: string, old: Lock, next: Lock, result: Reconciled): void {
  for (const [file, text] of ownSourceFiles(dir, old.files)) {
    const target = movedPath(file, old.settings, next.settings);
    const change = result.changes.findLast((each) => each.file === target);
    const isOnlyMoved = Buffer.isBuffer(change?.text);
    if (change && !isOnlyMoved) continue;

    const rewritten = withImportsFromIndex(file, text);
    const reason = whyUnserved(file, rewritten, old, next);
    if (reason) {
      result.conflicts.push(`${file}: ${reason}.\n`);
      result.changes.push({ file: target });
    } else if (rewritten !== text) {
      if (change) change.text = rewritten;
      else result.changes.push({ file, text: rewritten, replaces: hashOf(text) });
    }
  }
}

/** For an edited source file of 0.1.0, whose logic and catalog had every tool in one file. */
export function adviceOnMove(file: string, settings: Settings): string | undefined {
  const source = languages[settings.language].sourceFolder(settings);
  if (!file.startsWith(`${source}/`)) return;
  return `${file}: you edited it, and each tool now has a file of its own in ${source}/tools/, with its description and schemas. Run update --force, and repeat your edit from ${file}.orig there. A tool that you wrote gets its file from \`create-mcp-server add tool NAME\`, and a change to a field belongs in the spec, in mcp-server.json.\n`;
}
