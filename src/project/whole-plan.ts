import { domainOf } from "../kinds/index.ts";
import { derivePlan, type Plan } from "../plan/derive.ts";
import type { Settings } from "../settings/schema.ts";
import type { Added } from "./added.ts";

/** The plan of the domain together with what was added. */
export function planWith(settings: Settings, added: Added[]): Plan {
  const domain = domainOf(settings);
  // An added tool is there whatever the access level.
  const operations = added.flatMap((each) =>
    each.kind === "tool" ? { ...each, access: "read" as const } : [],
  );
  const whole = {
    ...domain,
    operations: [...domain.operations, ...operations],
    addresses: [...domain.addresses, ...added.filter((each) => each.kind === "resource")],
    workflows: [...domain.workflows, ...added.filter((each) => each.kind === "prompt")],
  };
  return derivePlan(whole, settings.access, settings.name);
}
