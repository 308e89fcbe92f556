// The domains under templates/domains/.

import { templatesIn } from "../../system/templates.ts";
import type { Choice } from "../choices.ts";
import type { Domain, Operation } from "./domain.ts";
import type { Spec } from "./schema.ts";

function load<Shape>(domain: Choice<"domain">, words: Record<string, string> = {}): Shape {
  const text = String(templatesIn("domains")[`${domain}.yaml`]);
  return JSON.parse(text.replace(/__([a-z]+)__/g, (whole, key: string) => words[key] ?? whole));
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
 * Each of `words` takes the place of `__key__` in the file.
 */
export function builtInDomain(
  name: "blank" | "files" | "database",
  traits: ReadonlySet<string>,
  words: Record<string, string>,
): Domain {
  const domain = load<
    Omit<Domain, "operations"> & { operations: (Operation & { when?: string[] })[] }
  >(name, words);
  const operations = domain.operations.filter(({ when = [] }) =>
    when.every((trait) => traits.has(trait)),
  );
  return { ...domain, entities: [], operations };
}
