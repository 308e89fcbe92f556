import type { Choice } from "../settings/choices.ts";
import type { Settings } from "../settings/schema.ts";
import { mapSources } from "../settings/sources.ts";
import { type Sources, sourcesOf } from "../sources/index.ts";
import { derivePlan, isWithin, type Plan } from "../sources/plan/derive.ts";
import type { Added } from "./added.ts";

/** The plan of all sources together, each at its own access level, with what was added. */
export function planOf(sources: Sources, added: Added[] = []): Plan {
  const domains = sources.map(({ domain }) => domain);
  const routes = domains.flatMap((domain) => domain.routes ?? []);
  const operations = sources.flatMap(({ domain, settings }) =>
    domain.operations.filter((operation) => isWithin(operation, settings.access)),
  );
  const whole = {
    operations: [...operations, ...added.filter((each) => each.kind === "tool")],
    routes: routes.length > 0 ? routes : undefined,
    addresses: [
      ...domains.flatMap(({ addresses }) => addresses),
      ...added.filter((each) => each.kind === "resource"),
    ],
    workflows: [
      ...domains.flatMap(({ workflows }) => workflows),
      ...added.filter((each) => each.kind === "prompt"),
    ],
    notices: {
      subscribe: domains.some(({ notices }) => notices.subscribe),
      listChanged: domains.some(({ notices }) => notices.listChanged),
    },
    warnings: sources.flatMap(({ domain: { warnings = [] }, names: { name } }) =>
      warnings.map((warning) => (name ? `${name}: ${warning}` : warning)),
    ),
  };
  return derivePlan(whole, "full", sources[0].settings.name);
}

export function planWith(settings: Settings, added: Added[]): Plan {
  return planOf(sourcesOf(settings), added);
}

/** The built-in plan, if every source had this access level. */
export function planAt(settings: Settings, access: Choice<"access">): Plan {
  return planOf(sourcesOf(mapSources(settings, (each) => ({ ...each, access }))));
}
