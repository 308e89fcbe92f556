// Requests that are derived from what the server lists.
import { isObject } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";
import type { Prompt, Resource, ResourceTemplate, Tool } from "../client/protocol.ts";
import { validatorOf } from "./json-schema.ts";
import { invalidValues, requiredArguments, sample } from "./samples.ts";
import type { Session } from "./session.ts";
import type { Probe } from "./types.ts";

const RESOURCES_FROM_EACH_END = 5;
const MOST_ENUM_VALUES = 5;

export function readsOnly(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}

/** Whether a resource or prompt says that it reaches beyond the server's own data. */
export function isExternal({ _meta }: { _meta?: Fields }): boolean {
  return _meta?.["create-mcp-server/external"] === true;
}

/** A call goes by name, so a name is safe only if every tool that has it is. */
export function callableTools({ lists: { tools }, options }: Session): Tool[] {
  const barred = new Set(tools.filter((tool) => !options.mayCall(tool)).map(({ name }) => name));
  return tools.filter(({ name }) => !barred.has(name));
}

function callOf(tool: Tool, args: Fields, about = tool.name): Probe {
  return { tool, params: { name: tool.name, arguments: args }, about };
}

/** A real value that the server offered as a completion for an argument of this name. */
function completionFor(session: Session, name: string): string | undefined {
  for (const { sent, reply } of session.log) {
    const argument = sent.params?.argument;
    const completion = reply.result?.completion;
    if (isObject(argument) && argument.name === name && isObject(completion)) {
      const [value] = [completion.values].flat();
      if (typeof value === "string" && value) {
        return value;
      }
    }
  }
  return undefined;
}

/** The required arguments alone, then with each optional one and with several values of each enum. */
export function validCalls(session: Session, tool: Tool): Probe[] {
  const fields = Object.entries(tool.inputSchema.properties ?? {});
  const required = requiredArguments(tool.inputSchema);
  // Only a tool that reads is aimed at data that was there before.
  for (const [name, schema] of readsOnly(tool) ? fields : []) {
    if (Object.hasOwn(required, name) && schema.type === "string" && !schema.examples) {
      required[name] = completionFor(session, name) ?? required[name];
    }
  }

  const variations = fields.flatMap(([name, schema]) => {
    const madeUp = Object.hasOwn(required, name) ? [] : [sample(schema, tool.inputSchema)];
    const values = schema.enum?.slice(0, MOST_ENUM_VALUES) ?? madeUp;
    return values.map((value) => ({ ...required, [name]: value }));
  });
  return [required, ...variations].map((args) => callOf(tool, args));
}

export function callsThatRead(session: Session): Probe[] {
  return callableTools(session)
    .filter(readsOnly)
    .flatMap((tool) => validCalls(session, tool));
}

export function callsThatWrite(session: Session): Probe[] {
  return callableTools(session)
    .filter((tool) => !readsOnly(tool))
    .flatMap((tool) => validCalls(session, tool));
}

/** There and back, so that a record can refer to one whose tool is listed before or after its own. */
export function callsThatAdd(session: Session): Probe[] {
  const calls = callsThatWrite(session).filter(
    ({ tool }) => tool?.annotations?.destructiveHint === false,
  );
  return [...calls, ...calls.toReversed()];
}

export function invalidCalls(session: Session): Probe[] {
  return callableTools(session).flatMap(invalidCallsOf);
}

function invalidCallsOf(tool: Tool): Probe[] {
  const required = requiredArguments(tool.inputSchema);
  const fits = validatorOf(tool.inputSchema);

  return Object.entries(tool.inputSchema.properties ?? {}).flatMap(([field, schema]) => {
    const values = invalidValues(schema, tool.inputSchema);
    if (Object.hasOwn(required, field) && schema.default === undefined) {
      values.push({ why: "left out though required", value: undefined });
    }
    return values.flatMap(({ why, value }) => {
      const args = { ...required, [field]: value };
      // The rest of the schema may allow what one keyword seems to forbid.
      return fits?.(args)
        ? []
        : [{ ...callOf(tool, args, `${tool.name} with ${field} ${why}`), field }];
    });
  });
}

export function callsWithAnUnknownField(session: Session): Probe[] {
  return callableTools(session)
    .filter(({ inputSchema }) => inputSchema.additionalProperties === false)
    .map((tool) => callOf(tool, { ...requiredArguments(tool.inputSchema), no_such_field: 1 }));
}

/** What every URI of a template starts with. */
export function fixedPrefixOf({ uriTemplate }: ResourceTemplate): string {
  return uriTemplate.replace(/\{.*/s, "");
}

/** The first and last few of those that stay within the server's own data. */
export function sampledResources({ lists }: Session): Resource[] {
  // A resource that an external template lists need not repeat the mark.
  const externalPrefixes = lists.resourceTemplates.filter(isExternal).map(fixedPrefixOf);
  const own = lists.resources.filter(
    (each) => !isExternal(each) && !externalPrefixes.some((prefix) => each.uri.startsWith(prefix)),
  );
  return [
    ...new Set([...own.slice(0, RESOURCES_FROM_EACH_END), ...own.slice(-RESOURCES_FROM_EACH_END)]),
  ];
}

export function someResources(session: Session): Probe[] {
  return sampledResources(session).map(({ uri }) => ({ params: { uri }, about: uri }));
}

function ownPrompts({ lists }: Session): Prompt[] {
  return lists.prompts.filter((prompt) => !isExternal(prompt));
}

export function promptRequests(session: Session): Probe[] {
  return ownPrompts(session).map(({ name, arguments: declared = [] }) => {
    const values = declared.map((each) => [each.name, completionFor(session, each.name) ?? "1"]);
    return { params: { name, arguments: Object.fromEntries(values) }, about: name };
  });
}

export function promptsWithoutArguments(session: Session): Probe[] {
  return ownPrompts(session)
    .filter((prompt) => prompt.arguments?.some((each) => each.required))
    .map(({ name }) => ({ params: { name, arguments: {} }, about: name }));
}

export function completionRequests(session: Session): Probe[] {
  const complete = (ref: Fields, name: string): Probe => ({
    params: { ref, argument: { name, value: "" } },
    about: `${name} of ${ref.name ?? ref.uri}`,
  });

  const ofPrompts = ownPrompts(session).flatMap(({ name, arguments: declared = [] }) =>
    declared.map((each) => complete({ type: "ref/prompt", name }, each.name)),
  );
  const ofTemplates = session.lists.resourceTemplates
    .filter((template) => !isExternal(template))
    .flatMap(({ uriTemplate: uri }) =>
      [...uri.matchAll(/\{\W?(\w+)/g)].map(([, name = ""]) =>
        complete({ type: "ref/resource", uri }, name),
      ),
    );
  return [...ofPrompts, ...ofTemplates];
}
