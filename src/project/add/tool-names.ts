// The tools that a project has now, as its files show them.
import { sourceOf } from "../layout.ts";
import type { Lock } from "../lock-schema.ts";
import { namesInFolder } from "../views.ts";

const TOOL_FILE = /(?<!\.(d|test|spec))\.(m?[jt]s|py)$/;

export function toolNames(dir: string, lock: Lock): string[] {
  return [
    ...namesInFolder(dir, lock.settings, "tools", TOOL_FILE),
    ...lock.added.filter(({ kind }) => kind === "tool").map(({ name }) => name),
  ];
}

/** Those that the owner wrote or added, and that no update renders. */
export function ownToolNames(dir: string, lock: Lock): string[] {
  const isRendered = (name: string): boolean =>
    sourceOf({ kind: "tool", name }, lock.settings) in lock.files;
  return toolNames(dir, lock).filter((name) => !isRendered(name));
}
