// Finds and follows `$ref`.

import type { Path } from "../../../settings/spec/problems.ts";
import { isObject } from "../../../system/json.ts";
import { type Fields, fieldsOf } from "./json.ts";
import { Unservable } from "./unservable.ts";

export interface Reference {
  /** The object that has `$ref`. Bundling rewrites that. */
  node: Fields;
  written: string;
  path: Path;
}

/** Under these, a `$ref` is somebody's data or points at prose. */
const DATA_KEY = /^(examples?|default|enum|const|description|x-.*)$/;
/** The keys of these are names, even one that reads `example` or `default`. */
const NAME_MAP =
  /^(properties|schemas|definitions|\$defs|parameters|responses|headers|requestBodies)$/;

/** Stands before the message that takes the place of a reference which leads nowhere. */
const DANGLING = "dangling:";

/** Whatever follows this reference from now on is unservable, with that message. */
export function markDangling({ node }: Reference, message: string): void {
  node.$ref = DANGLING + message;
}

export function referencesIn(document: unknown): Reference[] {
  const references: Reference[] = [];
  const path: Path = [];
  // YAML's aliases can make a cycle.
  const ancestors: object[] = [];

  function visit(node: object, holdsNames: boolean): void {
    if (ancestors.includes(node)) {
      return;
    }
    const fields = node as Fields;
    if (typeof fields.$ref === "string") {
      references.push({ node: fields, written: fields.$ref, path: [...path] });
    }

    ancestors.push(node);
    for (const key in fields) {
      const child = fields[key];
      if (typeof child === "object" && child !== null && (holdsNames || !DATA_KEY.test(key))) {
        path.push(Array.isArray(node) ? Number(key) : key);
        visit(child, !holdsNames && NAME_MAP.test(key));
        path.pop();
      }
    }
    ancestors.pop();
  }

  visit(Object(document), false);
  return references;
}

function keysOf(pointer: string): string[] {
  const keys = pointer.split("/").slice(1);
  return keys.map((key) => {
    const decoded = key.replace(/(%[\da-f]{2})+/gi, (escapes) =>
      Buffer.from(escapes.replaceAll("%", ""), "hex").toString(),
    );
    return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
  });
}

/** Follows references within one document, into which any others have been bundled. */
export class Resolver {
  readonly root: Fields;
  readonly #targets = new Map<string, unknown>();

  constructor(root: Fields) {
    this.root = root;
  }

  /** What a reference points at, or nothing if it dangles. */
  find(reference: string): unknown {
    if (!this.#targets.has(reference) && /^#(\/|$)/.test(reference)) {
      let node: unknown = this.root;
      for (const key of keysOf(reference)) {
        node = Object.hasOwn(Object(node), key) ? (node as Fields)[key] : undefined;
      }
      this.#targets.set(reference, node);
    }
    return this.#targets.get(reference);
  }

  target(reference: string): unknown {
    const target = this.find(reference);
    if (target === undefined) {
      throw new Unservable(
        reference.startsWith(DANGLING)
          ? reference.slice(DANGLING.length)
          : `the reference ${JSON.stringify(reference)} points at nothing`,
      );
    }
    return target;
  }

  /** The object at the end of a chain of references. What stands beside a `$ref` wins. */
  resolve(node: unknown): Fields {
    const followed = new Set<string>();
    let resolved = fieldsOf(node);
    while (typeof resolved.$ref === "string") {
      const { $ref, ...siblings } = resolved;
      if (followed.has($ref)) {
        throw new Unservable(`the reference ${JSON.stringify($ref)} leads back to itself`);
      }
      followed.add($ref);
      const target = this.target($ref);
      resolved = { ...(isObject(target) && target), ...siblings };
    }
    return resolved;
  }

  /** For a part that no operation should be lost over: a broken reference stays as it is. */
  resolveIfSound(node: unknown): Fields {
    try {
      return this.resolve(node);
    } catch (error) {
      if (error instanceof Unservable) {
        return fieldsOf(node);
      }
      throw error;
    }
  }
}
