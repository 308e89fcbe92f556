// An operation's endpoint as a server has it: with what follows from the project's settings.

import type { Settings } from "../../settings/schema.ts";
import type { ApiOperation, Endpoint, PlainSchema, RequestBody } from "./document/catalog.ts";
import { byMethod } from "./document/effects.ts";
import { compact, unlessEmpty } from "./document/json.ts";
import { apiOf } from "./kept.ts";
import { repliesOf } from "./replies.ts";

/** A read that has a body may keep its cursor or its page there. */
function plainFieldsOf({ properties = {} }: PlainSchema): RequestBody["properties"] {
  const fields = Object.entries(properties).flatMap(([name, schema]) => {
    const { type } = schema.anyOf?.[0] ?? schema;
    const plain = type === "integer" ? "number" : type;
    return plain === "string" || plain === "number" ? [[name, plain] as const] : [];
  });
  return unlessEmpty(Object.fromEntries(fields));
}

export function servedEndpoint(operation: ApiOperation, settings: Settings): Endpoint {
  const { catalog, baseUrl } = apiOf(settings);
  const { effect, required, reply } = operation;
  const list = effect === "read" && reply ? repliesOf(catalog).listIn(reply) : undefined;
  const { method, path, effect: _, ...rest } = operation.endpoint;
  const parameters = Object.entries(rest.parameters ?? {}).map(([name, parameter]) => {
    const isRequired = parameter.in !== "path" && required.includes(name);
    return [name, isRequired ? { ...parameter, required: true } : parameter];
  });
  const properties = effect === "read" ? plainFieldsOf(operation.arguments.body ?? {}) : undefined;
  // A server treats an addition as it does a change.
  const isUsual = byMethod(method).effect === (effect === "add" ? "change" : effect);

  return compact({
    method,
    path,
    effect: isUsual ? undefined : effect,
    ...rest,
    server: baseUrl === undefined ? rest.server : undefined,
    parameters: unlessEmpty(Object.fromEntries(parameters)),
    body: rest.body && compact({ ...rest.body, properties }),
    items: list?.keys.join(".") || undefined,
  });
}
