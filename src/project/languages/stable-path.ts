// A host's entry names an interpreter by its path, which should outlive the next upgrade.
import { existsSync, realpathSync } from "node:fs";
import { pathsOf } from "../../hosts/files.ts";
import { isVersionedPath } from "../../hosts/versioned-path.ts";

/** All that the choice depends on. */
export interface System {
  platform: NodeJS.Platform;
  searchPath: string;
  /** Where a path leads, or undefined if nothing is there. */
  resolve(file: string): string | undefined;
}

export function thisSystem(): System {
  return {
    platform: process.platform,
    searchPath: process.env.PATH ?? "",
    resolve: (file) => (existsSync(file) ? realpathSync.native(file) : undefined),
  };
}

/** Links that fnm, nvm, direnv, Yarn, Bun and npm make for one shell, one folder or one run. */
const SHORT_LIVED =
  /[\\/](fnm_multishells|\.nvm[\\/]current|\.direnv|xfs-\w+|yarn--[^\\/]+|bun-node[^\\/]*|node_modules)[\\/]/;

function isShortLived(program: string, system: System): boolean {
  const virtualEnvironment = pathsOf(system).join(program, "..", "..", "pyvenv.cfg");
  return SHORT_LIVED.test(program) || system.resolve(virtualEnvironment) !== undefined;
}

/** The links that package managers keep up to date, which need not be on the PATH. */
function managedLinks(program: string, name: string): string[] {
  return [
    program.replace(/\/Cellar\/.*/, `/bin/${name}`),
    program.replace(/\/Cellar\/([^/]+)\/[^/]+/, "/opt/$1"),
    program.replace(/^(\/snap\/[^/]+)\/\d+/, "$1/current"),
    program.replace(/(\\scoop\\apps\\[^\\]+)\\[^\\]+/i, "$1\\current"),
  ];
}

/** The files called `name` that the PATH could mean, whether or not they exist. */
export function onSearchPath(name: string, system: System): string[] {
  const { delimiter, isAbsolute, join } = pathsOf(system);
  const folders = system.searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name));
}

/** A lasting link to the same file, if `program` is not one and there is one. */
export function stablePath(program: string, system: System = thisSystem()): string {
  const isLasting = (file: string): boolean =>
    !isVersionedPath(file) && !isShortLived(file, system);
  if (isLasting(program)) return program;

  const target = system.resolve(program) ?? program;
  const name = pathsOf(system).basename(program);
  const candidates = [...onSearchPath(name, system), ...managedLinks(target, name)];
  return candidates.find((link) => system.resolve(link) === target && isLasting(link)) ?? target;
}
