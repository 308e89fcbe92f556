import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { show } from "../client/json.ts";
import type { Schema } from "../client/protocol.ts";

const options = {
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  verbose: true,
  logger: false,
} as const;

const draft2020 = new Ajv2020(options);
const draft7 = new Ajv(options);
const dialects = new Map([
  ["json-schema.org/draft/2020-12/schema", draft2020],
  ["json-schema.org/draft/2019-09/schema", new Ajv2019(options)],
  ["json-schema.org/draft-07/schema", draft7],
]);

const validators = new WeakMap<Schema, ValidateFunction | undefined>();

function declaredDialect(uri: unknown): Ajv | undefined {
  return dialects.get(String(uri).replace(/^https?:\/\/|#$/g, ""));
}

/** Why a schema is not valid in the dialect that it declares, or else in 2020-12. */
export function whySchemaIsInvalid({ $schema, ...body }: Schema): string | undefined {
  const ajv = $schema === undefined ? draft2020 : declaredDialect($schema);
  if (!ajv || ajv.validateSchema(body)) {
    return undefined;
  }
  return ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: "" });
}

/** Undefined where the schema cannot be applied here, which does not make it wrong. */
export function validatorOf(schema: Schema): ValidateFunction | undefined {
  if (!validators.has(schema)) {
    validators.set(schema, compile(schema));
  }
  return validators.get(schema);
}

function compile({ $schema, ...body }: Schema): ValidateFunction | undefined {
  // No dialect was the default before revision 2025-11-25, and most servers wrote draft-07.
  const assumed = draft2020.validateSchema(body) ? draft2020 : draft7;
  const ajv = $schema === undefined ? assumed : declaredDialect($schema);
  try {
    return ajv?.compile(body);
  } catch {
    return undefined;
  }
}

export function whyResultIsInvalid(schema: Schema, value: unknown): string | undefined {
  const validator = validatorOf(schema);
  const error = validator && !validator(value) && validator.errors?.at(-1);
  if (!error) {
    return undefined;
  }
  const path = `result${error.instancePath.replaceAll("/", ".")}`;
  return `${path} is ${show(error.data)}, but by its output schema it ${error.message}`;
}
