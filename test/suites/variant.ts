// A variant is one implementation that the suites of this folder run against.
import { copyFileSync } from "node:fs";
import path from "node:path";
import { repository, scratchFolder } from "../support/cli.ts";
import { build, generate } from "../support/project.ts";

/**
 * - `create(flags)` resolves to a project's `--json`, ready to launch.
 * - `data(t)` resolves to the environment of an empty store.
 * - `addProbes(project)` gives it the tools of test/fixtures/probe/.
 */
export function variant(name, flags, overrides = {}) {
  const self = {
    name,
    create: (more = []) => generate([...flags, ...more]),
    data: async () => ({ MCP_DATABASE: path.join(scratchFolder(), "store.db") }),
    async addProbes(project) {
      const probes = path.join(repository, "test", "fixtures", "probe", "index.ts");
      copyFileSync(probes, path.join(project.dir, "src", "custom", "index.ts"));
      await build(project);
    },
    /** The same project for every test that asks with the same flags and leaves it as it is. */
    shared(more = []) {
      if (!projects.has(more.join())) projects.set(more.join(), self.create(more));
      return projects.get(more.join());
    },
    ...overrides,
  };
  const projects = new Map();
  return self;
}

export const fullTickets = ["--domain", "tickets", "--access", "full"];
