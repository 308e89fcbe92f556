import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { repository } from "./cli.ts";
import { build } from "./project.ts";

export const languageOf = ({ files }) => (files.includes("package.json") ? "typescript" : "python");

/** The folder that holds a project's tools/, resources/ and prompts/. */
export function sourceFolder({ dir, files }) {
  return path.join(dir, path.dirname(files.find((file) => /^src\/(\w+\/)?main\./.test(file))));
}

/** Gives a project the tools, resources and prompts of test/fixtures/<name>/<its language>/. */
export async function addFixtures(project, name) {
  const fixtures = path.join(repository, "test", "fixtures", name, languageOf(project));
  cpSync(fixtures, sourceFolder(project), { recursive: true });
  await build(project);
}

/** Writes a file such as "tools/greet.ts" into a project's source, and gives its path. */
export function writeSource(project, file, text) {
  const target = path.join(sourceFolder(project), file);
  mkdirSync(path.dirname(target), { recursive: true });
  writeFileSync(target, text);
  return target;
}
