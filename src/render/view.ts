// Everything that a template can read.
import { camelCase } from "change-case";
import { hostSnippet } from "../hosts/snippet.ts";
import { hosts } from "../hosts/table.ts";
import { exampleCallOf, kindOf, traitsOf, variablesOf } from "../kinds/index.ts";
import { languages } from "../languages/index.ts";
import type { LanguageView } from "../languages/language.ts";
import { placeholderProject } from "../languages/project.ts";
import { handlerName, hintsName, type Plan } from "../plan/derive.ts";
import { hintsOf, signatureOf } from "../plan/describe.ts";
import type { Settings } from "../settings/schema.ts";
import type { Domain } from "../spec/domain.ts";
import { commandLine } from "../terminal/shell.ts";

/** Which of the owner's files from 0.1.0 the server still loads. */
export interface Compat {
  custom: boolean;
  sdkTools: boolean;
}

interface Named {
  name: string;
}

export interface View {
  lang: LanguageView;
  tools: (Named & { confirms: boolean })[];
  resources: Named[];
  prompts: Named[];
  entities?: { plural: string }[];
  [more: string]: unknown;
}

function promptViews(plan: Plan): Named[] {
  const taken = new Set(plan.tools.map((tool) => camelCase(handlerName(tool))));
  const freeName = (name: string): string => {
    if (taken.has(camelCase(name))) return freeName(`${name}_text`);
    taken.add(camelCase(name));
    return name;
  };
  return plan.prompts.map((prompt) => ({
    ...prompt,
    signature: signatureOf(prompt),
    handler: freeName(`${prompt.name}_prompt`),
    argumentTable: Object.fromEntries(
      prompt.arguments.map(({ name, description, required }) => [name, { description, required }]),
    ),
    embedded: prompt.arguments.filter((argument) => argument.embeds),
  }));
}

function dataView(settings: Settings): object | false {
  const { data } = kindOf(settings);
  if (!data) return false;
  return {
    variable: data.variable,
    path: settings.data ?? data.defaultPath,
    isDefault: settings.data === undefined,
  };
}

export function viewOf(settings: Settings, domain: Domain, plan: Plan, compat: Compat): View {
  const kind = kindOf(settings);
  const language = languages[settings.language];
  const lang = language.view(settings, domain.name);
  const project = placeholderProject(settings);
  const shownHosts = settings.hosts.length > 0 ? settings.hosts : (["claude-desktop"] as const);
  const { words, ...params } = exampleCallOf(settings, plan);
  const tools = plan.tools.map((tool) => ({
    ...tool,
    hints: hintsOf(tool.annotations),
    hintsName: hintsName(tool.annotations),
    handler: handlerName(tool),
    confirms: settings.confirm?.includes(tool.name) ?? false,
  }));

  return {
    settings,
    is: Object.fromEntries([...traitsOf(settings)].map((trait) => [trait, true])),
    lang: { ...lang, paths: { ...lang.paths, library: kind.library ?? "" } },
    library: kind.library ?? false,
    needsInstall: language.needsInstall(settings),
    install: language.steps(settings, "linux").install.map((words) => commandLine(words, "linux")),
    data: dataView(settings),
    variables: variablesOf(settings),
    compat,
    example: {
      command: commandLine(["create-mcp-server", ...words], "linux"),
      params: JSON.stringify(params),
    },
    hints: Object.fromEntries(tools.map((tool) => [tool.hintsName, tool.annotations])),
    tools,
    /** Those that a project of 0.1.0 can have had, for its forwarders. */
    releasedTools: tools.filter(({ of }) => of?.verb !== "query" && of?.verb !== "create_many"),
    resources: plan.resources,
    prompts: promptViews(plan),
    hosts: shownHosts.map((id) => ({ id, ...hosts[id], ...hostSnippet(id, project) })),
    ...kind.view?.(settings, domain, plan),
  };
}
