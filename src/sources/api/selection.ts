// Which of a document's operations a server offers, and in what form.
import { type Choice, choices } from "../../settings/choices.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Effect } from "../../settings/spec/domain.ts";
import { namesOf } from "../names.ts";
import { accessFor } from "../plan/derive.ts";
import { type ApiOperation, type Judgement, routeOf } from "./document/catalog.ts";
import { type Filterable, matchesFilter, passesFilters, tagCounts } from "./document/filters.ts";
import { MAX_NAME_LENGTH, shortName } from "./document/names.ts";
import { baseUrlProblem } from "./document/servers.ts";
import { joinSentences, trimmedText } from "./document/text.ts";
import { servedEndpoint } from "./endpoint.ts";
import { apiOf } from "./kept.ts";

export const MAX_TOOLS = 40;
export const MAX_LIST_BYTES = 40_000;
/** What a tool adds to the list beside its own words: hints, the result's schema, `reply_fields`. */
const BYTES_PER_TOOL = 760;
const SHOWN_TAGS = 30;
const MIN_NAME_LENGTH = 16;

function filterable({ name, id, tags, endpoint }: ApiOperation): Filterable {
  return { name, id, tags, method: endpoint.method, path: endpoint.path };
}

/** The owner's word replaces the derived effect. Of several that match, the last counts. */
function withChosenEffect(operation: ApiOperation, effects: Record<string, Effect>): ApiOperation {
  const chosen = Object.entries(effects).findLast(([filter]) =>
    matchesFilter(filter, filterable(operation)),
  );
  return chosen ? { ...operation, effect: chosen[1], reason: "--effect says so" } : operation;
}

/** Those that the filters leave, at any access level. */
export function includedOperations(settings: Pick<Settings, "openapi">): ApiOperation[] {
  const { catalog, effects = {}, ...filters } = apiOf(settings);
  return catalog.operations
    .filter((operation) => passesFilters(filterable(operation), filters))
    .map((operation) => withChosenEffect(operation, effects));
}

export function isAllowed({ effect }: Judgement, access: Choice<"access">): boolean {
  return choices.access.indexOf(accessFor[effect]) <= choices.access.indexOf(access);
}

/** Those that the filters and the access level leave, under their names in the catalog. */
export function allowedOperations(settings: Pick<Settings, "openapi" | "access">): ApiOperation[] {
  return includedOperations(settings).filter((operation) => isAllowed(operation, settings.access));
}

/** One of the document's operations by its name, its tool's name or its id, whatever the filters say. */
export function findOperation(settings: Settings, given: string): ApiOperation | undefined {
  const { catalog, effects = {} } = apiOf(settings);
  const namesFor = (name: string) => [shortName(name, MAX_NAME_LENGTH), toolNameOf(name, settings)];
  const found =
    catalog.operations.find(({ name }) => name === given) ??
    catalog.operations.find(({ name, id }) => id === given || namesFor(name).includes(given));
  const operation = found && withChosenEffect(found, effects);
  return operation && { ...operation, endpoint: servedEndpoint(operation, settings) };
}

/** A line for each operation that was asked for and cannot be served. */
export function skippedLines(settings: Settings): string[] {
  const { catalog, ...filters } = apiOf(settings);
  return catalog.skipped
    .filter((each) => passesFilters(each, filters))
    .map(
      (each) =>
        `${routeOf(each)}${each.id ? ` (${trimmedText(each.id, 100)})` : ""}: ${each.reason}`,
    );
}

export function describeOperation({ summary, description, deprecated }: ApiOperation): string {
  return joinSentences(deprecated && "Deprecated", summary, description);
}

/** About the size of `tools/list` with a tool for each, and never less. */
export function listBytes(operations: ApiOperation[]): number {
  const words = operations.map((operation) => {
    const { name, summary, required } = operation;
    return [name, summary, describeOperation(operation), operation.arguments, required];
  });
  return Buffer.byteLength(JSON.stringify(words)) + operations.length * BYTES_PER_TOOL;
}

export function modeOf(settings: Settings): "each" | "search" {
  const { tools } = apiOf(settings);
  if (tools !== "auto") {
    return tools;
  }
  const operations = allowedOperations(settings);
  const isSmall = operations.length <= MAX_TOOLS && listBytes(operations) <= MAX_LIST_BYTES;
  return isSmall ? "each" : "search";
}

/** Every host takes 50 characters for a server's name and a tool's, and no model API over 57. */
export function nameLengthOf(settings: Settings): number {
  const { length } = settings.name;
  return apiOf(settings).nameLength ?? Math.min(Math.max(50 - length, 24), 57 - length);
}

