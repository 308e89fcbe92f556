// `add operation` and `add tool --operation`: an API's operations, in the owner's own code.

import { findProblems } from "../../../lib/typescript/mcp/validate.ts";
import type { Settings } from "../../settings/schema.ts";
import { withSource } from "../../settings/sources.ts";
import type { ApiOperation, PlainSchema } from "../../sources/api/document/catalog.ts";
import { sampleFields } from "../../sources/api/document/sample.ts";
import { isRepeatable } from "../../sources/api/domain.ts";
import { servedEndpoint } from "../../sources/api/endpoint.ts";
import { apiOf } from "../../sources/api/kept.ts";
import { repliesOf } from "../../sources/api/replies.ts";
import { toolScope } from "../../sources/api/scope.ts";
import { describeOperation, findOperation } from "../../sources/api/selection.ts";
import { typedScope } from "../../sources/api/typed/scope.ts";
import { sourceNamed, sourcesOf } from "../../sources/index.ts";
import { namesOf } from "../../sources/names.ts";
import { annotationsOf } from "../../sources/plan/derive.ts";
import { UsageError } from "../../system/errors.ts";
import { parseJson } from "../../system/json.ts";
import { suggestName } from "../../system/terminal/suggest.ts";
import { languages } from "../languages/index.ts";
import { sourceOf, testOf } from "../layout.ts";
import { renderTemplate } from "../render/render.ts";
import { type AddFlags, checkedName, checkedText, type Request } from "./request.ts";

const TOOL_TEMPLATES = {
  typescript: "typescript/api+each/src/tools/__tool__.ts.hbs",
  python: "python/api+each/src/__package__/tools/__tool__.py.hbs",
};

/** The settings of the API that a command is about: the one named, or else the only one. */
export function apiNamed(project: Settings, name: string | undefined): Settings {
  const candidates = name === undefined ? sourcesOf(project) : [sourceNamed(project, name)];
  const apis = candidates.filter(({ settings }) => settings.openapi);
  const [api] = apis;
  if (!api) {
    const subject = name === undefined ? "This project" : `The source ${name}`;
    throw new UsageError(`${subject} has no operations: it was not made with --openapi.`);
  }
  if (apis.length > 1 && api.names.name) {
    const names = apis.map(({ names }) => names.prefix).join(" or ");
    throw new UsageError(`This project has several APIs. Add --source, with ${names}.`);
  }
  return api.settings;
}

function requireOperation(settings: Settings, given: string): ApiOperation {
  const { catalog, baseUrl } = apiOf(settings);
  const operation = findOperation(settings, given);
  if (operation?.unsetVariable && baseUrl === undefined) {
    throw new UsageError(
      `The server of ${given} has the variable {${operation.unsetVariable}}, which has no value. Run \`update --base-url URL\` first.`,
    );
  }
  if (operation) return operation;

  const skipped = catalog.skipped.find(({ id }) => id === given);
  if (skipped) throw new UsageError(`${given} cannot be served: ${skipped.reason}.`);
  const names = catalog.operations.map(({ name }) => name);
  const advice = suggestName(given, names) || " `update --dry-run --json` lists the names.";
  throw new UsageError(`The API has no operation ${JSON.stringify(given)}.${advice}`);
}

/** The project's settings, with more operations of one of its APIs. */
export function withOperations(project: Settings, given: string[], source?: string): Settings {
  const settings = apiNamed(project, source);
  const names = given.map((name) => requireOperation(settings, name).name);
  const { openapi } = settings;
  const operations = [...new Set([...(openapi?.operations ?? []), ...names])];
  return withSource(project, { ...settings, openapi: openapi && { ...openapi, operations } });
}

export function importAdvice(settings: Settings, given: string[]): string {
  const names = given.map((name) => requireOperation(settings, name).name);
  const constants = typedScope(settings)
    .operations.filter(({ name }) => names.includes(name))
    .map(({ identifier }) => identifier)
    .sort()
    .join(", ");
  const { prefix } = namesOf(settings);
  return settings.language === "python"
    ? `For request_api, all_items or call_api in a tool: from ..${prefix}.operations import ${constants}`
    : `For requestApi, allItems or callApi in a tool: import { ${constants} } from "../${prefix}/operations.ts";`;
}

