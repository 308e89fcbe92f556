// Loaded only once a form is answered, since the validator is slow to load.
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import type { Schema } from "../client/protocol.ts";

const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false }));

/** The rule of a form's field that an answer breaks, such as "must be <= 10". */
export function whyInvalid(field: Schema, value: unknown): string | undefined {
  return ajv.validate(field, value) ? undefined : ajv.errors?.[0]?.message;
}
