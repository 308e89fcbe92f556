// The implementations that the wider matrix runs its suites on.
import { nodes } from "../support/nodes.ts";
import { assertRan, generate, tool } from "../support/project.ts";
import { assertClean, pythonVariant } from "../support/python.ts";
import { variant } from "./variant.ts";

/** `version` is the Node that runs it. */
export function typescriptOn(version, runtime) {
  return variant(`TypeScript, Node ${version}, ${runtime}`, [], {
    async create(flags = []) {
      const node = version === 20 ? "20" : "22";
      const project = await generate(["--node", node, "--runtime", runtime, ...flags]);
      const command = nodes[version];
      return {
        ...project,
        launch: { ...project.launch, command },
        test: { ...project.test, command },
      };
    },
  });
}

export function pythonOn(runtime) {
  return pythonVariant(`Python, ${runtime}`, ["--runtime", runtime]);
}

export async function assertTidy(project) {
  if (project.files.includes("pyproject.toml")) return assertClean(project);
  assertRan(await tool("tsc", ["--noEmit"], project.dir));
  assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
}
