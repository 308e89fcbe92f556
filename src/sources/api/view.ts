// What the `api` layers' templates read.
import { camelCase, constantCase } from "change-case";
import type { Settings } from "../../settings/schema.ts";
import { hintsName, type Plan } from "../plan/derive.ts";
import { credentialAdvice } from "./credentials.ts";
import { type ApiOperation, catalogText } from "./document/catalog.ts";
import { sampleCall } from "./document/sample.ts";
import { searchIndexText } from "./document/search-index.ts";
import { apiNoun, resourceEndpoint } from "./domain.ts";
import { apiOf } from "./kept.ts";
import { docstringOf, functionName, parameterName, pythonToolView } from "./python-view.ts";
import {
  baseUrlOf,
  describeOperation,
  includedOperations,
  modeOf,
  servedOperations,
  skippedLines,
} from "./selection.ts";

function toolView(operation: ApiOperation, tool: Plan["tools"][number], isPython: boolean): object {
  const hints = hintsName(tool.annotations);
  const properties = Object.entries(operation.arguments).map(([name, schema]) => {
    return { name, key: /^[a-z_]\w*$/i.test(name) ? name : `"${name}"`, schema };
  });
  return {
    endpoint: operation.endpoint,
    properties,
    required: operation.required,
    hints: isPython ? constantCase(hints) : camelCase(hints),
    mcpImports: [camelCase(hints), "object", "openWorld", "tool"].sort().join(", "),
    python: isPython && pythonToolView(operation, tool.description, constantCase(hints)),
  };
}

function resourceView(operation: ApiOperation): object | undefined {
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

function eachView(operations: ApiOperation[], plan: Plan, isPython: boolean): object {
  const planned = new Map(plan.tools.map((tool) => [tool.name, tool]));
  const tools = operations.map((operation) => {
    const tool = planned.get(operation.name);
    return [operation.name, tool && toolView(operation, tool, isPython)];
  });
  const resources = operations.map((operation) => [operation.name, resourceView(operation)]);
  return { tools: Object.fromEntries(tools), resources: Object.fromEntries(resources) };
}

function searchView(operations: ApiOperation[]): object {
  const lines = operations.map((operation) => {
    const { name, endpoint, arguments: args, required } = operation;
    const description = describeOperation(operation);
    return `${JSON.stringify({ name, description, endpoint, arguments: args, required })}\n`;
  });
  return {
    operationLines: lines.join(""),
    searchIndex: searchIndexText(operations),
    firstName: operations[0]?.name,
  };
}

/** The call that the project's tests make. */
function sampleView(operations: ApiOperation[], isEach: boolean): object | false {
  const sample = sampleCall(operations);
  if (!sample) {
    return false;
  }
  const { name, summary, endpoint } = sample.operation;
  const runner =
    { GET: "api_read", DELETE: "api_delete" }[endpoint.method as string] ?? "api_write";
  return {
    name,
    summary,
    tool: isEach ? name : runner,
    arguments: sample.arguments,
    method: endpoint.method,
    pathStart: endpoint.path.replace(/\{.*/, ""),
    takesCredentials: !endpoint.anonymous,
  };
}

export function apiView(settings: Settings, plan: Plan): object {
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
    servers: [...servers].filter((server) => server !== baseUrl),
    keyHeaders: catalog.security.otherHeaders,
    tokenPlace: catalog.security.token,
    advice: credentialAdvice(catalog.security),
    catalog: catalogText(catalog),
    served: operations.length,
    total,
    isWhole: operations.length === total,
    barred: includedOperations(settings).length - operations.length,
    skipped: skippedLines(settings),
    sample: sampleView(operations, isEach),
    ...(isEach
      ? eachView(operations, plan, settings.language === "python")
      : searchView(operations)),
  };
}
