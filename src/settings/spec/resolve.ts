// From a spec as its author wrote it to a domain, with whatever is wrong beyond its shape.
import { camelCase, sentenceCase } from "change-case";
import pluralize from "pluralize";
import type { Domain, Entity, Workflow, WorkflowArgument } from "./domain.ts";
import { addressOf, HISTORY_OPERATIONS, operationsOf } from "./entity-operations.ts";
import { checkRenames, resolveOwner, resolveTools, resolveUnique } from "./entity-rules.ts";
import { type Report, resolveField } from "./field.ts";
import { nameProblem, wireName } from "./names.ts";
import type { Path, Problem } from "./problems.ts";
import type { EntitySpec, PromptSpec, Spec } from "./schema.ts";

const HISTORY_DAYS = 30;
const AUTOMATIC_FIELDS = ["id", "created_at", "updated_at"];
const KEY_TYPES = ["string", "email", "integer"];
/** URL parsers rewrite these: `https://1` becomes `https://0.0.0.1/`. */
const WEB_SCHEMES = ["http", "https", "ws", "wss", "ftp", "file"];

const under =
  (report: Report, ...prefix: Path): Report =>
  (path, message) =>
    report([...prefix, ...path], message);

/** Names must also differ without their underscores, as they do in camelCase. */
function checkNames(named: [Path, string][], maxLength: number, report: Report): void {
  const seen = new Map<string, string>();
  for (const [path, name] of named) {
    const key = camelCase(wireName(name));
    const twin = seen.get(key);
    const clash = twin && `gives the same name as "${twin}", ${wireName(name)}; rename one`;
    const problem = nameProblem(name, maxLength) ?? clash;
    if (problem) report(path, problem);
    seen.set(key, name);
  }
}

const keysOf = (named: object): [Path, string][] => Object.keys(named).map((key) => [[key], key]);

function resolveEntity(key: string, spec: EntitySpec, report: Report): Entity {
  const name = wireName(key);
  const plural = wireName(spec.plural ?? name.replace(/[^_]+$/, (word) => pluralize(word)));
  if (/^(sqlite|pg)_/.test(name))
    report([], "starts with a prefix that databases reserve; rename it");
  if (WEB_SCHEMES.includes(plural))
    report(["plural"], `would be the URI scheme ${plural}; set another`);
  checkNames(keysOf(spec.fields), 48, under(report, "fields"));

  checkRenames(spec.fields, AUTOMATIC_FIELDS, under(report, "fields"));

  let hasState = false;
  const fields = Object.entries(spec.fields).map(([fieldKey, fieldSpec]) => {
    const reportField = under(report, "fields", fieldKey);
    const field = resolveField(fieldKey, fieldSpec, reportField);
    if (AUTOMATIC_FIELDS.includes(field.name)) {
      reportField(
        [],
        `is set by the server, as are ${AUTOMATIC_FIELDS.join(", ")}; remove or rename it`,
      );
    }
    if (
      ["clear", "if_updated_at"].includes(field.name) ||
      (field.filter && ["limit", "cursor"].includes(field.name))
    ) {
      reportField([], `clashes with the tools' own argument "${field.name}"; rename it`);
    }
    if (field.transitions && hasState) {
      reportField(["transitions"], "makes a second state; an entity has one, so remove these");
    }
    hasState ||= field.transitions !== undefined;
    return field;
  });
  return {
    name,
    plural,
    scheme: plural.replaceAll("_", "-"),
    noun: spec.title ?? name.replaceAll("_", " "),
    nouns: spec.title && !/^[ -~]+$/.test(spec.title) ? spec.title : plural.replaceAll("_", " "),
    description: spec.description,
    fields,
    tools: resolveTools(spec, fields, report),
    unique: resolveUnique(spec, fields, report),
    ...(spec.absent && { absent: spec.absent }),
    owner: resolveOwner(spec, fields, report),
    ...(spec.renamedFrom !== undefined && { renamedFrom: wireName(spec.renamedFrom) }),
  };
}

function findEntity(entities: Entity[], name: string, report: Report): Entity | undefined {
  const entity = entities.find((each) => each.name === wireName(name));
  const known = entities.map((each) => each.name).join(", ");
  if (!entity) report([], `names "${name}", which is no entity; use one of: ${known}`);
  return entity;
}

/** The entities that a record can be made of: a required ref needs its target to come first. */
function creatable(entities: Entity[]): Set<string> {
  const found = new Set<string>();
  for (let before = -1; before < found.size; ) {
    before = found.size;
    for (const { name, fields } of entities) {
      if (fields.every(({ to, required }) => !to || !required || found.has(to))) found.add(name);
    }
  }
  return found;
}

function checkReferences(spec: Spec, entities: Entity[], report: Report): void {
  const refs = Object.entries(spec.entities).flatMap(([entity, { fields, owner }]) =>
    Object.entries(fields).flatMap(([field, { to, required }]) =>
      to ? { to, required, owner, report: under(report, entity, "fields", field) } : [],
    ),
  );
  const targets = refs.map((ref) => findEntity(entities, ref.to, under(ref.report, "to")));
  if (targets.includes(undefined)) return;
  for (const [index, ref] of refs.entries()) {
    if (targets[index]?.owner && ref.owner === undefined) {
      ref.report(["to"], "would show the ids of private records; give this entity an owner too");
    }
  }
  const possible = creatable(entities);
  for (const ref of refs.filter(({ to, required }) => required && !possible.has(wireName(to)))) {
    ref.report(
      ["required"],
      "leads into a circle of required refs, so no record could be first; make one optional",
    );
  }
}

