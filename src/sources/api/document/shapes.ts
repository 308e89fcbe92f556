// Turns the schemas of replies into shapes. An object that has a name is kept once, for all of them.

import { pascalCase } from "change-case";
import { isObject } from "../../../system/json.ts";
import type { NamedShape, Shape } from "./catalog.ts";
import { flatten } from "./flatten.ts";
import { compact, type Fields, fieldsOf, listOf, textOf, unlessEmpty } from "./json.ts";
import type { Resolver } from "./references.ts";
import { Unservable } from "./unservable.ts";
import { typesOf } from "./value-types.ts";

const MAX_DEPTH = 8;
/** For one reply or one named object, since references can multiply out. */
const MAX_VALUES = 3000;

/** The reference of a schema that adds nothing to it but prose or null. */
function referenceOf({ $ref, allOf, properties }: Fields): string | undefined {
  const [only, ...more] = listOf(allOf);
  const reference = $ref ?? (more.length === 0 ? fieldsOf(only).$ref : undefined);
  return typeof reference === "string" && !properties ? reference : undefined;
}

export function unionOf(shapes: Shape[]): Shape {
  const options = shapes.flatMap((shape) => shape.anyOf ?? shape);
  if (options.length === 1) {
    return options[0] ?? {};
  }
  const distinct = new Map(options.map((option) => [JSON.stringify(option), option]));
  if (distinct.size === 0 || distinct.has("{}")) {
    return {};
  }
  return distinct.size === 1 ? (options[0] ?? {}) : { anyOf: [...distinct.values()] };
}

export class ShapeConverter {
  readonly #resolver: Resolver;
  /** By reference. */
  readonly #named = new Map<string, { name: string; schema: Fields }>();
  readonly #names = new Set<string>();
  #values = 0;

  constructor(resolver: Resolver) {
    this.#resolver = resolver;
  }

  convert(node: unknown): Shape {
    this.#values = 0;
    return this.#shapeOf(node, 0);
  }

  /** Those that the converted shapes refer to, and that these do in turn. */
  namedShapes(): NamedShape[] {
    const shapes: NamedShape[] = [];
    // The map grows while it is read.
    for (const { name, schema } of this.#named.values()) {
      this.#values = 0;
      shapes.push({ name, ...this.#object(schema, 0) });
    }
    return shapes;
  }

  /** A reply is passed on whatever its schema says, so a broken reference only hides its form. */
  #flatten(node: unknown): Fields {
    try {
      return flatten(node, this.#resolver);
    } catch (error) {
      if (error instanceof Unservable) {
        return {};
      }
      throw error;
    }
  }

  #nameFor(reference: string, written: string, schema: Fields): string {
    const known = this.#named.get(reference);
    if (known) {
      return known.name;
    }
    const words = written.replace(/.*\/|\.(json|ya?ml)#?$/gs, "").replace(/[^a-z\d]+/gi, " ");
    const wanted = pascalCase(words.slice(0, 60), { mergeAmbiguousCharacters: true });
    const base = /^[A-Z]/.test(wanted) ? wanted : `Shape${wanted}`;
    let name = base;
    for (let count = 2; this.#names.has(name); count++) {
      name = `${base}${count}`;
    }
    this.#names.add(name);
    this.#named.set(reference, { name, schema });
    return name;
  }

  #shapeOf(node: unknown, depth: number): Shape {
    this.#values += 1;
    if (depth > MAX_DEPTH || this.#values > MAX_VALUES) {
      return {};
    }
    const schema = this.#flatten(node);
    const types = typesOf(schema);
    const isNullable = schema.nullable === true || schema["x-nullable"] === true;
    const nothing: Shape[] = isNullable || types.includes("null") ? [{ type: "null" }] : [];

    if (unlessEmpty(fieldsOf(schema.properties))) {
      const reference = referenceOf(fieldsOf(node));
      const written = textOf(fieldsOf(node)["x-written-ref"] ?? reference);
      const object = reference
        ? { ref: this.#nameFor(reference, written, schema) }
        : this.#object(schema, depth);
      return unionOf([object, ...nothing]);
    }

    const branches = listOf(schema.anyOf ?? schema.oneOf).map((each) =>
      this.#shapeOf(each, depth + 1),
    );
    const own = types.map((type): Shape => {
      if (type === "array") {
        return {
          type,
          items: isObject(schema.items) ? this.#shapeOf(schema.items, depth + 1) : {},
        };
      }
      return type === "object" ? this.#object(schema, depth) : { type };
    });
    // Alternatives that only add rules leave the type as it is.
    const options = branches.length > 0 && branches.every(unlessEmpty) ? branches : own;
    return options.length > 0 ? unionOf([...options, ...nothing]) : {};
  }

  /** It also has the fields of its alternatives, none of them for sure. */
  #object(schema: Fields, depth: number): Shape {
    const alternatives = listOf(schema.anyOf ?? schema.oneOf).map((each) => this.#flatten(each));
    const declared = [schema, ...alternatives].flatMap(({ properties }) =>
      Object.entries(fieldsOf(properties)),
    );
    const properties = new Map<string, Shape>();
    for (const [name, node] of declared) {
      if (!properties.has(name) && fieldsOf(node).writeOnly !== true) {
        properties.set(name, this.#shapeOf(node, depth + 1));
      }
    }

    const required = listOf(schema.required).map(textOf);
    const others = properties.size === 0 && schema.additionalProperties;
    return compact({
      type: "object",
      properties: unlessEmpty(Object.fromEntries(properties)),
      required: unlessEmpty([...new Set(required.filter((name) => properties.has(name)))]),
      additionalProperties: isObject(others) ? this.#shapeOf(others, depth + 1) : undefined,
    });
  }
}
