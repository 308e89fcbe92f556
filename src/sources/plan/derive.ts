// The split of a domain into tools, resources and prompts. Pure; every row carries its reason.
import { describeFields } from "../../../lib/typescript/store/schemas.ts";
import { type Choice, choices } from "../../settings/choices.ts";
import { definitionOf } from "../../settings/spec/definition.ts";
import type {
  Address,
  Domain,
  Effect,
  Operation,
  Route,
  Verb,
  Workflow,
} from "../../settings/spec/domain.ts";

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export interface Plan {
  tools: (Operation & { annotations: Annotations; reason: string })[];
  routes?: Route[];
  resources: (Address & { reason: string })[];
  prompts: (Workflow & { reason: string })[];
  capabilities: Record<string, object>;
  warnings: string[];
}

type Behaviour = Pick<Operation, "effect" | "repeatable" | "external" | "addressed">;

const TAKE_FIELDS: Verb[] = ["create", "create_many", "update"];
const MANY_TOOLS = 40;
/** Hosts prefix a tool's name with the server's and their own, and model APIs stop at 64. */
const LONG_NAME = 50;

export const accessFor: Record<Effect, Choice<"access">> = {
  read: "read",
  add: "write",
  change: "write",
  delete: "full",
};

export function annotationsOf({
  effect,
  repeatable = false,
  external = false,
}: Behaviour): Annotations {
  const destructiveHint = effect === "change" || effect === "delete";
  return {
    readOnlyHint: effect === "read",
    destructiveHint,
    idempotentHint: effect === "read" || (destructiveHint && repeatable),
    openWorldHint: external,
  };
}

/** The name, in snake case, under which a project's runtime exports these hints, open world aside. */
export function hintsName({ readOnlyHint, destructiveHint, idempotentHint }: Annotations): string {
  if (readOnlyHint) return "read_only";
  if (!destructiveHint) return "additive";
  return idempotentHint ? "destructive_idempotent" : "destructive";
}

export function reasonOf({ effect, repeatable, external, addressed }: Behaviour): string {
  const repeat = repeatable ? "a repeat changes nothing more" : "a repeat may change more";
  const reasons: Record<Effect, string> = {
    read: addressed
      ? "Also a tool, as many hosts hide resources from the model"
      : "Answers a question and changes nothing",
    add: "Only adds; a repeat adds again",
    change: `Changes what exists; ${repeat}`,
    delete: `Removes; ${repeat}`,
  };
  return `${reasons[effect]}${external ? "; reaches beyond the server's own data" : ""}`;
}

function warningsOf(tools: Operation[], serverName: string): string[] {
  const long = tools.find((tool) => serverName.length + tool.name.length > LONG_NAME);
  return [
    tools.length > MANY_TOOLS &&
      `${tools.length} tools is more than the ${MANY_TOOLS} that some hosts accept. Split the domain, or lower --access.`,
    long &&
      `${serverName} and ${long.name} together exceed ${LONG_NAME} characters, so some hosts may hide the tool. Shorten --name or the plural.`,
  ].filter((warning) => typeof warning === "string");
}

/** Where no tool takes an entity's fields, the first that reads it says what they mean. */
function explainingFields(operation: Operation, _index: number, all: Operation[]): Operation {
  const { of, description } = operation;
  if (!of) return operation;
  const verbs = all.flatMap((other) => (other.of?.entity === of.entity ? other.of.verb : []));
  const takesFields = verbs.some((verb) => TAKE_FIELDS.includes(verb));
  if (takesFields || of.verb !== verbs[0] || operation.effect !== "read") return operation;
  const fields = describeFields({ entity: { ...definitionOf(of.entity), explainsFields: true } });
  return { ...operation, description: description + fields, of: { ...of, explainsFields: true } };
}

export function isWithin(operation: Operation, access: Choice<"access">): boolean {
  const needed = operation.access ?? accessFor[operation.effect];
  return choices.access.indexOf(needed) <= choices.access.indexOf(access);
}

export function derivePlan(
  domain: Omit<Domain, "name" | "description" | "entities">,
  access: Choice<"access">,
  serverName: string,
): Plan {
  const tools = domain.operations
    .filter((operation) => isWithin(operation, access))
    .map(explainingFields)
    .map((operation) => ({
      ...operation,
      annotations: annotationsOf(operation),
      reason: [operation.because, reasonOf(operation)].filter(Boolean).join(". "),
    }));
  const resources = domain.addresses.map((address) => ({
    ...address,
    reason: "Something with an address",
  }));
  const prompts = domain.workflows.map((workflow) => ({
    ...workflow,
    reason: "A workflow that a person starts",
  }));
  const capabilities = {
    tools: { listChanged: false },
    ...(resources.length > 0 && { resources: domain.notices }),
    ...(prompts.length > 0 && { prompts: { listChanged: false } }),
    ...(resources.some(({ uri }) => uri.includes("{")) && { completions: {} }),
  };
  const warnings = [...(domain.warnings ?? []), ...warningsOf(tools, serverName)];
  return { tools, routes: domain.routes, resources, prompts, capabilities, warnings };
}
