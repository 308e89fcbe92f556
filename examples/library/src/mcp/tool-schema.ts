// What a tool's schemas may be on this runtime: JSON Schema.
import type { Infer, Schema } from "./schema.ts";

export { findJsonSchemaFault as findSchemaFault } from "./keywords.ts";
export { checkAsJson as checkResult } from "./validate.ts";

export type ToolSchema = Schema;

/** The type of the arguments that a tool with this input schema receives. */
export type Parsed<S> = Infer<S>;

/** The type of the result that a tool with this output schema returns. */
export type Accepted<S> = Infer<S>;
