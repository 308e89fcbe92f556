// An operation's endpoint as a server has it: with what follows from the project's settings.

import type { ApiOperation, Endpoint, PlainSchema, RequestBody } from "./document/catalog.ts";
import { byMethod } from "./document/effects.ts";
import { compact, unlessEmpty } from "./document/json.ts";

/** A read that has a body may keep its cursor or its page there. */
function plainFieldsOf({ properties = {} }: PlainSchema): RequestBody["properties"] {
  const fields = Object.entries(properties).flatMap(([name, schema]) => {
    const { type } = schema.anyOf?.[0] ?? schema;
    const plain = type === "integer" ? "number" : type;
    return plain === "string" || plain === "number" ? [[name, plain] as const] : [];
  });
  return unlessEmpty(Object.fromEntries(fields));
}

export function servedEndpoint(operation: ApiOperation, hasOwnUrl: boolean): Endpoint {
  const { effect, required } = operation;
  const { method, path, ...rest } = operation.endpoint;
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
    server: hasOwnUrl ? undefined : rest.server,
    parameters: unlessEmpty(Object.fromEntries(parameters)),
    body: rest.body && compact({ ...rest.body, properties }),
  });
}
