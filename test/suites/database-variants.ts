// The implementations that the wider matrix runs the database domain on.
import { nodes } from "../support/nodes.ts";
import { generate } from "../support/project.ts";
import { pythonVariant } from "../support/python.ts";
import { variant } from "./variant.ts";

/** `version` is the Node that runs it. */
export function typescriptOn(version, runtime) {
  return variant(`TypeScript, Node ${version}, ${runtime}`, [], {
    async create(flags) {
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
