// What `add` has written, as the lock remembers it. The code itself belongs to the user.
import { camelCase } from "change-case";
import * as z from "zod/mini";
import type { Choice } from "../choices.ts";
import { domainOf } from "../kinds/index.ts";
import { derivePlan, type Plan } from "../plan/derive.ts";
import type { Settings } from "../settings/schema.ts";

const kinds = ["tool", "resource", "prompt"] as const;
export const effects = ["read", "add", "change", "delete"] as const;

const common = {
  name: z.string().check(z.regex(/^[a-z][a-z\d_]*$/)),
  title: z.string(),
  description: z.string(),
};

export const addedSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("tool"),
    ...common,
    effect: z.enum(effects),
    repeatable: z.boolean(),
    external: z.boolean(),
  }),
  z.strictObject({ kind: z.literal("resource"), ...common, uri: z.string() }),
  z.strictObject({
    kind: z.literal("prompt"),
    ...common,
    arguments: z.array(
      z.strictObject({ name: z.string(), description: z.string(), required: z.boolean() }),
    ),
  }),
]);

export type Added = z.infer<typeof addedSchema>;
export type Kind = Added["kind"];

/** The file that lists what is in custom/. */
export const isIndex = (file: string): boolean => /\/custom\/(index\.ts|__init__\.py)$/.test(file);

/** The kind is part of each name, so that none is a keyword or a name that Windows reserves. */
export function namesOf(
  { kind, name }: Pick<Added, "kind" | "name">,
  language: Choice<"language">,
): { identifier: string; module: string; file: string } {
  const words = `${name}_${kind}`;
  if (language === "python") return { identifier: words, module: words, file: `${words}.py` };
  const module = words.replaceAll("_", "-");
  return { identifier: camelCase(words), module, file: `${module}.ts` };
}

/** What the index's template reads. */
export function addedView(added: Added[], language: Choice<"language">): object {
  const all = added.map((each) => ({ ...each, ...namesOf(each, language) }));
  // The order in which both languages' linters want imports.
  const key = ({ module }: { module: string }): string =>
    module.replace(/\d+/g, (digits) => digits.padStart(48, "0"));
  return {
    modules: all.toSorted((a, b) => (key(a) < key(b) ? -1 : 1)),
    tables: kinds.map((kind) => ({ kind, entries: all.filter((each) => each.kind === kind) })),
  };
}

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
