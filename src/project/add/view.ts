// `add view`: writes the page for one tool. The update that goes with it brings the code to serve it.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Plan } from "../../sources/plan/derive.ts";
import { UsageError } from "../../system/errors.ts";
import { suggestName } from "../../system/terminal/suggest.ts";
import type { ProjectChange } from "../change/project-change.ts";
import type { Lock } from "../lock-schema.ts";
import { renderTemplate } from "../render/render.ts";
import { viewFileOf } from "../views.ts";
import { planAt, planWith } from "../whole-plan.ts";
import { currentLock } from "./add.ts";
import { toolNames } from "./tool-names.ts";

function explainUnknown(tool: string, names: string[], { settings }: Lock): string {
  const hasTool = ({ tools }: Plan): boolean => tools.some(({ name }) => name === tool);
  if (hasTool(planAt(settings, "full")) && !hasTool(planWith(settings, []))) {
    return `This server has the tool ${tool} only at a higher --access.`;
  }
  const advice = suggestName(tool, names) || " `create-mcp-server call` lists its tools.";
  return `This server has no tool ${JSON.stringify(tool)}.${advice}`;
}

export function checkNewView(dir: string, tool: string): void {
  const lock = currentLock(dir);
  if (lock.format === 1) {
    throw new UsageError(
      "This project has the layout of 0.1.0, which cannot serve views. Run `create-mcp-server update` first.",
    );
  }

  const names = toolNames(dir, lock);
  if (!names.includes(tool)) throw new UsageError(explainUnknown(tool, names, lock));
  if (!/^[^\W_][\w.-]*$/.test(tool)) {
    throw new UsageError(
      `A view's file is named after its tool, and ${tool} is no fit name for one.`,
    );
  }

  const file = viewFileOf(tool, lock.settings);
  if (existsSync(path.join(dir, file))) {
    throw new UsageError(`${tool} has a view already. To start it afresh, delete ${file} first.`);
  }
}

export function withViewPage(change: ProjectChange, tool: string): ProjectChange {
  const file = viewFileOf(tool, change.settings);
  const text = renderTemplate("common/add/view.html", {}, file);
  const notice = `Hosts that have MCP Apps now show the result of ${tool} with ${file}, which is yours to edit.`;
  return {
    ...change,
    changes: [...change.changes, { file, text }],
    notices: [...change.notices, notice],
  };
}
