// Has a project's database prepare each saved query, which finds a wrong name without running it.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { languages } from "../../project/languages/index.ts";
import type { Project } from "../../settings/project.ts";
import type { Settings } from "../../settings/schema.ts";
import { offeredQueriesOf } from "../../sources/database/queries.ts";
import { namesOf } from "../../sources/names.ts";
import { projectEnvironment } from "../client/target.ts";
import type { CheckResult } from "./check.ts";
import type { Finding } from "./types.ts";

/** The library's own program for this, and where to run it. */
function programOf({ dir }: Project, settings: Settings): { args: string[]; cwd: string } {
  const library = languages[settings.language].libraryFolder(settings);
  const { prefix } = namesOf(settings);
  if (settings.language === "python") {
    const module = [...library.split("/").slice(1), "database", "prepare"].join(".");
    return { args: ["-m", module, prefix], cwd: path.join(dir, "src") };
  }
  const file = `${library}/database/prepare`;
  const script = settings.node === "20" ? `dist/${file}.js` : `${file}.ts`;
  return { args: [script, prefix], cwd: dir };
}

/** For each statement its problem or null, or else why none could be prepared. */
function prepare(
  project: Project,
  settings: Settings,
  statements: string[],
  timeout: number,
): (string | null)[] | string {
  const { args, cwd } = programOf(project, settings);
  const { status, stdout } = spawnSync(project.launch.command, args, {
    cwd,
    env: projectEnvironment(project).env,
    input: JSON.stringify(statements),
    encoding: "utf8",
    timeout: timeout * (statements.length + 2),
  });
  return status === 0
    ? JSON.parse(stdout.trim().split("\n").at(-1) ?? "")
    : "The project's code did not run. If an earlier version made it, run update.";
}

function findingOf(query: string, problem: string): Finding {
  return {
    level: "must",
    problem: `${query}: ${problem}`,
    rule: "A saved query must be valid SQL for its database.",
    fix: "Correct it under queries in mcp-server.json, and run create-mcp-server update.",
  };
}

/** Adds the case of one source, whose settings these are, to the first era that the server speaks. */
export function checkSavedQueries(
  result: CheckResult,
  project: Project,
  settings: Settings,
  timeout: number,
): void {
  const queries = offeredQueriesOf(settings);
  const era = result.eras.find(({ version }) => version);
  if (!era || queries.length === 0) return;

  const owner = settings.sourceName ? ` of ${settings.sourceName}` : "";
  const name = `saved queries${owner}`;
  const problems = prepare(
    project,
    settings,
    queries.map(({ sql }) => sql),
    timeout,
  );
  if (typeof problems === "string") {
    era.unverified.push({ group: "tools", name, reason: "Not prepared" });
    result.notes.push(`The ${name} could not be prepared. ${problems}`);
    return;
  }

  const findings = queries.flatMap(({ operation }, index) => {
    const problem = problems[index];
    return problem ? [findingOf(operation.name, problem)] : [];
  });
  era.outcomes.push({ group: "tools", name, findings });
}
