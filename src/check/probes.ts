// The sources that a case can name in "each": requests derived from what the server lists.
import type { Fields } from "../client/json.ts";
import { invalidValues, requiredArguments, sample } from "./schema.ts";
import type { Session } from "./session.ts";
import type { Probe, Tool } from "./types.ts";

export const readsOnly = (tool: Tool) => tool.annotations?.readOnlyHint === true;
const onlyAdds = (tool: Tool) => !readsOnly(tool) && tool.annotations?.destructiveHint === false;

/** A call goes by name, so a name is safe only if every tool that has it is. */
export function callableTools({ lists: { tools }, options }: Session): Tool[] {
  const barred = tools.filter((tool) => !options.mayCall(tool)).map(({ name }) => name);
  return tools.filter(({ name }) => !barred.includes(name));
}

export function someResources({ lists: { resources } }: Session): Probe[] {
  const ends = new Set([...resources.slice(0, 5), ...resources.slice(-5)]);
  return [...ends].map(({ uri }) => ({ params: { uri }, about: uri }));
}

/** A real value that the server offered as a completion for an argument of this name. */
function completed(session: Session, name: string): string | undefined {
  for (const { sent, reply } of session.log) {
    const argument = typeof sent === "object" && (sent.params?.argument as Fields | undefined);
    const value = (reply?.result?.completion as { values?: string[] } | undefined)?.values?.[0];
    if (argument && argument.name === name && value) return value;
  }
  return undefined;
}

function call(tool: Tool, args: Fields, about = tool.name): Probe {
  return { tool, params: { name: tool.name, arguments: args }, about };
}

/** The required arguments alone, then with each optional one and with several values of each enum. */
export function validCalls(session: Session, tool: Tool): Probe[] {
  const fields = Object.entries(tool.inputSchema.properties ?? {});
  const base = requiredArguments(tool.inputSchema);
  for (const [name, schema] of fields) {
    // Only a tool that reads is aimed at data that was there before.
    if (
      readsOnly(tool) &&
      Object.hasOwn(base, name) &&
      schema.type === "string" &&
      !schema.examples
    ) {
      base[name] = completed(session, name) ?? base[name];
    }
  }
  const extended = fields.flatMap(([name, schema]) => {
    const values = schema.enum?.slice(0, 5) ?? (Object.hasOwn(base, name) ? [] : [sample(schema)]);
    return values.map((value) => ({ ...base, [name]: value }));
  });
  return [base, ...extended].map((args) => call(tool, args));
}

function invalidCalls(tool: Tool): Probe[] {
  const base = requiredArguments(tool.inputSchema);
  return Object.entries(tool.inputSchema.properties ?? {}).flatMap(([field, schema]) => {
    const values = invalidValues(schema);
    if (Object.hasOwn(base, field) && schema.default === undefined) {
      values.push(["left out though required", undefined]);
    }
    return values.map(([why, value]) => ({
      ...call(tool, { ...base, [field]: value }, `${tool.name} with ${field} ${why}`),
      field,
    }));
  });
}

function callsOf(session: Session, wanted: (tool: Tool) => boolean): Probe[] {
  return callableTools(session).flatMap((tool) => (wanted(tool) ? validCalls(session, tool) : []));
}

export const probes: Record<string, (session: Session) => Probe[]> = {
  // There and back, so that a record can refer to one whose tool is listed before or after its own.
  "call that adds": (session) => {
    const calls = callsOf(session, onlyAdds);
    return [...calls, ...[...calls].reverse()];
  },
  "call that reads": (session) => callsOf(session, readsOnly),
  "call that writes": (session) => callsOf(session, (tool) => !readsOnly(tool)),
  "invalid call": (session) => callableTools(session).flatMap(invalidCalls),
  "call with an unknown field": (session) =>
    callableTools(session)
      .filter(({ inputSchema }) => inputSchema.additionalProperties === false)
      .map((tool) => call(tool, { ...requiredArguments(tool.inputSchema), no_such_field: 1 })),

  resource: someResources,

  prompt: (session) =>
    session.lists.prompts.map(({ name, arguments: list = [] }) => {
      const values = list.map((each) => [each.name, completed(session, each.name) ?? "1"]);
      return { params: { name, arguments: Object.fromEntries(values) }, about: name };
    }),
  "prompt without its arguments": ({ lists }) =>
    lists.prompts
      .filter((prompt) => prompt.arguments?.some((each) => each.required))
      .map(({ name }) => ({ params: { name, arguments: {} }, about: name })),

  "argument to complete": ({ lists }) => {
    const complete = (ref: Fields, name: string): Probe => ({
      params: { ref, argument: { name, value: "" } },
      about: `${name} of ${ref.name ?? ref.uri}`,
    });
    return [
      ...lists.prompts.flatMap(({ name, arguments: list = [] }) =>
        list.map((each) => complete({ type: "ref/prompt", name }, each.name)),
      ),
      ...lists.resourceTemplates.flatMap(({ uriTemplate: uri }) =>
        [...uri.matchAll(/\{\W?(\w+)/g)].map(([, name = ""]) =>
          complete({ type: "ref/resource", uri }, name),
        ),
      ),
    ];
  },
};
