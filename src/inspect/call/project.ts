import { existsSync } from "node:fs";
import path from "node:path";
import { buildIfStale } from "../../project/build.ts";
import { languages } from "../../project/languages/index.ts";
import { loadApplied } from "../../project/load.ts";
import { Failure } from "../../system/errors.ts";
import { commandLine } from "../../system/terminal/shell.ts";

/** Brings the project's build up to date, and then runs `open`. */
export async function openProject<Opened>(
  dir: string,
  open: () => Promise<Opened>,
): Promise<Opened> {
  try {
    await buildIfStale(dir);
    return await open();
  } catch (error) {
    // Asked only after a failure, since a workspace may keep the dependencies elsewhere.
    if (error instanceof Failure) {
      requireDependencies(dir);
    }
    throw error;
  }
}

function requireDependencies(dir: string): void {
  const { settings } = loadApplied(dir);
  const language = languages[settings.language];
  const folder = settings.language === "python" ? ".venv" : "node_modules";
  if (!language.needsInstall(settings) || existsSync(path.join(dir, folder))) {
    return;
  }

  const steps = language.steps(settings, process.platform).install;
  const lines = steps.map((words) => `  ${commandLine(words)}`);
  throw new Failure(
    `The project's dependencies are not installed. In ${dir}, run:\n\n${lines.join("\n")}`,
  );
}
