// The types that some operations need, with their names, before they are written in a language.
import { pascalCase } from "change-case";
import type { ApiOperation, PlainSchema, Shape } from "../document/catalog.ts";
import type { Replies } from "../replies.ts";

/** For each operation. In some APIs every object leads to all the others; those stay open. */
const MAX_NAMED_SHAPES = 30;
const MAX_CHOICES = 30;

/** What a file in either language has another use for. */
const RESERVED =
  `Operation Record Array Object Map Set Date Error Function Promise Proxy Symbol String
  Number Boolean Reflect Math Iterator Any Literal NotRequired TypedDict Sequence Description
  OperationName OperationArguments None True False Exception Warning I O`.split(/\s+/);

export type Type =
  | { kind: "string" | "integer" | "number" | "boolean" | "null" | "unknown" }
  | { kind: "choice"; values: string[] }
  | { kind: "list" | "map"; of: Type }
  | { kind: "union"; options: Type[] }
  | { kind: "named"; name: string };

export interface Member {
  key: string;
  type: Type;
  isRequired: boolean;
  description: string | undefined;
}

export interface Declaration {
  name: string;
  members: Member[];
  /** `arguments` is the whole of what is sent, and `input` a part of that. */
  role: "arguments" | "input" | "reply";
}

export interface TypedOperation {
  operation: ApiOperation;
  args: Type;
  body: Type;
  /** Of the items of its pages. */
  item: Type;
}

const UNKNOWN: Type = { kind: "unknown" };

function capitalised(text: string): string {
  const words = text.replace(/[^a-z\d]+/gi, " ").slice(0, 60);
  return pascalCase(words, { mergeAmbiguousCharacters: true });
}

function unionOf(types: Type[]): Type {
  const all = types.flatMap((type) => (type.kind === "union" ? type.options : type));
  const options = [...new Map(all.map((type) => [JSON.stringify(type), type])).values()];
  if (options.some(({ kind }) => kind === "unknown")) {
    return UNKNOWN;
  }
  return options.length > 1 ? { kind: "union", options } : (options[0] ?? UNKNOWN);
}

function referencesIn({
  ref,
  anyOf = [],
  items,
  properties = {},
  additionalProperties,
}: Shape): string[] {
  const inner = [...anyOf, items, ...Object.values(properties), additionalProperties];
  const deeper = inner.flatMap((each) => (typeof each === "object" ? referencesIn(each) : []));
  return ref === undefined ? deeper : [ref, ...deeper];
}

/** The nearest first. */
function namedShapesOf(reply: Shape, replies: Replies): string[] {
  const names = new Set(referencesIn(reply));
  for (const name of names) {
    for (const next of referencesIn(replies.named(name))) {
      if (names.size < MAX_NAMED_SHAPES) {
        names.add(next);
      }
    }
  }
  return [...names].filter((name) => replies.named(name).properties);
}

class Declarer {
  /** Each stands after those that it uses, unless they use it too. */
  readonly declarations: Declaration[] = [];
  readonly #replies: Replies;
  readonly #taken = new Set(RESERVED);
  /** From a shape's name in the catalog to its name here. */
  readonly #names = new Map<string, string>();
  readonly #types = new Map<Shape, Type>();

  constructor(replies: Replies, shapeNames: Set<string>) {
    this.#replies = replies;
    for (const name of shapeNames) {
      this.#names.set(name, this.#freeName(RESERVED.includes(name) ? `${name}Data` : name));
    }
  }

  #freeName(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#taken.has(name); count++) {
      name = `${wanted}${count}`;
    }
    this.#taken.add(name);
    return name;
  }

  declare(
    shape: Shape,
    wanted: string,
    role: Declaration["role"],
    name = this.#freeName(wanted),
  ): Type {
    const type: Type = { kind: "named", name };
    this.#types.set(shape, type);
    const members = Object.entries(shape.properties ?? {}).map(([key, member]): Member => {
      const { description, default: fallback } = member as PlainSchema;
      const innerName = name.replace(/(Args|Reply)$/, "") + (capitalised(key) || "Part");
      return {
        key,
        type: this.typeOf(member, innerName, role === "reply" ? role : "input"),
        // Only a tool's runtime fills in a default.
        isRequired: (shape.required ?? []).includes(key) || fallback !== undefined,
        description,
      };
    });
    this.declarations.push({ name, members, role });
    return type;
  }

  #namedType(ref: string): Type {
    const [name, shape] = [this.#names.get(ref), this.#replies.named(ref)];
    if (!name) {
      return { kind: "map", of: UNKNOWN };
    }
    return this.#types.get(shape) ?? this.declare(shape, name, "reply", name);
  }

  /** An object without a name gets `wanted`. */
  typeOf(shape: Shape, wanted: string, role: Declaration["role"]): Type {
    const { type, ref, anyOf, items = {}, properties, additionalProperties } = shape;
    const { enum: values = [] } = shape as PlainSchema;
    if (ref !== undefined) {
      return this.#namedType(ref);
    }
    if (anyOf) {
      const takesAll = ["object", "array", "string", "boolean"].every((each) =>
        anyOf.some((option) => option.type === each && !option.properties),
      );
      return takesAll ? UNKNOWN : unionOf(anyOf.map((option) => this.typeOf(option, wanted, role)));
    }
    if (type === "array") {
      return { kind: "list", of: this.typeOf(items, `${wanted.replace(/Reply$/, "")}Item`, role) };
    }
    if (type === "object" && properties) {
      return this.#types.get(shape) ?? this.declare(shape, wanted, role);
    }
    if (type === "object") {
      const others = typeof additionalProperties === "object" ? additionalProperties : {};
      return { kind: "map", of: this.typeOf(others, `${wanted}Value`, role) };
    }
    if (type === "string" && values.length > 0 && values.length <= MAX_CHOICES) {
      return { kind: "choice", values: values.map(String) };
    }
    const scalar = (["string", "integer", "number", "boolean", "null"] as const).find(
      (each) => each === type,
    );
    return { kind: scalar ?? "unknown" };
  }
}

export function declareTypes(
  operations: ApiOperation[],
  replies: Replies,
): { declarations: Declaration[]; operations: TypedOperation[] } {
  const shapeNames = operations.flatMap(({ reply = {} }) => namedShapesOf(reply, replies));
  const declarer = new Declarer(replies, new Set(shapeNames));
  const typed = operations.map((operation) => {
    const { arguments: properties, required, reply = {} } = operation;
    const name = capitalised(operation.name);
    const args = declarer.declare({ properties, required }, `${name}Args`, "arguments");
    const body = declarer.typeOf(reply, `${name}Reply`, "reply");
    const item = declarer.typeOf(replies.listIn(reply)?.item ?? {}, `${name}Item`, "reply");
    return { operation, args, body, item };
  });
  return { declarations: declarer.declarations, operations: typed };
}
