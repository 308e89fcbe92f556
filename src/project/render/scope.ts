// Everything that a template can read.
import { hostSnippet } from "../../hosts/snippet.ts";
import { hosts } from "../../hosts/table.ts";
import type { Settings } from "../../settings/schema.ts";
import { type Sources, traitsOf, variablesOf } from "../../sources/index.ts";
import { hintsName, type Plan } from "../../sources/plan/derive.ts";
import { hintsOf, signatureOf } from "../../sources/plan/describe.ts";
import type { Source } from "../../sources/source.ts";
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
  return plan.prompts.map((prompt) => ({
    ...prompt,
    signature: signatureOf(prompt),
    argumentTable: Object.fromEntries(
      prompt.arguments.map(({ name, description, required }) => [name, { description, required }]),
    ),
    embedded: prompt.arguments.filter((argument) => argument.embeds),
  }));
}

const FILES_IN_IMAGE: Record<string, string> = { records: "/store.db", database: "/database.db" };

const flagsOf = (traits: Iterable<string>): Record<string, true> =>
  Object.fromEntries([...traits].map((trait) => [trait, true]));

function planScope(plan: Plan, { confirm = [] }: Settings) {
  const tools = plan.tools.map((tool) => ({
    ...tool,
    hints: hintsOf(tool.annotations),
    hintsName: hintsName(tool.annotations),
    confirms: confirm.includes(tool.name),
  }));
  return {
    hints: Object.fromEntries(tools.map((tool) => [tool.hintsName, tool.annotations])),
    tools,
    resources: plan.resources,
    prompts: promptScopes(plan),
  };
}

/** What the layers of the whole project know of each source. */
function summaryOf({ names, traits, data, settings, kind }: Source) {
  return {
    source: { ...names, name: names.name ?? "" },
    is: flagsOf(traits),
    hasLibrary: kind.packages.length > 0,
    /** Stands after `update` in a command that is about this source. */
    flag: names.name ? ` --source ${names.name}` : "",
    data: data
      ? {
          variable: data.variable,
          path: settings.data ?? data.defaultPath,
          isDefault: settings.data === undefined,
          pathInImage: `/${names.dataFolder}${FILES_IN_IMAGE[kind.name] ?? ""}`,
        }
      : false,
  };
}

/** A model is told what each source is, since two of one kind describe their tools alike. */
function instructionsOf([first, ...named]: Sources): string {
  const lines = named.map(({ names, settings, kind }) => {
    const tools = kind.name === "records" ? "Records" : `The tools that start with ${names.own}`;
    return `${tools}: ${settings.description}`;
  });
  return [first.settings.description, ...lines].join("\n");
}

/** One scope for the layers of the whole project, and one for those of each source. */
export function scopesOf(
  sources: Sources,
  plan: Plan,
  hasViews: boolean,
): { whole: Scope; ofSources: Map<Source, Scope> } {
  const [{ settings, domain, exampleCall }] = sources;
  const language = languages[settings.language];
  const lang = language.scope(settings, domain.name);
  const paths = { ...lang.paths, vendor: language.libraryFolder(settings) };
  const project = placeholderProject(settings);
  const shownHosts = settings.hosts.length > 0 ? settings.hosts : (["claude-desktop"] as const);
  const { words, ...params } = exampleCall;

  const common = {
    hasViews,
    needsInstall: language.needsInstall(settings),
    install: language.steps(settings, "linux").install.map((words) => commandLine(words, "linux")),
    variables: variablesOf(sources),
    example: {
      command: commandLine(["create-mcp-server", ...words], "linux"),
      params: JSON.stringify(params),
    },
    hosts: shownHosts.map((id) => ({ id, ...hosts[id], ...hostSnippet(id, project) })),
  };

  const ofKinds: object = {};
  const scopeOf = (source: Source): Scope => {
    const { kind, settings, domain, plan, names } = source;
    const ofKind = kind.scope?.(settings, domain, plan);
    Object.assign(ofKinds, ofKind);
    const ownPaths = {
      ...language.scope(settings, domain.name).paths,
      source: names.prefix,
      name: names.name ?? "",
      own: names.own,
      data: names.dataFolder,
    };
    return {
      ...common,
      ...summaryOf(source),
      ...planScope(plan, settings),
      settings,
      lang: { ...lang, paths: { ...paths, ...ownPaths } },
      ...ofKind,
    };
  };
  const ofSources = new Map(sources.map((source) => [source, scopeOf(source)]));

  const summaries = sources.map(summaryOf);
  const whole = {
    ...ofKinds,
    ...common,
    ...planScope(plan, settings),
    settings,
    is: flagsOf(traitsOf(sources)),
    lang: { ...lang, paths },
    instructions: instructionsOf(sources),
    sources: summaries,
    sourcesWithData: summaries.filter(({ data }) => data),
    /** Those whose data a person must point an installed copy at. */
    bundleSources: summaries.filter(({ data, is }) => data && !(is.records && is.disk)),
    /** The records' source, if its engine is that one. */
    postgresStore: summaries.find(({ is }) => is.records && is.postgres) ?? false,
    sqliteStore: summaries.find(({ is }) => is.records && is.disk) ?? false,
    postgresDatabases: summaries.filter(({ is }) => is.database && is.postgres),
  };
  return { whole, ofSources };
}
