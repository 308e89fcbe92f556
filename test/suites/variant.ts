// A variant is one implementation that the suites of this folder run against.
import path from "node:path";
import { scratchFolder } from "../support/cli.ts";
import { addFixtures } from "../support/probes.ts";
import { generate } from "../support/project.ts";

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
    addProbes: (project) => addFixtures(project, "probe"),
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
