// From what was typed to a call's arguments, by the schema of the tool or prompt.

import { UsageError } from "../../system/errors.ts";
import { suggestName } from "../../system/terminal/suggest.ts";
import { type Fields, show } from "../client/json.ts";
import type { Prompt, Schema } from "../client/protocol.ts";
import { alternativesOf, dereference, listedValues } from "../client/schema.ts";
import type { GivenArguments } from "./request.ts";
import { readValue, typesOf } from "./values.ts";

const MOST_CHOICES_SHOWN = 6;

/** A prompt's arguments, as the schema that a tool would have for them. */
export function promptSchema({ arguments: list }: Prompt): Schema {
  const declared = Array.isArray(list) ? list : [];
  return {
    properties: Object.fromEntries(declared.map(({ name }) => [name, { type: "string" }])),
    required: declared.filter(({ required }) => required).map(({ name }) => name),
  };
}

/** Refuses a wrong name, a wrong type and a missing argument. Every other rule is the server's to apply. */
export function readArguments(owner: string, schema: Schema, given: GivenArguments): Fields {
  const fields = fieldsOf(schema);
  const values = new Map(Object.entries(given.json));
  const names = [...values.keys(), ...given.typed.keys()];

  try {
    const unknown = names.find((name) => !fields.has(name));
    if (unknown !== undefined && !takesAnyName(schema)) {
      const hint = suggestName(unknown, [...fields.keys()]);
      throw new UsageError(`${owner} has no argument ${show(unknown, 60)}.${hint}`);
    }
    for (const [name, texts] of given.typed) {
      const field = fields.get(name) ?? schema.additionalProperties;
      values.set(name, readValue(name, texts, field, schema));
    }
    const missing = requiredNames(schema).filter((name) => !values.has(name));
    if (missing.length > 0) {
      throw new UsageError(`${owner} needs ${missing.join(", ")}.`);
    }
  } catch (error) {
    if (error instanceof UsageError) {
      error.message += `\n\n  ${[owner, ...argumentWords(schema)].join(" ")}`;
    }
    throw error;
  }
  return Object.fromEntries(values);
}

/** How each argument is typed, such as `title=<string>` and `[limit=<integer>]`. */
export function argumentWords(schema: Schema): string[] {
  const required = requiredNames(schema);
  return [...fieldsOf(schema)].map(([name, field]) => {
    const word = `${name}=${placeholder(field, schema)}`;
    return required.includes(name) ? word : `[${word}]`;
  });
}

function placeholder(field: Schema, root: Schema): string {
  const alternatives = alternativesOf(field, root).filter(({ type }) => type !== "null");
  const choices = alternatives.flatMap((each) => listedValues(each) ?? []);
  if (alternatives.every(listedValues) && choices.length <= MOST_CHOICES_SHOWN) {
    return choices.join("|");
  }
  const types = typesOf(field, root).filter((type) => type !== "null");
  return `<${alternatives[0]?.format ?? (types.join("|") || "value")}>`;
}

function fieldsOf(schema: Schema): Map<string, Schema> {
  return new Map(
    alternativesOf(schema, schema).flatMap(({ properties }) => Object.entries(properties ?? {})),
  );
}

/** A required argument that has a default may still be left out. */
function requiredNames(schema: Schema): string[] {
  const { required, properties } = dereference(schema, schema);
  const names = Array.isArray(required) ? required : [];
  return names.filter((name) => properties?.[name]?.default === undefined);
}

/** Where the schema says nothing of other names, servers drop them, so a misspelling would go unseen. */
function takesAnyName(schema: Schema): boolean {
  return alternativesOf(schema, schema).some(
    ({ properties, patternProperties, additionalProperties }) =>
      patternProperties ?? additionalProperties ?? !properties,
  );
}
