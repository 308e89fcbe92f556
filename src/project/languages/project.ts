import type { Launch, Project } from "../../settings/project.ts";
import type { Answers, Settings } from "../../settings/schema.ts";
import { sourcesOf, variablesOf } from "../../sources/index.ts";
import { languages } from "./index.ts";

function describe(dir: string, settings: Settings, launch: Launch, test: Project["test"]): Project {
  const { name, description, language, transport, auth, hosts } = settings;
  const sources = sourcesOf(settings);
  const secrets = sources.flatMap((source) => source.secrets);
  const variables = variablesOf(sources);
  return {
    dir,
    name,
    description,
    language,
    transport,
    auth,
    hosts,
    launch,
    test,
    secrets,
    hasSeveralSources: sources.length > 1,
    variables,
  };
}

/** The project in `dir`, with the paths of this machine. */
export function projectOf(dir: string, { settings, local }: Answers): Project {
  const { launch, test } = languages[settings.language].invocations(dir, settings);
  return describe(dir, settings, { ...launch, env: { ...launch.env, ...local.env } }, test);
}

/** The project with made-up paths, for files that get committed. */
export function placeholderProject(settings: Settings): Project {
  const dir = `/path/to/${settings.name}`;
  const launch = languages[settings.language].placeholderLaunch(dir, settings);
  return describe(dir, settings, launch, launch);
}

/** Why the project's tests cannot run here, if they cannot. */
export function whyUntestable(settings: Settings, hasDependencies: boolean): string | undefined {
  const missingTool = languages[settings.language].missingTool(settings);
  if (missingTool) return missingTool;
  if (!hasDependencies) return "The tests need the dependencies; add --install.";
  const usesPostgres = sourcesOf(settings).some(({ traits }) => traits.has("postgres"));
  if (usesPostgres && !process.env.MCP_TEST_DATABASE)
    return "The tests need a PostgreSQL URL in MCP_TEST_DATABASE.";
}
