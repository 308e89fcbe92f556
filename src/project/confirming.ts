// Checks the names under `confirm`. A wrong one would leave a tool running unasked.

import { type Choice, choices } from "../settings/choices.ts";
import { SETTINGS_FILE } from "../settings/files.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import type { Settings } from "../settings/schema.ts";
import { UsageError } from "../system/errors.ts";
import { suggestName } from "../system/terminal/suggest.ts";
import { planAt, planWith } from "./whole-plan.ts";

const MAX_LISTED_TOOLS = 12;

/** With no access given, each source has its own. */
function builtInTools(settings: Settings, access?: Choice<"access">): string[] {
  const plan = access ? planAt(settings, access) : planWith(settings, []);
  return plan.tools.map(({ name }) => name);
}

function adviceOnUnknown(name: string, settings: Settings): string {
  const tools = builtInTools(settings);
  const listing = tools.length <= MAX_LISTED_TOOLS ? ` Its tools are ${tools.join(", ")}.` : "";
  return suggestName(name, builtInTools(settings, "full")) || listing;
}

/** `ownTools` are those that the owner wrote. */
export function checkConfirming(
  settings: Settings,
  flags: ProjectFlags,
  ownTools: string[] = [],
): void {
  if (!settings.confirm) return;
  const place = flags.confirm ? "--confirm" : `"confirm" in ${SETTINGS_FILE}`;
  const fix = flags.confirm ? "" : " Give the right list with --confirm, or use --no-confirm.";
  const levels = choices.access.map((access) => ({
    access,
    tools: builtInTools(settings, access),
  }));

  for (const name of settings.confirm) {
    if (ownTools.includes(name)) {
      const call = settings.language === "python" ? "context.confirm" : "await context.confirm";
      throw new UsageError(
        `${place}: ${name} is your own tool, which no update changes. To make it ask, start its function with \`${call}("...")\`.${fix}`,
      );
    }
    const having = levels.filter(({ tools }) => tools.includes(name)).map(({ access }) => access);
    if (having.length === 0) {
      throw new UsageError(
        `${place}: this server has no tool ${JSON.stringify(name)}.${adviceOnUnknown(name, settings)}${fix}`,
      );
    }
    // A stored name outlasts a lower access, so that the tool asks again when it comes back.
    if ((flags.confirm || []).includes(name) && !builtInTools(settings).includes(name)) {
      throw new UsageError(`${place}: ${name} needs a higher access. Add --access ${having[0]}.`);
    }
  }
}
