// `add hooks`: writes the file of hooks. It is the owner's, so the lock has no trace of it.
import { existsSync } from "node:fs";
import path from "node:path";
import { UsageError } from "../../system/errors.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { languages } from "../languages/index.ts";
import { projectOf } from "../languages/project.ts";
import { withoutDeleted } from "../layout.ts";
import { loadLocal } from "../load.ts";
import { holdsLibrary } from "../lock.ts";
import { renderTemplate } from "../render/render.ts";
import { planWith } from "../whole-plan.ts";
import { currentLock } from "./add.ts";

/** Whatever the server would take for its hooks. */
const ENDINGS = { typescript: [".ts", ".mts", ".js", ".mjs"], python: [".py", "/__init__.py"] };

export function decideHooks(dir: string): ProjectChange {
  const lock = currentLock(dir);
  const { settings } = lock;
  if (!holdsLibrary(lock)) {
    throw new UsageError(
      `This project was made by version ${lock.generator}, which runs no hooks. Run \`create-mcp-server update\` first.`,
    );
  }

  const { sourceFolder, extension } = languages[settings.language];
  const stem = `${sourceFolder(settings)}/hooks`;
  const taken = ENDINGS[settings.language].find((each) => existsSync(path.join(dir, stem + each)));
  if (taken) throw new UsageError(`This project has hooks already, in ${stem}${taken}.`);

  const file = `${stem}.${extension}`;
  const text = renderTemplate(`${settings.language}/add/hooks.${extension}`, {}, file);
  return {
    changes: [{ file, text }],
    conflicts: [],
    notices: [`Write your rules in ${file}. As it stands, it allows everything.`],
    settings,
    plan: withoutDeleted(planWith(settings, lock.added), dir, lock),
    warnings: [],
    project: projectOf(dir, { settings, local: loadLocal(dir) }),
    dependenciesChanged: false,
    hostEntryChanged: false,
  };
}
