// The keys of an entity that involve several of its fields, and what can be wrong with them.
import type { Field, Verb } from "./domain.ts";
import type { Report } from "./field.ts";
import { nameProblem, wireName } from "./names.ts";
import type { Path } from "./problems.ts";
import type { EntitySpec } from "./schema.ts";
import { verbs } from "./vocabulary.ts";

/** PostgreSQL refuses an index entry of about 2,700 bytes. */
const MAX_UNIQUE_BYTES = 2400;

export function resolveTools({ tools }: EntitySpec, fields: Field[], report: Report): Verb[] {
  if (!tools) return verbs.filter((verb) => verb !== "create_many");

  const missing: Partial<Record<Verb, string | false>> = {
    search: !fields.some((field) => field.search) && "a field with search: true",
    transition: !fields.some((field) => field.transitions) && "a field with transitions",
    update: fields.every((field) => field.transitions || field.fill) && "a field that can change",
    edit:
      (!tools.includes("update") && "update too") ||
      (!fields.some((field) => field.type === "text") && "a field of type text"),
  };
  for (const [index, verb] of tools.entries()) {
    if (tools.indexOf(verb) < index) report(["tools", index], `repeats "${verb}"; remove it`);
    if (missing[verb])
      report(["tools", index], `needs ${missing[verb]}; add one, or remove ${verb}`);
  }
  return tools;
}

function maxBytesOf({ type, schema }: Field): number {
  if (schema.enum) return Math.max(...schema.enum.map((value) => Buffer.byteLength(String(value))));
  const { maxLength = 8 } = schema;
  return type === "string" || type === "text" ? maxLength * 4 : maxLength;
}

function uniqueProblem(names: string[], fields: Field[]): string | undefined {
  let bytes = 0;
  for (const [index, name] of names.entries()) {
    const field = fields.find((each) => each.name === name);
    if (!field) {
      return `names "${name}", which is no field; use: ${fields.map((each) => each.name).join(", ")}`;
    }
    if (names.indexOf(name) < index) return `repeats "${name}"; remove it`;
    if (field.schema.items) return `cannot hold for ${name}, which is a list; remove it`;
    bytes += maxBytesOf(field);
  }
  if (bytes > MAX_UNIQUE_BYTES) {
    return `covers more than the limit of ${MAX_UNIQUE_BYTES / 4} characters; lower maxLength`;
  }
}

/** The owner is looked up on every read, so its field becomes a filter. */
export function resolveOwner({ owner }: EntitySpec, fields: Field[], report: Report) {
  if (owner === undefined) return undefined;
  const field = fields.find(({ name }) => name === wireName(owner));
  if (field?.fill) field.filter = true;
  else report(["owner"], `names "${owner}"; name a field that has fill: caller`);
  return field?.name;
}

export function resolveUnique(spec: EntitySpec, fields: Field[], report: Report): string[][] {
  // A clash with another's private record would give it away.
  const owner = spec.owner === undefined ? [] : [wireName(spec.owner)];
  const known = owner.filter((name) => fields.some((field) => field.name === name));
  const wanted: { path: Path; keys: string[] }[] = [
    ...Object.entries(spec.fields)
      .filter(([, field]) => field.unique)
      .map(([key]) => ({ path: ["fields", key, "unique"], keys: [key] })),
    ...(spec.unique ?? []).map((keys, index) => ({ path: ["unique", index], keys })),
  ];

  const groups = new Map<string, string[]>();
  for (const { path, keys } of wanted) {
    const given = keys.map(wireName);
    const names = [...given, ...known.filter((name) => !given.includes(name))];
    const identity = names.toSorted().join();
    const problem = groups.has(identity)
      ? "is already unique; remove it"
      : uniqueProblem(names, fields);
    if (problem) report(path, problem);
    groups.set(identity, names);
  }
  return [...groups.values()];
}

/** For the fields of one entity, or for the entities. */
export function checkRenames(
  named: Record<string, { renamedFrom?: string | undefined }>,
  reserved: string[],
  report: Report,
): void {
  const current = [...reserved, ...Object.keys(named).map(wireName)];
  const claimed = new Map<string, string>();
  for (const [key, { renamedFrom }] of Object.entries(named)) {
    if (renamedFrom === undefined) continue;
    const old = wireName(renamedFrom);
    const path = [key, "renamedFrom"];
    if (nameProblem(renamedFrom, 48)) {
      report(path, "cannot have been a name; give the earlier one as the spec had it");
    } else if (current.includes(old)) {
      report(path, `names "${old}", which is still in use; its data can have only one name`);
    } else if (claimed.has(old)) {
      report(path, `names "${old}", as ${claimed.get(old)} does; remove one`);
    }
    claimed.set(old, key);
  }
}
