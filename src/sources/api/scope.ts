// What the `api` layers' templates read.
import { camelCase, constantCase } from "change-case";
import type { Settings } from "../../settings/schema.ts";
import { hintsName, type Plan } from "../plan/derive.ts";
import { credentialAdvice } from "./credentials.ts";
import { type ApiOperation, catalogText } from "./document/catalog.ts";
import { sampleCall, takesToken } from "./document/sample.ts";
import { searchIndexText } from "./document/search-index.ts";
import { apiNoun, RUNNERS, resourceEndpoint } from "./domain.ts";
import { apiOf } from "./kept.ts";
import { docstringOf, functionName, parameterName, pythonToolScope } from "./python-scope.ts";
import {
  baseUrlOf,
  describeOperation,
  includedOperations,
  modeOf,
  servedOperations,
  skippedLines,
} from "./selection.ts";

type PlannedTool = Plan["tools"][number];

function hintsScope({ annotations }: PlannedTool, isPython: boolean, ...imports: string[]) {
  const hints = hintsName(annotations);
  return {
    hints: isPython ? constantCase(hints) : camelCase(hints),
    mcpImports: [camelCase(hints), ...imports, "openWorld", "tool"].sort().join(", "),
  };
}

function toolScope(operation: ApiOperation, tool: PlannedTool, isPython: boolean): object {
  const { hints, mcpImports } = hintsScope(tool, isPython, "object");
  const properties = Object.entries(operation.arguments).map(([name, schema]) => {
    return { name, key: /^[a-z_]\w*$/i.test(name) ? name : `"${name}"`, schema };
  });
  return {
    endpoint: operation.endpoint,
    properties,
    required: operation.required,
    hints,
    mcpImports,
    python: isPython && pythonToolScope(operation, tool.description, hints),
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

function eachScope(operations: ApiOperation[], plan: Plan, isPython: boolean): object {
  const planned = new Map(plan.tools.map((tool) => [tool.name, tool]));
  const tools = operations.map((operation) => {
    const tool = planned.get(operation.name);
    return [operation.name, tool && toolScope(operation, tool, isPython)];
  });
  const resources = operations.map((operation) => [operation.name, resourceScope(operation)]);
  return { tools: Object.fromEntries(tools), resources: Object.fromEntries(resources) };
}

function searchScope(operations: ApiOperation[], plan: Plan, isPython: boolean): object {
  const runners = plan.tools.filter(({ external }) => external);
  const lines = operations.map((operation) => {
    const { name, endpoint, arguments: args, required } = operation;
    const description = describeOperation(operation);
    return `${JSON.stringify({ name, description, endpoint, arguments: args, required })}\n`;
  });
  return {
    runners: Object.fromEntries(runners.map((tool) => [tool.name, hintsScope(tool, isPython)])),
    operationLines: lines.join(""),
    searchIndex: searchIndexText(operations),
    firstName: operations[0]?.name,
  };
}

/** The call that the project's tests make. */
function sampleScope(operations: ApiOperation[], isEach: boolean): object | false {
  const sample = sampleCall(operations);
  if (!sample) {
    return false;
  }
  const { name, summary, endpoint, effect } = sample.operation;
  return {
    name,
    summary,
    tool: isEach ? name : RUNNERS[effect],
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

export function apiScope(settings: Settings, plan: Plan): object {
  const { catalog } = apiOf(settings);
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
    advice: credentialAdvice(catalog.security),
    catalog: catalogText(catalog),
    served: operations.length,
    total,
    isWhole: operations.length === total,
    barred: includedOperations(settings).length - operations.length,
    skipped: skippedLines(settings),
    sample: sampleScope(operations, isEach),
    ...(isEach ? eachScope : searchScope)(operations, plan, settings.language === "python"),
  };
}
