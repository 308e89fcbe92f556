// The entry that `install --dev` writes: this program, in front of the project.
import path from "node:path";
import fs from "fs-extra";
import { version } from "../../../package.json";
import { type Machine, pathsOf, thisMachine } from "../../hosts/files.ts";
import { isInside } from "../../hosts/host-launch.ts";
import { nodePath } from "../../project/languages/node-path.ts";
import type { Project } from "../../settings/project.ts";

/** Where npx, `pnpm dlx`, `yarn dlx` and bunx unpack a package, until their next clean-up. */
const RUNNER_CACHE = /[\\/](_npx|dlx|dlx-\d+|bunx-[^\\/]+)[\\/]/;
const PROGRAM = path.join("bin", "create-mcp-server.js");

export function dataFolder(machine: Machine): string {
  const { platform, env, home } = machine;
  const { join, isAbsolute } = pathsOf(machine);
  if (platform === "win32") return env.LOCALAPPDATA || join(home, "AppData", "Local");
  const chosen = env.XDG_DATA_HOME ?? "";
  return isAbsolute(chosen) ? chosen : join(home, ".local", "share");
}

/** The package has no dependencies, so these three are all of it. */
function copyPackage(from: string, to: string): void {
  fs.ensureDirSync(path.dirname(to));
  const draft = fs.mkdtempSync(`${to}-`);
  try {
    for (const part of ["package.json", "bin", "dist"]) {
      fs.copySync(path.join(from, part), path.join(draft, part));
    }
    fs.moveSync(draft, to, { overwrite: true });
  } finally {
    fs.removeSync(draft);
  }
}

/** This program or, if it runs from a cache, a copy that stays. */
function lastingProgram(dryRun: boolean): string {
  const running = fs.realpathSync(process.argv[1] ?? "");
  if (!RUNNER_CACHE.test(running)) return running;

  const copy = path.join(dataFolder(thisMachine()), "create-mcp-server", version);
  const program = path.join(copy, PROGRAM);
  if (!dryRun && !fs.existsSync(program)) copyPackage(path.join(running, "..", ".."), copy);
  return program;
}

/** The project as a host sees it through `dev`. */
export function devProject(project: Project, dryRun: boolean): Project {
  const { dir, language, launch } = project;
  // A desktop app may have no PATH on which `dev` could find Python.
  const usesSystemPython = language === "python" && !isInside(dir, launch.command);
  const python = usesSystemPython ? ["--python", launch.command] : [];
  const args = [lastingProgram(dryRun), "dev", dir, ...python];
  return { ...project, launch: { command: nodePath(), args, env: launch.env } };
}
