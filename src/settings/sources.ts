// A project's first source has its keys at the top of mcp-server.json, and each other one under
// `sources`. The rest of the generator sees each as the settings of a project that has only it.
import type { Settings, SourceSettings } from "./schema.ts";
import { PYTHON_KEYWORDS } from "./spec/names.ts";

const NO_SOURCE: Record<keyof SourceSettings, undefined> = {
  description: undefined,
  access: undefined,
  store: undefined,
  data: undefined,
  hide: undefined,
  show: undefined,
  documents: undefined,
  domain: undefined,
  spec: undefined,
  openapi: undefined,
  queries: undefined,
  onlyQueries: undefined,
};

/** For each source, from the first on, the project's settings with that source's keys. */
export function settingsOfSources(project: Settings): Settings[] {
  const named = Object.entries(project.sources ?? {}).map(([sourceName, own]) => ({
    ...project,
    ...NO_SOURCE,
    ...own,
    description: own.description ?? "",
    sourceName,
  }));
  return [project, ...named];
}

/** The project's settings, once those of one of its sources have changed. */
export function withSource(project: Settings, { sourceName, ...changed }: Settings): Settings {
  if (sourceName === undefined) return { ...changed, sources: project.sources };

  const ownKeysOf = (settings: Settings): SourceSettings => {
    const keys = Object.keys(NO_SOURCE) as (keyof SourceSettings)[];
    return Object.fromEntries(keys.map((key) => [key, settings[key]])) as SourceSettings;
  };
  const sources = { ...project.sources, [sourceName]: ownKeysOf(changed) };
  return { ...changed, ...ownKeysOf(project), description: project.description, sources };
}

export function mapSources(project: Settings, change: (source: Settings) => Settings): Settings {
  return settingsOfSources(project).map(change).reduce(withSource, project);
}

const MAX_NAME_LENGTH = 20;

const TAKEN_NAMES: [names: string, reason: string][] = [
  ["api database files store", "the folder of a project's first source has it"],
  [
    "mcp tools resources prompts views main env hooks entities copy_store data dist vendor node_modules",
    "a project has a folder or a module of that name",
  ],
  ["oauth oauth_jwks public test", "the server has variables that start with it"],
  ["file http https ftp ws wss ui", "it is a scheme of URIs"],
  ["con prn aux nul", "Windows allows no folder of that name"],
  [PYTHON_KEYWORDS.join(" "), "it is a keyword of Python"],
];

/** Why no source can have this name, if none can. */
export function sourceNameProblem(name: string): string | undefined {
  if (!/^[a-z][a-z\d]*(_[a-z\d]+)*$/.test(name) || name.length > MAX_NAME_LENGTH) {
    return `A source's name is up to ${MAX_NAME_LENGTH} lower-case letters, digits and underscores, starting with a letter, and ${JSON.stringify(name)} is not.`;
  }
  const taken = TAKEN_NAMES.find(([names]) => names.split(" ").includes(name));
  return taken && `A source cannot be called ${name}: ${taken[1]}. Choose another name.`;
}
