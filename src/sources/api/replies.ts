// What the shape of a reply tells a model and a server: its fields, and where its list is.
import type { Catalog, Shape } from "./document/catalog.ts";

/** In characters. A model reads this for every operation that it looks at. */
const ROOM = 1200;
/** The reply's own fields are listed even past that, up to this. */
const ROOM_FOR_OWN = 4000;
const MAX_LEVELS = 3;

/** What one mostly wants of a nested object. */
const IDENTITY = /^(id|name|login|username|title|number|key|slug|sha|ref)$/i;
const LIST_NAME = /^(data|items|results?|values?|records|entries)$/;

interface Field {
  path: string;
  key: string;
  shape: Shape;
}

export class Replies {
  readonly #named: Map<string, Shape>;

  constructor({ shapes = [] }: Catalog) {
    this.#named = new Map(shapes.map((shape) => [shape.name, shape]));
  }

  named(name: string): Shape {
    return this.#named.get(name) ?? {};
  }

  /** Its alternatives, with names looked up and without null. */
  optionsOf(shape: Shape): Shape[] {
    return (shape.anyOf ?? [shape])
      .map((each) => (each.ref === undefined ? each : this.named(each.ref)))
      .filter(({ type }) => type !== "null");
  }

  /** Those of an object, or of each item of a list. */
  membersOf(shape: Shape): [string, Shape][] {
    return this.optionsOf(shape).flatMap(({ items, properties = {} }) =>
      items ? this.membersOf(items) : Object.entries(properties),
    );
  }

  /** The list of a page, and the keys that lead to it. Nothing unless that is clear. */
  listIn(shape: Shape, keys: string[] = []): { keys: string[]; item: Shape } | undefined {
    const [only, ...others] = this.optionsOf(shape);
    if (!only || others.length > 0 || keys.length > 2) {
      return undefined;
    }
    if (only.items) {
      return { keys, item: only.items };
    }
    const members = Object.entries(only.properties ?? {});
    if (members.some(([key]) => key === "id" || key.includes("."))) {
      return undefined;
    }

    const lists = members.filter(([, member]) =>
      this.optionsOf(member).some(({ items }) => items && this.membersOf(items).length > 0),
    );
    const named = members.filter(([key]) => LIST_NAME.test(key));
    // An object with many fields and one list is a thing, and no page.
    const candidates = [named, members.length <= 8 ? lists : [], members];
    const [[key, member] = []] = candidates.find(({ length }) => length === 1) ?? [];
    return key === undefined || !member ? undefined : this.listIn(member, [...keys, key]);
  }

  /** Whether the document knows this dotted path, or leaves open what is there. */
  mayHave(shape: Shape, path: string): boolean {
    const members = this.membersOf(shape);
    return (
      members.length === 0 ||
      members.some(
        ([key, member]) =>
          key === path ||
          (path.startsWith(`${key}.`) && this.mayHave(member, path.slice(key.length + 1))),
      )
    );
  }

  #fieldsIn(parents: Pick<Field, "path" | "shape">[]): Field[] {
    const fields = parents.flatMap(({ path, shape }) =>
      this.membersOf(shape).map(([key, member]) => ({
        path: path ? `${path}.${key}` : key,
        key,
        shape: member,
      })),
    );
    return [...new Map(fields.map((field) => [field.path, field])).values()];
  }

  /**
   * Dotted paths: every field of the reply and of its items, and deeper ones level by level. Of a
   * level that does not fit whole, those are kept that say which thing it is.
   */
  fieldPaths(reply: Shape = {}): string[] {
    const paths: string[] = [];
    let length = 0;
    const add = (fields: Field[], room: number): void => {
      for (const { path } of fields) {
        length += path.length + '"",'.length;
        if (length <= room) {
          paths.push(path);
        }
      }
    };

    let level = this.#fieldsIn([{ path: "", shape: reply }]);
    for (const key of this.listIn(reply)?.keys ?? []) {
      add(level, ROOM_FOR_OWN);
      level = this.#fieldsIn(level.filter((field) => field.key === key));
    }
    add(level, ROOM_FOR_OWN);

    for (let depth = 1; depth < MAX_LEVELS; depth++) {
      level = this.#fieldsIn(level);
      const needed = level.reduce((sum, { path }) => sum + path.length + '"",'.length, 0);
      if (length + needed > ROOM) {
        add(
          level.filter(({ key }) => IDENTITY.test(key)),
          Math.max(ROOM, length + ROOM / 2),
        );
        break;
      }
      add(level, ROOM);
    }
    return paths;
  }
}

const known = new WeakMap<object, Replies>();

export function repliesOf(catalog: Catalog): Replies {
  const replies = known.get(catalog) ?? new Replies(catalog);
  known.set(catalog, replies);
  return replies;
}
