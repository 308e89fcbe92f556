// Whole jobs on a real Gitea, in calls and bytes. docs/performance.md says how to run it.
import assert from "node:assert/strict";
import path from "node:path";
import { repository, run, scratchFolder } from "../../test/support/cli.ts";
import { startGitea } from "../../test/support/openapi-tools.ts";
import { assertRan } from "../../test/support/project.ts";
import { connect } from "../../test/support/wire.ts";
import { jobs } from "./jobs.js";
import { Model } from "./model.js";
import { ownersProject } from "./owner.js";
import { fillRepository, REPO } from "./repository.js";

const RELEASE_COMMIT = "8d08ad9";

async function releasedProject(flags) {
  const cwd = scratchFolder();
  assertRan(await run("git", ["clone", "--quiet", repository, cwd]));
  assertRan(await run("git", ["checkout", "--quiet", RELEASE_COMMIT], { cwd }));
  const install = ["install", "--no-audit", "--no-fund"];
  assertRan(await run("npm", install, { cwd, env: { HOME: process.env.HOME } }));
  const program = path.join(cwd, "bin", "create-mcp-server.js");
  const made = await run(process.execPath, [program, scratchFolder(), "--json", ...flags]);
  assertRan(made);
  return JSON.parse(made.stdout);
}

const cleanups = [];
const scope = { after: (cleanup) => cleanups.push(cleanup) };
try {
  const gitea = await startGitea(scope);
  const facts = await fillRepository(gitea);
  const flags = ["--openapi", `${gitea.url}/swagger.v1.json`, "--access", "write"];
  const start = ({ launch }) => connect(scope, launch, { env: { MCP_API_TOKEN: gitea.token } });
  const [old, current] = [
    await start(await releasedProject(flags)),
    await start(await ownersProject(flags)),
  ];
  const contenders = [
    [old, "withBuiltIn"],
    [current, "withBuiltIn"],
    [current, "withOwn"],
  ];

  console.log("| Job | 0.2.0 | Built-in tools | The owner's tool |\n|---|---|---|---|");
  for (const job of jobs) {
    const cells = [];
    for (const [index, [server, way]] of contenders.entries()) {
      const model = new Model(server);
      const where = { owner: gitea.user, repo: REPO };
      const isDone = job.isDone(
        await job[way](model, where, { ...facts, tag: `v2.${index}` }),
        facts,
      );
      assert.ok(isDone || server === old, `${job.title} went wrong`);
      const cost = `${model.calls} call${model.calls > 1 ? "s" : ""}, ${(model.bytes / 1000).toFixed(1)} KB`;
      cells.push(isDone ? cost : `${cost}, **not finished**`);
    }
    console.log(`| ${job.title} | ${cells.join(" | ")} |`);
  }
} finally {
  await Promise.all(cleanups.map((cleanup) => cleanup()));
}
