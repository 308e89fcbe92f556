// The domains under templates/domains/.

import { templatesIn } from "../../system/templates.ts";
import type { Choice } from "../choices.ts";
import type { Domain, Operation } from "./domain.ts";
import type { Spec } from "./schema.ts";

function load<Shape>(domain: Choice<"domain">): Shape {
  return JSON.parse(String(templatesIn("domains")[`${domain}.yaml`]));
}

/** Notes and tickets are specs like a user's own. */
export function isBuiltInSpec(domain: string | undefined): domain is "notes" | "tickets" {
  return domain === "notes" || domain === "tickets";
}

export function builtInSpec(domain: "notes" | "tickets"): Spec {
  return load(domain);
}

/**
 * These domains list their operations, and their layers bring the tools.
 * An operation with `when` exists only in a project that has all of those traits.
 */
export function builtInDomain(
  name: "blank" | "files" | "database",
  traits: ReadonlySet<string>,
): Domain {
  const domain = load<
    Omit<Domain, "operations"> & { operations: (Operation & { when?: string[] })[] }
  >(name);
  const operations = domain.operations.filter(({ when = [] }) =>
    when.every((trait) => traits.has(trait)),
  );
  return { ...domain, entities: [], operations };
}
