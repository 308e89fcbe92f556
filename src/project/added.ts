// What `add` has written, as the lock remembers it. The code itself belongs to the user.
import * as z from "zod/mini";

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
export type FeatureType = Added["kind"];

/** A tool, a resource or a prompt, by its name on the wire. */
export type Feature = Pick<Added, "kind" | "name">;
