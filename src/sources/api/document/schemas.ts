// Turns a document's schema into one that hosts and the validators take: no references, no
// recursion, and no rule that we cannot enforce.
import { isObject } from "../../../system/json.ts";
import type { JsonType, PlainSchema } from "./catalog.ts";
import { constraintsOf } from "./constraints.ts";
import { taggedBranch } from "./discriminator.ts";
import { flatten, mergeSchemas } from "./flatten.ts";
import { compact, type Fields, fieldsOf, listOf, textOf, unlessEmpty } from "./json.ts";
import type { Resolver } from "./references.ts";
import { joinSentences, trimmedText } from "./text.ts";
import {
  isBase64,
  isFileSchema,
  isInt64,
  isRounded,
  typeOfValue,
  typesOf,
  valuesOf,
} from "./value-types.ts";

/** How much of a schema to keep. */
export interface Detail {
  /** Objects and lists below this depth are left open. */
  depth: number;
  /** Values below this depth lose their descriptions. */
  describedDepth: number;
  descriptionLength: number;
  /** A longer enum is left to the API. */
  enumLength: number;
}

/** Thrown early, since the references of one schema can multiply out to millions of values. */
export class SchemaTooLarge extends Error {}

const MAX_VALUES = 1500;

const FILE_DESCRIPTION =
  "A file in base64. To give its name and type, send data:TYPE;name=FILE;base64,DATA.";

/** A JSON number above 2^53 is rounded on its way here, so such a one comes as text. */
const DIGITS: PlainSchema = { type: "string", pattern: "^-?[0-9]+$" };

/** Spelled out, since a host may send a value of no stated type as a string. */
export const ANY_VALUE: PlainSchema[] = [
  { type: "object" },
  { type: "array", items: {} },
  { type: "string", minLength: 0 },
  { type: "number" },
  { type: "boolean" },
  { type: "null" },
];

/** Where a value stands in the schema that is being converted. */
interface Position {
  depth: number;
  /** The schemas around it. To meet one of them again is recursion. */
  ancestors: unknown[];
}

/** The integer that a converted schema takes, beside its digits as text. */
export function withoutDigits(schema: PlainSchema): PlainSchema {
  const { anyOf = [], ...rest } = schema;
  const [integer, digits, ...more] = anyOf;
  return more.length === 0 && digits?.pattern === DIGITS.pattern ? { ...integer, ...rest } : schema;
}

export function isUntyped({ type, anyOf }: PlainSchema): boolean {
  return type === undefined && anyOf === undefined;
}

/** Alternatives that differ only in their enums become one. */
function distinct(options: PlainSchema[]): PlainSchema[] {
  const byShape = new Map<string, PlainSchema>();
  for (const option of options) {
    const shape = JSON.stringify({ ...option, enum: Boolean(option.enum) });
    const earlier = byShape.get(shape)?.enum;
    const values = earlier && [...new Set([...earlier, ...listOf(option.enum)])];
    byShape.set(shape, values ? { ...option, enum: values } : option);
  }
  return [...byShape.values()];
}

/** `oneOf` becomes `anyOf` too, since alternatives that have lost rules may overlap. */
function unionOf(options: PlainSchema[]): PlainSchema {
  const [first, ...others] = options.length > 1 ? distinct(options) : options;
  return first && others.length > 0 ? { anyOf: [first, ...others] } : (first ?? {});
}

/** Converts the schemas of one operation, which share a limit on their size. */
export class SchemaConverter {
  readonly #resolver: Resolver;
  readonly #detail: Detail;
  #values = 0;

  constructor(resolver: Resolver, detail: Detail) {
    this.#resolver = resolver;
    this.#detail = detail;
  }

