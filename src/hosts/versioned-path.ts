/** A folder named after one release, as Homebrew, Scoop, Nix, Snap and version managers make them. */
const RELEASE_FOLDER = /\d+\.\d+\.\d+[^\\/]*[\\/]|^\/nix\/store\/|^\/snap\/[^/]+\/\d+\//;

/** Whether a program's path is likely to vanish when the program is upgraded. */
export function isVersionedPath(program: string): boolean {
  return RELEASE_FOLDER.test(program);
}