/** Gives each ref that has `by` the field that it names. */
function resolveKeys(spec: Spec, entities: Entity[], report: Report): void {
  for (const [index, [entityKey, { fields }]] of Object.entries(spec.entities).entries()) {
    for (const [position, [fieldKey, { by }]] of Object.entries(fields).entries()) {
      const ref = entities[index]?.fields[position];
      const target = entities.find(({ name }) => name === ref?.to);
      if (by === undefined || !ref || !target) continue;
      const key = target.fields.find(({ name }) => name === wireName(by));
      const isUnique = target.unique.some((group) => group.join() === key?.name);
      if (key?.required && isUnique && KEY_TYPES.includes(key.type)) {
        ref.by = key;
      } else {
        const wanted = `required and unique, and of type ${KEY_TYPES.join(" or ")}`;
        report(
          [entityKey, "fields", fieldKey, "by"],
          `must name a field of ${target.name} that is ${wanted}`,
        );
      }
    }
  }
}

/** Braces around anything but an argument's name are text. */
function splitText(text: string, args: WorkflowArgument[]): Workflow["text"] {
  const parts = text
    .trim()
    .split(/(\{[^{}\n]+\})/)
    .map((part, index) => {
      const name = index % 2 === 1 && /^\{[\p{L}\p{N} _-]+\}$/u.test(part) && wireName(part);
      return args.find((argument) => argument.name === name) ?? part;
    });
  // What the person typed must reach the model even if the text does not mention it.
  const unmentioned = args.filter((argument) => !argument.embeds && !parts.includes(argument));
  const all = [
    ...parts,
    ...unmentioned.flatMap((argument) => [`\n\n${argument.name}: `, argument]),
  ];
  return all.reduce<typeof all>((joined, part) => {
    const last = joined.at(-1);
    if (typeof part === "string" && typeof last === "string") joined.splice(-1, 1, last + part);
    else if (part !== "") joined.push(part);
    return joined;
  }, []);
}

function resolvePrompt(
  key: string,
  spec: PromptSpec,
  entities: Entity[],
  report: Report,
): Workflow {
  checkNames(keysOf(spec.arguments ?? {}), 48, under(report, "arguments"));
  const args = Object.entries(spec.arguments ?? {}).map(
    ([name, { ref, description, required }]) => {
      const entity =
        ref === undefined
          ? undefined
          : findEntity(entities, ref, under(report, "arguments", name, "ref"));
      return {
        name: wireName(name),
        description: description ?? (entity ? `The id of the ${entity.noun}` : sentenceCase(name)),
        required: required ?? true,
        embeds: entity?.plural,
      };
    },
  );
  const title = spec.title ?? sentenceCase(key);
  const description = spec.description ?? title;
  return {
    name: wireName(key),
    title,
    description,
    arguments: args,
    text: splitText(spec.text, args),
  };
}

export function resolveSpec(spec: Spec): { domain: Domain; problems: Problem[] } {
  const problems: Problem[] = [];
  const report: Report = (path, message) => problems.push({ path, message });
  const reportEntities = under(report, "entities");

  checkNames(keysOf(spec.entities), 32, reportEntities);
  const { history = true } = spec;
  const historyDays = history === true ? HISTORY_DAYS : history ? history.days : undefined;
  const areNamed = problems.length === 0;
  const plurals: [Path, string][] = [];
  const entities = Object.entries(spec.entities).map(([key, entitySpec]) => {
    const entity = { ...resolveEntity(key, entitySpec, under(reportEntities, key)), historyDays };
    if (historyDays && entity.plural === "history") {
      reportEntities([key, "plural"], "clashes with history_list; set another, or history: false");
    }
    plurals.push([[key, "plural"], entitySpec.plural ?? entity.plural]);
    return entity;
  });
  if (areNamed) checkNames(plurals, 36, reportEntities);
  checkReferences(spec, entities, reportEntities);
  resolveKeys(spec, entities, reportEntities);
  checkRenames(spec.entities, [], reportEntities);

  checkNames(keysOf(spec.prompts ?? {}), 48, under(report, "prompts"));
  const workflows = Object.entries(spec.prompts ?? {}).map(([key, prompt]) =>
    resolvePrompt(key, prompt, entities, under(report, "prompts", key)),
  );
  const domain: Domain = {
    name: spec.name,
    description: spec.description ?? `Keeps ${spec.title ?? spec.name}`,
    entities,
    operations: [
      ...entities.flatMap((entity) => operationsOf(entity, entities)),
      ...(historyDays ? HISTORY_OPERATIONS : []),
    ],
    addresses: entities.map(addressOf),
    workflows,
    notices: { subscribe: true, listChanged: true },
  };
  return { domain, problems };
}