  /**
   * The schema of a parameter or a body. Null is left out here, since it means that the argument
   * is absent. Below, what the document allows is kept: null, and a string that is empty.
   */
  argument(node: unknown, description: unknown): PlainSchema {
    const own = typeof description === "string" && description.trim() ? { description } : {};
    const merged = new Set<unknown>();
    const schema = { ...flatten(node, this.#resolver, merged), ...own };
    const position = { depth: 0, ancestors: [this.#resolved(node)] };
    const options = this.#options(schema, merged, position);
    const present = options.filter(({ type }) => type !== "null");
    return this.#described(unionOf(present), schema, position);
  }

  #resolved(node: unknown): unknown {
    const { $ref } = fieldsOf(node);
    return typeof $ref === "string" ? this.#resolver.target($ref) : node;
  }

  #inner(node: unknown, outer: Position): PlainSchema {
    const target = this.#resolved(node);
    const depth = outer.depth + 1;
    const position = { depth, ancestors: [...outer.ancestors, target] };
    const merged = new Set<unknown>();
    const schema = flatten(node, this.#resolver, merged);
    const shape = outer.ancestors.includes(target) ? { ...position, depth: Infinity } : position;
    return this.#described(unionOf(this.#options(schema, merged, shape)), schema, position);
  }

  /** One schema for each type or alternative that is allowed, or none if any value is. */
  #options(schema: Fields, merged: Set<unknown>, position: Position): PlainSchema[] {
    this.#values += 1;
    if (this.#values > MAX_VALUES) {
      if (this.#detail.depth > 0) {
        throw new SchemaTooLarge();
      }
      // Nothing is left to give up but the alternatives themselves.
      return [];
    }

    const { anyOf, oneOf, discriminator, ...shared } = schema;
    const branches = listOf(anyOf ?? oneOf);
    // Alternatives that only say which fields go together would each repeat all of the fields.
    const isUnion = branches.some((branch) =>
      Object.keys(fieldsOf(branch)).some((key) => !/^(required|title|description|not)$/.test(key)),
    );
    const options = isUnion
      ? this.#alternatives(shared, branches, fieldsOf(discriminator), merged, position)
      : typesOf(schema).map((type) => this.#typed(schema, type, position));
    if (!isUnion && isInt64(schema)) {
      options.splice(1, 0, { ...DIGITS });
    }

    const isNullable = schema.nullable === true || schema["x-nullable"] === true;
    return isNullable && options.length > 0 ? [...options, { type: "null" }] : options;
  }

  #alternatives(
    shared: Fields,
    branches: unknown[],
    discriminator: Fields,
    merged: Set<unknown>,
    position: Position,
  ): PlainSchema[] {
    const lists = branches
      .filter((branch) => !merged.has(this.#resolved(branch)))
      .map((branch) => {
        const mergedHere = new Set(merged);
        const own = flatten(branch, this.#resolver, mergedHere);
        if (own.nullable === true && Object.keys(own).length === 1) {
          return [{ type: "null" as const }];
        }
        const ancestors = [...position.ancestors, this.#resolved(branch)];
        const isRecursive = position.ancestors.includes(this.#resolved(branch));
        const depth = isRecursive ? Infinity : position.depth;
        const whole = taggedBranch(
          mergeSchemas(shared, own),
          branch,
          discriminator,
          this.#resolver,
        );
        return this.#options(whole, mergedHere, { depth, ancestors });
      });
    // A subtype that includes its parent meets the parent's list of subtypes, and itself in that.
    if (lists.length < branches.length) {
      return typesOf(shared).map((type) => this.#typed(shared, type, position));
    }
    return lists.some((list) => list.length === 0) ? [] : lists.flat();
  }

  #typed(schema: Fields, type: JsonType, position: Position): PlainSchema {
    const isOpen = position.depth >= this.#detail.depth;
    if (type === "object") {
      return isOpen ? { type } : this.#object(schema, position);
    }
    if (type === "array") {
      // A list of schemas under `items` describes a tuple.
      const isUniform = isObject(schema.items) && !schema.prefixItems;
      const items = isUniform && !isOpen ? this.#inner(schema.items, position) : {};
      return compact({ type, items, ...constraintsOf(schema, type) });
    }

    const values = this.#enum(schema, type);
    if (values) {
      return { type, enum: values };
    }
    if (isFileSchema(schema)) {
      return { type };
    }

    const converted: PlainSchema = { type, ...constraintsOf(schema, type) };
    // The validators take an empty string for an absent one, unless the schema says otherwise.
    if (type === "string" && position.depth > 0 && !converted.format) {
      converted.minLength ??= 0;
    }
    return compact(converted);
  }

  #enum(schema: Fields, type: JsonType): unknown[] | undefined {
    const isOnlyText =
      type === "string" && typesOf(schema).every((each) => /string|null/.test(each));
    const values = valuesOf(schema)
      .filter((value) => value !== null)
      .map((value) => (isOnlyText && typeof value !== "object" ? String(value) : value))
      .filter(
        (value) => typeOfValue(value) === type || (type === "number" && Number.isFinite(value)),
      );
    const isUseful = values.length > 0 && values.length <= this.#detail.enumLength;
    return isUseful && !valuesOf(schema).some(isRounded) ? [...new Set(values)] : undefined;
  }

  #object(schema: Fields, position: Position): PlainSchema {
    const declared = Object.entries(fieldsOf(schema.properties)).filter(
      ([, node]) => node !== false,
    );
    const fields = declared.filter(([, node]) => flatten(node, this.#resolver).readOnly !== true);
    const properties = Object.fromEntries(
      fields.map(([name, node]) => {
        const field = this.#inner(node, position);
        return [name, isUntyped(field) ? { ...field, anyOf: ANY_VALUE } : field];
      }),
    );
    const required = [...new Set(listOf(schema.required).map(textOf))];

    return compact({
      type: "object",
      properties: unlessEmpty(properties),
      required: unlessEmpty(required.filter((name) => Object.hasOwn(properties, name))),
      // Read-only fields are not asked for, but may come back with the rest of what was read.
      additionalProperties:
        fields.length < declared.length ? undefined : this.#otherProperties(schema, position),
    });
  }

  #otherProperties(schema: Fields, position: Position): PlainSchema | false | undefined {
    const { additionalProperties: others, patternProperties } = schema;
    if (patternProperties || others === undefined || others === true) {
      return undefined;
    }
    if (others === false) {
      return false;
    }
    const values = this.#inner(others, position);
    return isUntyped(values) ? undefined : values;
  }

  /** Such as "Values: 1 is PUBLIC, 2 is PRIVATE", for a union of constants that have titles. */
  #meaningsOf(schema: Fields): string {
    const meanings = listOf(schema.anyOf ?? schema.oneOf).flatMap((branch) => {
      const { const: value, title } = fieldsOf(branch);
      return typeof value === "number" && title ? `${value} is ${textOf(title)}` : [];
    });
    const text = meanings.length > 0 ? `Values: ${meanings.join(", ")}` : "";
    return trimmedText(text, this.#detail.descriptionLength);
  }

  /** A default is told in words: as a keyword, it would be sent in place of the API's own. */
  #described(converted: PlainSchema, schema: Fields, { depth }: Position): PlainSchema {
    const isFile = isFileSchema(schema);
    if (depth > this.#detail.describedDepth && !isFile) {
      return converted;
    }

    const text = trimmedText(schema.description, this.#detail.descriptionLength);
    const isWorthTelling = typeof schema.default !== "object" && schema.default !== "";
    const fallback = isWorthTelling && JSON.stringify(schema.default);
    const description = joinSentences(
      schema.deprecated === true && !/deprecated/i.test(text) && "Deprecated",
      text,
      this.#meaningsOf(schema),
      isFile && FILE_DESCRIPTION,
      isBase64(schema) && !isFile && !/base.?64/i.test(text) && "In base64",
      fallback && !/default/i.test(text) && trimmedText(`Default: ${fallback}`, 60),
    );
    return compact({ type: converted.type, description: description || undefined, ...converted });
  }
}
