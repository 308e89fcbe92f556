// Everything that a template can read.
import { camelCase } from "change-case";
import { hostSnippet } from "../../hosts/snippet.ts";
import { hosts } from "../../hosts/table.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Domain } from "../../settings/spec/domain.ts";
import { exampleCallOf, kindOf, traitsOf, variablesOf } from "../../sources/index.ts";
import { handlerName, hintsName, type Plan } from "../../sources/plan/derive.ts";
import { hintsOf, signatureOf } from "../../sources/plan/describe.ts";
import { commandLine } from "../../system/terminal/shell.ts";
import { languages } from "../languages/index.ts";
import type { LanguageScope } from "../languages/language.ts";
import { placeholderProject } from "../languages/project.ts";

interface Named {
  name: string;
}

export interface Scope {
  lang: LanguageScope;
  tools: (Named & { confirms: boolean })[];
  resources: Named[];
  prompts: Named[];
  entities?: { plural: string }[];
  [more: string]: unknown;
}

function promptScopes(plan: Plan): Named[] {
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

function dataScope(settings: Settings): object | false {
  const { data } = kindOf(settings);
  if (!data) return false;
  return {
    variable: data.variable,
    path: settings.data ?? data.defaultPath,
    isDefault: settings.data === undefined,
  };
}

export function scopeOf(settings: Settings, domain: Domain, plan: Plan): Scope {
  const kind = kindOf(settings);
  const language = languages[settings.language];
  const lang = language.scope(settings, domain.name);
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
    lang: {
      ...lang,
      paths: {
        ...lang.paths,
        vendor: language.libraryFolder(settings),
      },
    },
    library: kind.library ?? false,
    needsInstall: language.needsInstall(settings),
    install: language.steps(settings, "linux").install.map((words) => commandLine(words, "linux")),
    data: dataScope(settings),
    variables: variablesOf(settings),
    example: {
      command: commandLine(["create-mcp-server", ...words], "linux"),
      params: JSON.stringify(params),
    },
    hints: Object.fromEntries(tools.map((tool) => [tool.hintsName, tool.annotations])),
    tools,
    resources: plan.resources,
    prompts: promptScopes(plan),
    hosts: shownHosts.map((id) => ({ id, ...hosts[id], ...hostSnippet(id, project) })),
    ...kind.scope?.(settings, domain, plan),
  };
}
