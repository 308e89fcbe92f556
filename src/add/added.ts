// What `add` has written, as the lock remembers it. The code itself belongs to the user.
import { camelCase } from "change-case";
import * as z from "zod/mini";
import { annotationsOf, type Plan, reasonOf } from "../plan/derive.ts";
import type { Choice } from "../project/choices.ts";

export const kinds = ["tool", "resource", "prompt"] as const;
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
  const lists = kinds.map((kind) => [`${kind}s`, all.filter((each) => each.kind === kind)]);
  const collator = new Intl.Collator("en", { numeric: true });
  const modules = all.toSorted((a, b) => collator.compare(a.module, b.module));
  return { modules, tables: Object.fromEntries(lists) };
}

export function planWith(plan: Plan, added: Added[]): Plan {
  const { tools, resources, prompts, capabilities } = structuredClone(plan);
  for (const each of added) {
    if (each.kind === "tool") {
      tools.push({ ...each, annotations: annotationsOf(each), reason: reasonOf(each) });
    } else if (each.kind === "resource") {
      resources.push({ ...each, reason: "Something with an address" });
    } else {
      prompts.push({ ...each, reason: "A workflow that a person starts" });
      capabilities.prompts ??= { listChanged: false };
    }
  }
  return { ...plan, tools, resources, prompts, capabilities };
}
