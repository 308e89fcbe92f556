// The part of a row that is the same for every domain that lists its operations in templates/domains/.
import { builtInDomain } from "../settings/spec/built-in.ts";
import type { Kind } from "./kind.ts";
import { namesOf } from "./names.ts";

export function listedDomain(
  name: "blank" | "files" | "database",
): Pick<Kind, "name" | "noun" | "read" | "owns" | "problemIn" | "domainOf"> {
  return {
    name,
    noun: `the ${name} domain`,
    read: ({ domain }) => (domain === name ? { domain } : undefined),
    owns: ({ domain, openapi }) => domain === name && !openapi,
    problemIn: ({ spec }) => spec && `The ${name} domain takes no spec.`,
    domainOf(settings, traits) {
      const { prefix, own, scheme } = namesOf(settings);
      return builtInDomain(name, traits, { source: prefix, own, scheme });
    },
  };
}
