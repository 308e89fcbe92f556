// Everything that a template can read.
import { camelCase } from "change-case";
import { hostSnippet } from "../hosts/snippet.ts";
import { hosts } from "../hosts/table.ts";
import { pythonView } from "../kinds/records/python-view.ts";
import { recordsView } from "../kinds/records/view.ts";
import { languages } from "../languages/index.ts";
import type { LanguageView } from "../languages/language.ts";
import { placeholderProject } from "../languages/project.ts";
import type { Plan } from "../plan/derive.ts";
import { hintsOf, signatureOf } from "../plan/describe.ts";
import { dataVariable, kindOf, type Settings, traitsOf } from "../settings/schema.ts";
import type { Domain } from "../spec/domain.ts";
import { commandLine } from "../terminal/shell.ts";

const DEFAULT_DATA = { records: "data/store.db", files: "data", database: "data/sample.db" };

/** The names under which a catalog keeps each combination of hints. */
function hintsName({
  readOnlyHint,
  destructiveHint,
  idempotentHint,
  openWorldHint,
}: Plan["tools"][number]["annotations"]): string {
  const writing = !destructiveHint
    ? "additive"
    : idempotentHint
      ? "destructive_idempotent"
      : "destructive";
  return `${readOnlyHint ? "read_only" : writing}${openWorldHint ? "_external" : ""}`;
}

/** The function that does a tool's work, in snake case: `list_notes`, `get_note`. */
function handlerName({ name, of }: Plan["tools"][number]): string {
  if (!of) return name;
  return `${of.verb}_${of.verb === "list" || of.verb === "search" ? of.entity.plural : of.entity.name}`;
}

export function viewOf(
  settings: Settings,
  domain: Domain,
  plan: Plan,
): { lang: LanguageView } & Record<string, unknown> {
  const language = languages[settings.language];
  const project = placeholderProject(settings);
  const tools = plan.tools.map((tool) => ({
    ...tool,
    hints: hintsOf(tool.annotations),
    hintsName: hintsName(tool.annotations),
    handler: handlerName(tool),
  }));
  const taken = new Set(tools.map((tool) => camelCase(tool.handler)));
  const freeName = (name: string): string => {
    if (taken.has(camelCase(name))) return freeName(`${name}_text`);
    taken.add(camelCase(name));
    return name;
  };
  const shownHosts = settings.hosts.length > 0 ? settings.hosts : (["claude-desktop"] as const);
  const records = recordsView(domain.entities, plan);
  return {
    settings,
    is: Object.fromEntries([...traitsOf(settings)].map((trait) => [trait, true])),
    lang: language.view(settings, domain.name),
    needsInstall: language.needsInstall(settings),
    install: language.steps(settings, "linux").install.map((words) => commandLine(words, "linux")),
    data: {
      variable: dataVariable(settings),
      path: settings.data ?? DEFAULT_DATA[kindOf(settings)],
      isDefault: settings.data === undefined,
    },
    hints: Object.fromEntries(tools.map((tool) => [tool.hintsName, tool.annotations])),
    tools,
    resources: plan.resources,
    prompts: plan.prompts.map((prompt) => ({
      ...prompt,
      signature: signatureOf(prompt),
      handler: freeName(`${prompt.name}_prompt`),
      argumentTable: Object.fromEntries(
        prompt.arguments.map(({ name, description, required }) => [
          name,
          { description, required },
        ]),
      ),
      embedded: prompt.arguments.filter((argument) => argument.embeds),
    })),
    hosts: shownHosts.map((id) => ({ id, ...hosts[id], ...hostSnippet(id, project) })),
    ...records,
    python:
      settings.language === "python" &&
      pythonView(
        records,
        plan.prompts,
        tools.map((tool) => tool.handler),
      ),
  };
}
