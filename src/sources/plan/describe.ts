// A plan as people and scripts see it.
import type { Entity, Field, Route } from "../../settings/spec/domain.ts";
import { type Annotations, accessFor, type Plan } from "./derive.ts";

export function hintsOf(annotations: Annotations): string {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = annotations;
  const kind = readOnlyHint ? "read-only" : destructiveHint ? "destructive" : "additive";
  return [kind, idempotentHint && "idempotent", openWorldHint && "open-world"]
    .filter(Boolean)
    .join(", ");
}

export function signatureOf(prompt: Plan["prompts"][number]): string {
  const args = prompt.arguments.map(({ name, required }) => (required ? name : `${name}?`));
  return `${prompt.name}(${args.join(", ")})`;
}

function describeField({ name, type, schema, required, to }: Field): string {
  const shown = to ? `${type} to ${to}` : (schema.enum?.join("|") ?? type);
  return `${name}${required ? "" : "?"}: ${shown}`;
}

/** More operations than this are only counted, unless the whole plan is asked for. */
const SHOWN_ROUTES = 12;

/** The operations that are not tools of their own. */
function routeRows(routes: Route[], isWhole: boolean): [string, string][] {
  const shown = routes.filter(({ name, tool }) => tool !== name);
  const fateOf = ({ effect, tool }: Route): string =>
    `${effect}, ${tool ? `run by ${tool}` : `left out below --access ${accessFor[effect]}`}`;
  if (isWhole || shown.length <= SHOWN_ROUTES) {
    return shown
      .map((route): [string, string] => [
        `Operations: ${fateOf(route)}\n  ${route.reason}.`,
        route.name,
      ])
      .sort(([a], [b]) => a.localeCompare(b, "en"));
  }

  const fates = shown.map(fateOf);
  return [...new Set(fates)].map((fate) => [
    "Operations\n  --dry-run lists each with its effect and the reason.",
    `${fates.filter((each) => each === fate).length} ${fate}`,
  ]);
}

/** Rows that share a reason stand under it once, which keeps a plan on one screen. */
export function describePlan(plan: Plan, entities: Entity[], isWhole = false): string {
  const rows: [string, string][] = [
    ...entities.flatMap(({ name, fields }) =>
      fields.map((field): [string, string] => [`Fields of ${name}`, describeField(field)]),
    ),
    ...plan.tools.map((tool): [string, string] => [
      `Tools: ${hintsOf(tool.annotations)}\n  ${tool.reason}.`,
      tool.name,
    ]),
    ...routeRows(plan.routes ?? [], isWhole),
    ...plan.resources.map(({ reason, uri }): [string, string] => [`Resources\n  ${reason}.`, uri]),
    ...plan.prompts.map((prompt): [string, string] => [
      `Prompts\n  ${prompt.reason}.`,
      signatureOf(prompt),
    ]),
  ];
  const groups = new Map<string, string[]>();
  for (const [heading, name] of rows) groups.set(heading, [...(groups.get(heading) ?? []), name]);
  return [...groups]
    .map(([heading, names]) => {
      const lines = names.join("  ").match(/\S.{0,63}(?= {2}|$)|\S.*?(?= {2}|$)/g) ?? [];
      return [heading, ...lines].join("\n    ");
    })
    .join("\n");
}

/** The `plan` of `--json`. */
export function publicPlan(plan: Plan): object {
  return {
    tools: plan.tools.map(({ name, title, description, annotations, reason }) => {
      return { name, title, description, annotations, reason };
    }),
    operations: plan.routes,
    resources: plan.resources.map(({ name, uri, title, description, reason }) => {
      return { name, [uri.includes("{") ? "uriTemplate" : "uri"]: uri, title, description, reason };
    }),
    prompts: plan.prompts.map(({ name, title, description, arguments: args, reason }) => {
      const shown = args.map(({ embeds: _, ...argument }) => argument);
      return { name, title, description, arguments: shown, reason };
    }),
    capabilities: plan.capabilities,
  };
}
