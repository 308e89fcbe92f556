// From the flags of `add` to what it will write, with whatever is wrong with them.
import { camelCase, sentenceCase } from "change-case";
import type { Effect, Field } from "../../settings/spec/domain.ts";
import { resolveField } from "../../settings/spec/field.ts";
import { nameProblem, wireName } from "../../settings/spec/names.ts";
import { descriptionSchema } from "../../settings/spec/schema.ts";
import { fieldTypes } from "../../settings/spec/vocabulary.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import type { Added, FeatureType } from "../added.ts";

export interface AddFlags {
  title?: string;
  description?: string;
  arg?: string[];
  effect?: Effect;
  idempotent?: boolean;
  external?: boolean;
  confirm?: boolean;
  uri?: string;
  operation?: string;
  source?: string;
  /** Each is ARG=VALUE. */
  set?: string[];
  replyFields?: string[];
}

export interface Request {
  added: Added;
  args: Field[];
  /** It reaches beyond the server's own data, so no generated test may run it. */
  external: boolean;
  /** A tool that asks the person before it runs. */
  confirms?: boolean;
  warnings: string[];
  /** Its source and its test, if they are finished as they are. */
  files?: FileSet;
}

export const argumentTypes = fieldTypes.filter((type) => type !== "ref" && type !== "refs");

const MAX_NAME = 48;
const MAX_ARGUMENTS = 50;
const ARGUMENT = /^([^:]+)(?::(\w+)(?:=(.*?))?)??(?::(required|optional))?$/s;
const VARIABLE = /\{\+?([a-z][a-z\d_]*)\}/g;
const URI = /^[a-z][a-z\d+.-]*:\/\/([\w~./:@-]|\{\+?[a-z][a-z\d_]*\})+$/;

export function checkedName(name: string, subject: string): string {
  const problem = nameProblem(name, MAX_NAME)?.replace(/ and keep this one as title.*/s, "");
  if (problem) throw new UsageError(`${subject} ${JSON.stringify(name)} ${problem}.`);
  return wireName(name);
}

/** `name[:type][:optional]`, where the type of an enum is `enum=a,b`. */
function parseArgument(text: string): Field {
  const [, name, typeName = "string", list, presence] = ARGUMENT.exec(text) ?? [];
  const type = argumentTypes.find((each) => each === typeName);
  const values = list?.split(",").map((value) => value.trim());
  if (!name || !type || (type === "enum") !== Boolean(values) || values?.includes("")) {
    throw new UsageError(
      `--arg ${text}: write name:type or name:type:optional. Types: ${argumentTypes.join(", ").replace("enum", "enum=a,b")}.`,
    );
  }
  checkedName(name, "--arg");
  const spec = { type, values, description: sentenceCase(name), required: presence !== "optional" };
  const field = resolveField(name, spec, (_, message) => {
    throw new UsageError(`--arg ${text} ${message}.`);
  });
  if (type === "decimal") {
    // As in the tools of a record, a model may send a number.
    field.schema = { ...field.schema, type: ["string", "number"], examples: ["12.50"] };
  }
  return field;
}

export function parseArguments(texts: string[]): Field[] {
  if (texts.length > MAX_ARGUMENTS)
    throw new UsageError(`--arg is given more than the limit of ${MAX_ARGUMENTS} times.`);
  const args = texts.map(parseArgument);
  const names = args.map(({ name }) => camelCase(name));
  const repeated = args.find(({ name }, index) => names.indexOf(camelCase(name)) < index);
  if (repeated)
    throw new UsageError(`--arg ${repeated.name} is given twice; remove or rename one.`);
  return args;
}

export function defaultUri(name: string, args: Field[]): string {
  const path = args.map((each) => `{${each.name}}`).join("/") || "content";
  const scheme = name.replaceAll("_", "-");
  // URL parsers rewrite the hosts of these schemes.
  return `${scheme.replace(/^(https?|wss?|ftp|file)$/, "$&-resource")}://${path}`;
}

function variablesOf(uri: string): string[] {
  if (!URI.test(uri) || uri.includes("}{") || !URL.canParse(uri.replace(VARIABLE, "1"))) {
    throw new UsageError(
      `--uri ${uri}: write it like reports://latest or reports://{year}/{+path}, with variables in snake_case.`,
    );
  }
  return [...uri.matchAll(VARIABLE)].map(([, name = ""]) => name);
}

function resourceArguments(uri: string, args: Field[]): Field[] {
  const variables = parseArguments(variablesOf(uri));
  const stray = args.find(
    ({ name, required }) => !required || !variables.some((each) => each.name === name),
  );
  if (!stray) return variables;
  throw new UsageError(
    `--arg ${stray.name}: a resource's arguments are the variables of its URI, ${uri}, and none is optional.`,
  );
}

export function checkedText(text: string | undefined, flag: string): string | undefined {
  const [issue] = text === undefined ? [] : (descriptionSchema.safeParse(text).error?.issues ?? []);
  if (!issue) return text;
  const isLong = issue.code === "too_big";
  throw new UsageError(
    `${flag} ${isLong ? `is over the limit of ${issue.maximum} characters` : issue.message}.`,
  );
}

export function requestOf(kind: FeatureType, givenName: string, flags: AddFlags): Request {
  if (flags.set || flags.replyFields) {
    throw new UsageError(`--${flags.set ? "set" : "reply-fields"} needs --operation.`);
  }
  const name = checkedName(givenName, `The ${kind}'s name`);
  const title = checkedText(flags.title, "--title") ?? sentenceCase(name);
  const description = checkedText(flags.description, "--description") ?? title;
  const common = { name, title, description };
  const args = parseArguments(flags.arg ?? []);
  const { external = false } = flags;
  const warnings: string[] = [];
  if (!flags.description) warnings.push(`${name} has only its title as a description. Write one.`);

  if (kind === "tool") {
    const { effect = "change", idempotent = false } = flags;
    if (effect === "add" && idempotent) {
      throw new UsageError(
        "--idempotent does not go with --effect add, where a repeat adds again.",
      );
    }
    if (!flags.effect) warnings.push(`Without --effect, ${name} is marked as destructive.`);
    return {
      added: { kind, ...common, effect, repeatable: idempotent, external },
      args,
      external,
      confirms: flags.confirm ?? false,
      warnings,
    };
  }

  for (const { name, schema } of args) {
    if (schema.type !== "string" || schema.enum || schema.format)
      warnings.push(`A ${kind}'s arguments are plain text, so its function must check ${name}.`);
  }
  if (kind === "resource") {
    const { uri = defaultUri(name, args) } = flags;
    return {
      added: { kind, ...common, uri },
      args: resourceArguments(uri, args),
      external,
      warnings,
    };
  }
  const listed = args.map(({ name, required }) => ({
    name,
    description: sentenceCase(name),
    required,
  }));
  return { added: { kind, ...common, arguments: listed }, args, external, warnings };
}
