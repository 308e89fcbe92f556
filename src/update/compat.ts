// Keeps the code working that an owner wrote for a project of 0.1.0. None of it is edited: the server
// goes on loading custom/, and each module that it imports forwards to where that code is now.
import path from "node:path";
import { type Dispute, describeConflict } from "../change/reconcile.ts";
import type { FileSet } from "../disk/files.ts";
import { hashOf, textAt } from "../disk/files.ts";
import { domainOf, kindOf } from "../kinds/index.ts";
import { languages } from "../languages/index.ts";
import type { Added } from "../project/added.ts";
import { additionsInCustom, customIndexOf, renderCustomIndex } from "../project/custom-folder.ts";
import { renderProject } from "../project/files.ts";
import { importedBy } from "../project/imports.ts";
import { hasCustomLayout, lockOf } from "../project/lock.ts";
import type { Lock } from "../project/lock-schema.ts";
import { ownSourceFiles } from "../project/own-files.ts";
import { renderOptional } from "../render/render.ts";
import type { Settings } from "../settings/schema.ts";
import { movedPath } from "./moved-package.ts";

export interface Carried {
  /** What the project's files are compared with: the old lock, less what is now the owner's. */
  old: Lock;
  next: Lock;
  files: FileSet;
}

function sdkToolsOf(settings: Settings): string {
  const file = settings.language === "python" ? "sdk_tools.py" : "sdk-tools.ts";
  return `${languages[settings.language].sourceFolder(settings)}/mcp/${file}`;
}

/** Renders the project, with whatever the owner's code from 0.1.0 still needs. */
export function renderCarrying(
  dir: string,
  old: Lock,
  settings: Settings,
  added: Added[],
  hasViews: boolean,
): Carried {
  const isEdited = (file: string): boolean => {
    const text = textAt(path.join(dir, file));
    return text !== undefined && hashOf(text) !== old.files[file];
  };
  const isCarrying = hasCustomLayout(old) || old.forwarders !== undefined;
  const inCustom = additionsInCustom(dir, added, old.settings);
  const index = customIndexOf(old.settings);
  const hasIndex = textAt(path.join(dir, index)) !== undefined;
  const custom = isCarrying && hasIndex && (inCustom.length > 0 || isEdited(index));
  const sdkToolsFile = sdkToolsOf(old.settings);
  const hasSdkTools = isCarrying && old.settings.runtime === "sdk" && isEdited(sdkToolsFile);
  const compat = { custom, sdkTools: hasSdkTools && settings.runtime === "sdk" };

  const importers: FileSet = new Map();
  for (const [file, text] of ownSourceFiles(dir, old.files)) {
    importers.set(movedPath(file, old.settings, settings), text);
  }
  const { domain, plan, files } = renderProject(settings, compat, hasViews, importers);
  if (!isCarrying) return { old, next: lockOf(files, settings, added), files };

  const hashes = { ...old.files };
  if (compat.sdkTools) delete hashes[sdkToolsFile];
  // Without the SDK those tools would vanish. No file has this hash, which makes that a conflict.
  else if (hasSdkTools) hashes[sdkToolsFile] = "the owner's";

  if (custom) {
    const text = renderCustomIndex(inCustom, settings);
    files.set(customIndexOf(settings), text);
    if (!isEdited(index)) importers.set(customIndexOf(settings), text);
  }

  const forwarders = importedBy(
    importers,
    renderOptional("compat", settings, domain, plan, compat),
  );
  for (const [file, text] of forwarders) files.set(file, text);
  const next = lockOf(files, settings, added);
  if (custom || compat.sdkTools || forwarders.size > 0)
    next.forwarders = [...forwarders.keys()].sort();
  return { old: { ...old, files: hashes }, next, files };
}

/** For an edited source file of 0.1.0: where its code is now, and how to move the edit there. */
export function adviceOnMove(dispute: Dispute, settings: Settings): string | undefined {
  const { file, mine, next } = dispute;
  const language = languages[settings.language];
  const source = language.sourceFolder(settings);
  if (path.posix.dirname(file) !== source) return;

  const folders = `${source}/tools/, resources/ and prompts/`;
  const module = path.posix.basename(file, `.${language.extension}`);
  const steps = `To move your edit, run update --force, which keeps your file as ${file}.orig, and`;
  if (module === "main") {
    const reason = `you edited it, and it now loads ${folders} in place of listing each tool. ${steps} give each tool of yours a file in ${source}/tools/.`;
    return describeConflict(file, reason, mine, next);
  }
  if (module === language.view(settings, domainOf(settings).name).paths.logic) {
    return `${file}: you edited it, and each of its functions now has a file of its own in ${folders}. ${steps} repeat the edit in that file. Later updates leave those files alone.\n`;
  }
  if (module === "catalog" || module === "models") {
    return `${file}: you edited it, and each description and schema now stands in the tool's own file in ${source}/tools/. ${steps} repeat the edit in that file. A change to a field belongs in the spec, in mcp-server.json.\n`;
  }
  const { library } = kindOf(settings);
  if (library && !module.startsWith("_")) {
    return `${file}: you edited it, and its code is now in ${source}/${library}/. ${steps} repeat the edit there.\n`;
  }
}
