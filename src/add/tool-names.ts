// The tools that a project has now, as its files show them.
import path from "node:path";
import { customIndexOf } from "../project/custom-folder.ts";
import { sourceOf } from "../project/layout.ts";
import type { Lock } from "../project/lock-schema.ts";
import { ownSourceFiles } from "../project/own-files.ts";
import { namesInFolder } from "../project/views.ts";
import { namesIn } from "./hand-written.ts";

const TOOL_FILE = /(?<!\.(d|test|spec))\.(m?[jt]s|py)$/;

/** The tools that the owner wrote into the tables of custom/, for 0.1.0. */
function handWrittenTools(dir: string, { files, settings }: Lock): string[] {
  const folder = `${path.posix.dirname(customIndexOf(settings))}/`;
  const extension = settings.language === "python" ? "py" : "ts";
  return [...ownSourceFiles(dir, files)]
    .filter(([file]) => file.startsWith(folder))
    .flatMap(([, text]) => namesIn(text, extension, "tool"));
}

export function toolNames(dir: string, lock: Lock): string[] {
  return [
    ...namesInFolder(dir, lock.settings, "tools", TOOL_FILE),
    ...lock.added.filter(({ kind }) => kind === "tool").map(({ name }) => name),
    ...handWrittenTools(dir, lock),
  ];
}

/** Those that the owner wrote or added, and that no update renders. */
export function ownToolNames(dir: string, lock: Lock): string[] {
  const isRendered = (name: string): boolean =>
    sourceOf({ kind: "tool", name }, lock.settings) in lock.files;
  return toolNames(dir, lock).filter((name) => !isRendered(name));
}
