// Two hosts cannot start a command whose paths hold a space, so they get it in another form.
import path from "node:path";
import type { Choice } from "../settings/choices.ts";
import type { Project } from "../settings/project.ts";
import type { HostLaunch } from "./table.ts";

/** What cmd splits at or acts on. */
const SHELL_SYNTAX = /[\s&^%]/;

export function isInside(folder: string, file: string): boolean {
  return file.startsWith(`${folder}/`) || file.startsWith(`${folder}\\`);
}

/** On Windows, Cline's CLI joins the command and its arguments, unquoted, for cmd to run. */
function goesThroughShell(id: Choice<"host">, dir: string): boolean {
  return id === "cline" && /^([A-Za-z]:|\\)\\/.test(dir);
}

function foundByPath(launch: HostLaunch): HostLaunch {
  const { dir, base } = path.win32.parse(launch.command);
  return { ...launch, command: base, env: { ...launch.env, PATH: dir } };
}

function startedIn(dir: string, launch: HostLaunch): HostLaunch {
  const relative = (word: string): string =>
    word === dir || isInside(dir, word) ? `.${word.slice(dir.length)}` : word;
  return {
    ...launch,
    command: relative(launch.command),
    args: launch.args.map(relative),
    cwd: dir,
  };
}

/** The command that this host is given, before any workspace variable stands in for a path. */
export function launchFor(id: Choice<"host">, { launch, dir }: Project): HostLaunch {
  if (id === "trae" && launch.command.includes(" ")) return foundByPath(launch);
  if (!goesThroughShell(id, dir)) return launch;

  const started = SHELL_SYNTAX.test(dir) ? startedIn(dir, launch) : launch;
  return SHELL_SYNTAX.test(started.command) ? foundByPath(started) : started;
}

/** The arguments that the host's shell would still break. */
export function brokenArguments(id: Choice<"host">, project: Project): string[] {
  if (!goesThroughShell(id, project.dir)) return [];
  return launchFor(id, project).args.filter((word) => SHELL_SYNTAX.test(word));
}
