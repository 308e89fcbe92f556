// What the schemas of every operation share.
import { type Infer, object } from "../mcp/index.ts";

/** The schema of the argument `reply_fields`. */
export const replyFields = {
  type: "array",
  description: 'Keep only these fields of the reply, or of each item, such as ["id", "user.name"].',
  items: { type: "string" },
} as const;

export const resultSchema = object(
  {
    status: { type: "integer" },
    body: {},
    truncated: { type: "boolean" },
    note: { type: "string" },
    next: { type: "object", description: "The arguments for the next page" },
  },
  ["status"],
);

export type Result = Infer<typeof resultSchema>;
