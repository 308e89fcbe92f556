// What a tool's schemas may be on this runtime: JSON Schema, or a Standard Schema such as zod's.
import type { StandardSchemaV1, StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { checkArguments, tidyArguments } from "./arguments.ts";
import { findJsonSchemaFault } from "./keywords.ts";
import { shorten } from "./protocol.ts";
import type { Infer, Schema } from "./schema.ts";
import { type Checked, type CheckedResult, checkAsJson, MAX_PROBLEMS } from "./validate.ts";

export type ToolSchema = Schema | StandardSchemaWithJSON;

/** The type of the arguments that a tool with this input schema receives. */
export type Parsed<S> = S extends StandardSchemaWithJSON
  ? StandardSchemaWithJSON.InferOutput<S>
  : Infer<S>;

/** The type of the result that a tool with this output schema returns. */
export type Accepted<S> = S extends StandardSchemaWithJSON
  ? StandardSchemaWithJSON.InferInput<S>
  : Infer<S>;

const MAX_PROBLEM_LENGTH = 16_000;

/** Says why a tool cannot have this schema as its `member`, if it cannot. */
export function findSchemaFault(schema: unknown, member: string): string | undefined {
  if (!isStandardSchema(schema)) {
    return findJsonSchemaFault(schema, member);
  }
  try {
    const { type = "object" } = jsonSchemaOf(schema, member === "inputSchema" ? "input" : "output");
    return type === "object" ? undefined : `${member} must describe an object.`;
  } catch (error) {
    return `${member} cannot be published as JSON Schema: ${(error as Error).message}`;
  }
}

/** A tool's arguments as the client sent them, and as the tool receives them. */
type Arguments = { given: unknown; parsed: unknown };

/** An input schema for `registerTool`. The arguments are tidied before they are validated. */
export function sdkInputSchema(schema: ToolSchema): StandardSchemaWithJSON<unknown, Arguments> {
  return standardSchema<Arguments>(schema, async (given) => {
    const { value, problems } = await checkInput(schema, given);
    if (problems.length > 0) {
      return { issues: [{ message: shorten(problems.join("; "), MAX_PROBLEM_LENGTH) }] };
    }
    return { value: { given, parsed: value } };
  });
}

/** An output schema for `registerTool`. `runTool` checks results, to keep the details in the log. */
export function sdkOutputSchema(schema: ToolSchema): StandardSchemaWithJSON {
  return standardSchema(schema, (value) => ({ value }));
}

export async function checkResult(schema: ToolSchema, data: unknown): Promise<CheckedResult> {
  if (!isStandardSchema(schema)) {
    return checkAsJson(schema, data);
  }
  const { value, problems } = await parseWith(schema, data);
  return { value, json: JSON.stringify(value), problems };
}

async function checkInput(schema: ToolSchema, given: unknown): Promise<Checked> {
  if (!isStandardSchema(schema)) {
    return checkArguments(schema, given);
  }
  const tidied = tidyArguments(jsonSchemaOf(schema, "input"), given);
  const { value, problems } = await parseWith(schema, tidied.value);
  return { value, problems: [...tidied.problems, ...problems].slice(0, MAX_PROBLEMS) };
}

async function parseWith(schema: StandardSchemaV1, given: unknown): Promise<Checked> {
  const result = await schema["~standard"].validate(given);
  if (!result.issues) {
    return { value: result.value, problems: [] };
  }
  const problems = result.issues.map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    return `${shorten(keys.join(".")) || "the value"}: ${shorten(message)}`;
  });
  return { value: given, problems };
}

function standardSchema<Output>(
  schema: ToolSchema,
  validate: StandardSchemaV1<unknown, Output>["~standard"]["validate"],
): StandardSchemaWithJSON<unknown, Output> {
  const jsonSchema = {
    input: () => jsonSchemaOf(schema, "input"),
    output: () => jsonSchemaOf(schema, "output"),
  };
  return { "~standard": { version: 1, vendor: "create-mcp-server", jsonSchema, validate } };
}

function jsonSchemaOf(schema: ToolSchema, side: "input" | "output"): Record<string, unknown> {
  if (isStandardSchema(schema)) {
    return schema["~standard"].jsonSchema[side]({ target: "draft-2020-12" });
  }
  return { ...schema };
}

function isStandardSchema(schema: unknown): schema is StandardSchemaWithJSON {
  return "~standard" in Object(schema);
}
