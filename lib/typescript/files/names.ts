// Which paths a client may use, as far as their spelling tells.
import path from "node:path";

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

export function isUnsafe(name: string, system = path): boolean {
  return system.sep === "\\" && UNSAFE_ON_WINDOWS.test(name);
}
