// What a tool's schemas may be on this runtime: JSON Schema, or zod and its like.
import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { Infer, Schema } from "./schema.ts";

export type ToolSchema = Schema | StandardSchemaWithJSON;

/** The type of the arguments that a tool with this input schema receives. */
export type Parsed<S> = S extends StandardSchemaWithJSON
  ? StandardSchemaWithJSON.InferOutput<S>
  : Infer<S>;

/** The type of the result that a tool with this output schema returns. */
export type Accepted<S> = S extends StandardSchemaWithJSON
  ? StandardSchemaWithJSON.InferInput<S>
  : Infer<S>;