/** The name of an operation's own tool. A source's name stays whole, and the rest gives way. */
function toolNameOf(name: string, settings: Settings): string {
  const { own } = namesOf(settings);
  return own + shortName(name, Math.max(nameLengthOf(settings) - own.length, MIN_NAME_LENGTH));
}

/** A run asks for them many times, and a large API has over a thousand. */
const named = new WeakMap<object, { maxLength: number; operations: ApiOperation[] }>();

/** The included operations as a server has them, under the names that a model sees. */
export function namedOperations(settings: Settings): ApiOperation[] {
  const isEach = modeOf(settings) === "each";
  const maxLength = isEach ? nameLengthOf(settings) : MAX_NAME_LENGTH;
  const key = settings.openapi ?? settings;
  const known = named.get(key);
  if (known?.maxLength === maxLength) {
    return known.operations;
  }
  const operations = includedOperations(settings).map((operation) => ({
    ...operation,
    name: isEach ? toolNameOf(operation.name, settings) : shortName(operation.name, maxLength),
    endpoint: servedEndpoint(operation, settings),
  }));
  named.set(key, { maxLength, operations });
  return operations;
}

export function servedOperations(settings: Settings): ApiOperation[] {
  return namedOperations(settings).filter((operation) => isAllowed(operation, settings.access));
}

/** The user's, or else the document's. Each operation may name a server in place of the document. */
export function baseUrlOf(settings: Pick<Settings, "openapi">): string | undefined {
  const { baseUrl, catalog } = apiOf(settings);
  const own = includedOperations(settings).map(({ endpoint }) => endpoint.server);
  return baseUrl ?? catalog.server ?? (own.every(Boolean) ? own[0] : undefined);
}

function filterProblem(settings: Settings): string | undefined {
  const { catalog, include = [], exclude = [], effects = {} } = apiOf(settings);
  const all = [...catalog.operations.map(filterable), ...catalog.skipped];
  const given = Object.entries({ include, exclude, effect: Object.keys(effects) });
  const idle = given
    .flatMap(([flag, filters]) => filters.map((filter) => ({ flag, filter })))
    .find(({ filter }) => !all.some((operation) => matchesFilter(filter, operation)));
  if (!idle) {
    return undefined;
  }
  const tags = tagCounts(all).map(([tag]) => tag);
  const more = tags.length > SHOWN_TAGS ? ", and more" : "";
  const known =
    tags.length > 0 ? ` The tags are ${tags.slice(0, SHOWN_TAGS).join(", ")}${more}.` : "";
  return `--${idle.flag} ${JSON.stringify(idle.filter)} matches no operation. Give a tag, an operation's id, or a glob such as "GET /pets/*".${known}`;
}

function emptinessProblem(settings: Settings): string | undefined {
  if (allowedOperations(settings).length > 0) {
    return undefined;
  }
  const included = includedOperations(settings);
  if (included.length === 0) {
    const skipped = skippedLines(settings).map((line) => `\n  Skipped ${line}`);
    return `--include and --exclude leave no operation to serve.${skipped.join("")}`;
  }
  const needed = included.every(({ effect }) => effect === "delete") ? "full" : "write";
  return `--access ${settings.access} leaves no operation to serve. Use --access ${needed}, or --effect OPERATION=read for one that only reads.`;
}

function urlProblem(settings: Settings): string | undefined {
  const { baseUrl, catalog } = apiOf(settings);
  const problem = baseUrl === undefined ? undefined : baseUrlProblem(baseUrl);
  if (problem) {
    return `--base-url ${problem}.`;
  }
  const stranded = allowedOperations(settings).find(({ unsetVariable }) => unsetVariable);
  if (stranded && baseUrl === undefined) {
    return `The server of ${stranded.name} has the variable {${stranded.unsetVariable}}, and the document gives it no value. Say where the API is with --base-url, or use --exclude ${stranded.name}`;
  }
  if (baseUrlOf(settings) === undefined) {
    const cause = catalog.unsetVariable
      ? `The document's server has the variable {${catalog.unsetVariable}}, and gives it no value`
      : "The document names no usable server";
    return `${cause}. Say where the API is with --base-url, such as --base-url https://example.com${catalog.basePath ?? ""}`;
  }
}

export function selectionProblem(settings: Settings): string | undefined {
  const hasOperations = includedOperations(settings).length > 0;
  return (
    filterProblem(settings) ??
    (hasOperations ? urlProblem(settings) : undefined) ??
    emptinessProblem(settings)
  );
}
