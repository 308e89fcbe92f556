// What the `api` layers' templates read.
import { camelCase, constantCase, snakeCase } from "change-case";
import type { Settings } from "../../settings/schema.ts";
import { namesOf } from "../names.ts";
import { accessFor, hintsName, type Plan } from "../plan/derive.ts";
import { credentialAdvice } from "./credentials.ts";
import { type ApiOperation, catalogText } from "./document/catalog.ts";
import { unlessEmpty } from "./document/json.ts";
import { sampleCall, takesToken } from "./document/sample.ts";
import { searchIndexText } from "./document/search-index.ts";
import { apiNoun, resourceEndpoint, runnerOf } from "./domain.ts";
import { apiOf } from "./kept.ts";
import { docstringOf, functionName, parameterName, pythonToolScope } from "./python-scope.ts";
import { repliesOf } from "./replies.ts";
import {
  baseUrlOf,
  describeOperation,
  includedOperations,
  isAllowed,
  modeOf,
  namedOperations,
  servedOperations,
  skippedLines,
} from "./selection.ts";
import { typedScope } from "./typed/scope.ts";

type PlannedTool = Pick<Plan["tools"][number], "annotations" | "description">;

function hintsScope({ annotations }: PlannedTool, isPython: boolean, ...imports: string[]) {
  const hints = hintsName(annotations);
  return {
    hints: isPython ? constantCase(hints) : camelCase(hints),
    mcpImports: [camelCase(hints), ...imports, "openWorld", "tool"].sort().join(", "),
  };
}

/** What the owner has decided for a tool of their own. */
export interface Presets {
  fixed: Record<string, unknown>;
  replyFields: string[];
}

export function toolScope(
  operation: ApiOperation,
  tool: PlannedTool,
  isPython: boolean,
  { fixed, replyFields }: Presets = { fixed: {}, replyFields: [] },
): object {
  const { hints, mcpImports } = hintsScope(tool, isPython, "object");
  const properties = Object.entries(operation.arguments).map(([name, schema]) => {
    return { name, key: /^[a-z_]\w*$/i.test(name) ? name : `"${name}"`, schema };
  });
  return {
    endpoint: operation.endpoint,
    properties,
    required: operation.required,
    fixed: unlessEmpty(fixed) ?? false,
    replyFields,
    hints,
    mcpImports,
    python: isPython && pythonToolScope(operation, tool.description, hints, replyFields.length > 0),
  };
}

function resourceScope(operation: ApiOperation): object | undefined {
  const endpoint = resourceEndpoint(operation);
  const variables = Object.keys(endpoint?.parameters ?? {});
  return (
    endpoint && {
      endpoint,
      function: functionName(operation.name),
      docstring: docstringOf(describeOperation(operation)),
      parameters: [
        ...variables.map((name) => `${parameterName(name)}: str`),
        "context: Context",
      ].join(";; "),
      members: variables.map((name) => `"${name}": ${parameterName(name)}`).join(";; "),
    }
  );
}

function eachScope(operations: ApiOperation[], plan: Plan, settings: Settings): object {
  const isPython = settings.language === "python";
  const planned = new Map(plan.tools.map((tool) => [tool.name, tool]));
  const tools = operations.map((operation) => {
    const tool = planned.get(operation.name);
    return [operation.name, tool && toolScope(operation, tool, isPython)];
  });
  const resources = operations.map((operation) => [operation.name, resourceScope(operation)]);
  return { tools: Object.fromEntries(tools), resources: Object.fromEntries(resources) };
}

function searchScope(operations: ApiOperation[], plan: Plan, settings: Settings): object {
  const isPython = settings.language === "python";
  const replies = repliesOf(apiOf(settings).catalog);
  const runners = plan.tools.filter(({ external }) => external);
  const lines = operations.map((operation) => {
    const { name, effect, endpoint, arguments: args, required } = operation;
    const description = describeOperation(operation);
    const replyFields = unlessEmpty(replies.fieldPaths(operation.reply));
    const entry = { name, effect, description, endpoint, arguments: args, required, replyFields };
    return `${JSON.stringify(entry)}\n`;
  });
  return {
    runners: Object.fromEntries(runners.map((tool) => [tool.name, hintsScope(tool, isPython)])),
    operationLines: lines.join(""),
    searchIndex: searchIndexText(namedOperations(settings), (each) =>
      isAllowed(each, settings.access) ? undefined : accessFor[each.effect],
    ),
    firstName: operations[0]?.name,
  };
}

/** The call that the project's tests make. */
function sampleScope(operations: ApiOperation[], settings: Settings): object | false {
  const sample = sampleCall(operations);
  if (!sample) {
    return false;
  }
  const { name, summary, endpoint, effect } = sample.operation;
  return {
    name,
    summary,
    tool: modeOf(settings) === "each" ? name : runnerOf(effect, settings),
    arguments: sample.arguments,
    method: endpoint.method,
    pathStart: endpoint.path.replace(/\{.*/, ""),
    takesCredentials: takesToken(endpoint),
  };
}

/** The other servers that the document names, all of which may have the API's credentials. */
function serversOf(settings: Settings): string[] {
  const { baseUrl, catalog } = apiOf(settings);
  const named = baseUrl ? [] : catalog.operations.flatMap(({ endpoint }) => endpoint.server ?? []);
  return [...new Set(named)].filter((server) => server !== baseUrlOf(settings));
}

/** The settings for signing in that differ from the library's defaults, by their names there. */
function signInScope(settings: Settings): object | false {
  const { catalog, actAs } = apiOf(settings);
  const { tokenUrl, discoveryUrl } = catalog.security.oauth ?? {};
  const nameOf = settings.language === "python" ? snakeCase : camelCase;
  const given = Object.entries({ actAs: actAs === "caller" && actAs, tokenUrl, discoveryUrl })
    .filter(([, value]) => value)
    .map(([name, value]) => [nameOf(name), value]);
  return unlessEmpty(Object.fromEntries(given)) ?? false;
}

export function apiScope(settings: Settings, plan: Plan): object {
  const { catalog, actAs } = apiOf(settings);
  const operations = servedOperations(settings);
  const isEach = modeOf(settings) === "each";
  const baseUrl = baseUrlOf(settings);
  const servers = new Set(operations.flatMap(({ endpoint }) => endpoint.server ?? []));
  const total = catalog.operations.length + catalog.skipped.length;

  return {
    noun: apiNoun(settings),
    version: catalog.version,
    baseUrl,
    otherServers: [...servers].filter((server) => server !== baseUrl),
    servers: serversOf(settings),
    keyHeaders: catalog.security.otherHeaders,
    tokenPlace: catalog.security.token,
    advice: credentialAdvice(catalog.security, namesOf(settings).variablePrefix, actAs),
    signIn: signInScope(settings),
    actsAsCaller: actAs === "caller",
    catalog: catalogText(catalog),
    served: operations.length,
    total,
    isWhole: operations.length === total,
    barred: includedOperations(settings).length - operations.length,
    skipped: skippedLines(settings),
    typed: typedScope(settings),
    sample: sampleScope(operations, settings),
    ...(isEach ? eachScope : searchScope)(operations, plan, settings),
  };
}
