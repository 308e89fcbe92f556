import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { type Fields, type Schema, show } from "./driver.ts";

const options = {
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  verbose: true,
  logger: false,
} as const;

const dialects = new Map([
  ["json-schema.org/draft/2020-12/schema", new Ajv2020(options)],
  ["json-schema.org/draft/2019-09/schema", new Ajv2019(options)],
  ["json-schema.org/draft-07/schema", new Ajv(options)],
]);

const compiled = new WeakMap<Schema, ValidateFunction | undefined>();

/** Undefined where the schema cannot be judged here, which does not make it wrong. */
function compile(schema: Schema): ValidateFunction | undefined {
  const { ajv, rest } = dialectOf(schema);
  try {
    return ajv?.compile(rest);
  } catch {
    return undefined;
  }
}

function dialectOf(schema: Schema) {
  const { $schema = "json-schema.org/draft/2020-12/schema", ...rest } = schema as Fields;
  return { ajv: dialects.get(String($schema).replace(/^https?:\/\/|#$/g, "")), rest };
}

/** Why a schema is not valid in its declared or default dialect. */
export function schemaError(schema: Schema): string | undefined {
  const { ajv, rest } = dialectOf(schema);
  if (!ajv || ajv.validateSchema(rest)) return undefined;
  return ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: "" });
}

export function validatorOf(schema: Schema): ValidateFunction | undefined {
  if (!compiled.has(schema)) compiled.set(schema, compile(schema));
  return compiled.get(schema);
}

export function validate(schema: Schema, value: unknown): string | undefined {
  const validator = validatorOf(schema);
  const error = validator && !validator(value) && validator.errors?.at(-1);
  if (!error) return undefined;
  const at = `result${error.instancePath.replaceAll("/", ".")}`;
  return `${at} is ${show(error.data)}, but by its output schema it ${error.message}`;
}
