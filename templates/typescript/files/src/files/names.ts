// Which paths a client may use, as far as their spelling tells.
import path from "node:path";
import { Refusal } from "../mcp/index.ts";
import { nameMatches } from "./patterns.ts";

/** Names that are out of reach at any depth and in any case. The last is a write in progress. */
const OFF_LIMITS = [".git", ".env*", ".mcp-tmp-*"];

for (const pattern of OFF_LIMITS) {
  if (/[\\/]/.test(pattern)) {
    throw new Refusal(`OFF_LIMITS takes names, not paths: ${pattern} would hide nothing.`);
  }
}

/** Streams (`a:b`), devices, and endings that Windows drops, so that `.git.` would open `.git`. */
const UNSAFE_ON_WINDOWS =
  /[<>:"|?*\p{Cc}]|[. ]$|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/iu;

/** The names that lead from `root` to `target`, or nothing if it lies outside. */
export function namesBetween(root: string, target: string, system = path): string[] | undefined {
  const relative = system.relative(root, system.resolve(root, target));
  const names = relative.split(system.sep).filter(Boolean);
  const isOutside = names[0] === ".." || system.isAbsolute(relative);
  return isOutside ? undefined : names;
}

export function isAllowed(name: string, system = path): boolean {
  if (system.sep === "\\" && UNSAFE_ON_WINDOWS.test(name)) {
    return false;
  }
  return !OFF_LIMITS.some((pattern) => nameMatches(pattern, name));
}