/** The first reading of the text that the schema takes: as JSON, as it is, or as a list of those. */
function valueFor(name: string, text: string, schema: PlainSchema): unknown {
  const parts = text.split(",");
  const asJson = schema.type === "string" ? [] : [parseJson(text)];
  const readings = [...asJson, text, parts.map(parseJson), parts];
  const problemsOf = (value: unknown) => findProblems(schema, value, name);
  const value = readings.find((each) => each !== undefined && problemsOf(each).length === 0);
  if (value !== undefined && text !== "") return value;

  const meant = schema.type === "array" && !text.startsWith("[") ? parts : (asJson[0] ?? text);
  throw new UsageError(`--set: ${problemsOf(meant)[0] ?? `${name} needs a value`}.`);
}

function fixedArguments(operation: ApiOperation, assignments: string[]): Record<string, unknown> {
  const names = Object.keys(operation.arguments);
  const fixed = new Map<string, unknown>();
  for (const assignment of assignments) {
    const [, name = assignment, text] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    const schema = names.includes(name) ? operation.arguments[name] : undefined;
    if (!schema || text === undefined) {
      throw new UsageError(
        `--set takes ARG=VALUE, and ${operation.name} has ${names.length > 0 ? `the arguments ${names.join(", ")}` : "no arguments"}.${schema ? "" : suggestName(name, names)}`,
      );
    }
    if (fixed.has(name)) throw new UsageError(`--set ${name} is given twice; remove one.`);
    fixed.set(name, valueFor(name, text, schema));
  }
  return Object.fromEntries(fixed);
}

function fieldWarnings(
  settings: Settings,
  { reply = {} }: ApiOperation,
  fields: string[],
): string[] {
  const replies = repliesOf(apiOf(settings).catalog);
  return fields
    .filter((field) => !replies.mayHave(reply, field))
    .map(
      (field) =>
        `The document gives the reply no field ${field}.${suggestName(field, replies.fieldPaths(reply))}`,
    );
}

export function operationToolRequest(
  givenName: string,
  flags: AddFlags,
  project: Settings,
): Request {
  const settings = apiNamed(project, flags.source);
  const names = namesOf(settings);
  const whole = requireOperation(settings, flags.operation ?? "");
  const fixed = fixedArguments(whole, flags.set ?? []);
  const replyFields = flags.replyFields ?? [];
  const isFree = (name: string): boolean => !Object.hasOwn(fixed, name);

  const name = checkedName(givenName, "The tool's name");
  const title = checkedText(flags.title, "--title") ?? whole.summary;
  const description = checkedText(flags.description, "--description") ?? describeOperation(whole);
  const { effect = whole.effect, confirm: confirms = false } = flags;
  const repeatable = flags.idempotent ?? isRepeatable(whole);
  const added = {
    kind: "tool",
    name,
    title,
    description,
    effect,
    repeatable,
    external: true,
  } as const;

  const operation: ApiOperation = {
    ...whole,
    name,
    summary: title,
    endpoint: servedEndpoint({ ...whole, effect }, settings),
    arguments: Object.fromEntries(Object.entries(whole.arguments).filter(([key]) => isFree(key))),
    required: whole.required.filter(isFree),
  };
  const tool = { ...added, confirms, annotations: annotationsOf(added) };
  const file = toolScope(operation, tool, settings.language === "python", { fixed, replyFields });
  const test = {
    mockArgument: names.name ? `"${names.variablePrefix}"` : "",
    name,
    method: whole.endpoint.method,
    path: whole.endpoint.path.replace(/\?.*/, ""),
    sample: sampleFields(operation.arguments, operation.required) ?? false,
    required: operation.required,
  };

  const { language } = settings;
  const [source, testFile] = [sourceOf(added, settings), testOf(added, settings)];
  const testTemplate = `${language}/add/operation-test.${languages[language].extension}.hbs`;
  const files = new Map([
    [
      source,
      renderTemplate(
        TOOL_TEMPLATES[language],
        { api: { tools: { [name]: file } }, tool, source: names },
        source,
      ),
    ],
    [testFile, renderTemplate(testTemplate, test, testFile)],
  ]);
  const warnings = fieldWarnings(settings, whole, replyFields);
  return { added, args: [], external: true, confirms, warnings, files };
}
