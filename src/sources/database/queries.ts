// Turns each saved query into an operation.
import { sentenceCase } from "change-case";
import { type Choice, choices } from "../../settings/choices.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Field, Operation } from "../../settings/spec/domain.ts";
import { type Report, resolveField } from "../../settings/spec/field.ts";
import { nameProblem, wireName } from "../../settings/spec/names.ts";
import type { Problem } from "../../settings/spec/problems.ts";
import type { FieldSpec, Queries, QuerySpec } from "../../settings/spec/schema.ts";
import { namesOf } from "../names.ts";
import { accessFor } from "../plan/derive.ts";
import { type BoundStatement, bindArguments } from "./placeholders.ts";
import { type Engine, statementProblem, tokensOf } from "./sql.ts";

export interface SavedQuery extends BoundStatement {
  operation: Operation;
  /** The least level that offers it. */
  access: Choice<"access">;
  arguments: Field[];
}

const MAX_NAME_LENGTH = 60;
const BUILT_IN_TOOL = /^database_(tables|describe|query|execute)$/;

/** The keys of a field that say what a value may be. The others say how a store keeps it. */
const ARGUMENT_KEYS = `type title description required default values pattern scale to
  minLength maxLength maxItems minimum maximum`.split(/\s+/);

function checkNames(names: string[], report: Report): void {
  const wireNames = names.map(wireName);
  for (const [index, name] of names.entries()) {
    const problem = nameProblem(name, MAX_NAME_LENGTH);
    const first = wireNames.indexOf(wireName(name));
    if (problem) {
      report([name], problem);
    } else if (first < index) {
      report([name], `is the same as "${names[first]}" on the wire; rename one`);
    }
  }
}

function resolveArgument(name: string, spec: FieldSpec, report: Report): Field {
  for (const key of Object.keys(spec).filter((key) => !ARGUMENT_KEYS.includes(key))) {
    report([key], "does not apply to an argument; remove it");
  }
  if (wireName(name) === "constructor") {
    report([], "is a name that every JavaScript object has; choose another");
  }
  // Here a ref is just an id, and `to` only words its description.
  const isReference = spec.type === "ref" || spec.type === "refs";
  return resolveField(name, isReference ? { to: "row", ...spec } : spec, report);
}

function resolveQuery(name: string, spec: QuerySpec, engine: Engine, report: Report): SavedQuery {
  const { title = sentenceCase(wireName(name)), description, effect = "read" } = spec;
  if (BUILT_IN_TOOL.test(wireName(name))) {
    report([], "is the name of a built-in tool; choose another");
  }

  const declared = Object.entries(spec.arguments ?? {});
  const names = declared.map(([argument]) => argument);
  checkNames(names, (path, message) => report(["arguments", ...path], message));
  const fields = declared.map(([argument, field]) =>
    resolveArgument(argument, field, (path, message) =>
      report(["arguments", argument, ...path], message),
    ),
  );

  const tokens = tokensOf(spec.sql, engine);
  const problem = statementProblem(tokens, effect);
  if (problem) {
    report(["sql"], problem);
  }

  const statement = bindArguments(spec.sql, tokens, fields, engine, (message) =>
    report(["sql"], message),
  );
  for (const argument of names) {
    if (!statement.params.some((field) => field.name === wireName(argument))) {
      const placeholder = `:${wireName(argument)}`;
      report(["arguments", argument], `is not in the SQL; use ${placeholder} there, or remove it`);
    }
  }

  const operation = { name: wireName(name), title, description, effect };
  return { ...statement, operation, access: accessFor[effect], arguments: fields };
}

export function resolveQueries(
  specs: Queries,
  engine: Engine,
): { queries: SavedQuery[]; problems: Problem[] } {
  const problems: Problem[] = [];
  checkNames(Object.keys(specs), (path, message) => problems.push({ path, message }));
  const queries = Object.entries(specs).map(([name, spec]) =>
    resolveQuery(name, spec, engine, (path, message) => {
      problems.push({ path: [name, ...path], message });
    }),
  );
  return { queries, problems };
}

export function savedQueriesOf(settings: Settings): SavedQuery[] {
  const { queries = {}, store = "sqlite" } = settings;
  const { own } = namesOf(settings);
  return resolveQueries(queries, store).queries.map(({ operation, ...query }) => ({
    ...query,
    operation: { ...operation, name: own + operation.name },
  }));
}

export function isOffered(query: SavedQuery, access: Choice<"access">): boolean {
  return choices.access.indexOf(query.access) <= choices.access.indexOf(access);
}

export function offeredQueriesOf(settings: Settings): SavedQuery[] {
  return savedQueriesOf(settings).filter((query) => isOffered(query, settings.access));
}
