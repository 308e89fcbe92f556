import type { Settings } from "../settings/schema.ts";
import { domainOf } from "../sources/index.ts";
import { derivePlan, type Plan } from "../sources/plan/derive.ts";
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
