// A project with a tool of the owner's for each job.
import { cpSync } from "node:fs";
import path from "node:path";
import { grown } from "../../test/support/grow.ts";
import { build, generate } from "../../test/support/project.ts";

const OPERATIONS = [
  "issue_list_issues",
  "repo_get_pull_request",
  "repo_download_pull_diff_or_patch",
  "repo_get_latest_release",
  "repo_compare_diff",
  "repo_create_release",
];

export async function ownersProject(flags) {
  const project = await generate(flags);
  await grown(project.dir, "add", "operation", ...OPERATIONS);
  const tools = new URL("tools", import.meta.url);
  cpSync(tools, path.join(project.dir, "src", "tools"), { recursive: true });
  await build(project);
  return project;
}
