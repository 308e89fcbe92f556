import assert from "node:assert/strict";
import { test } from "node:test";
import { Command } from "commander";
import { refuseSwallowedFlags } from "../src/system/terminal/npm-flags.ts";

function startedByNpm(config) {
  const command = new Command("create-mcp-server install")
    .option("--access <name>")
    .option("--scope <scope>")
    .option("--git");
  const env = { npm_command: "init", npm_lifecycle_script: "create-mcp-server", ...config };
  return () => refuseSwallowedFlags(command, ["install"], env);
}

test("what an .npmrc sets is not taken for a flag that npm kept", () => {
  const npmrc = {
    npm_config_access: "public",
    npm_config_scope: "@acme",
    npm_config_git: "/bin/git",
  };
  assert.doesNotThrow(startedByNpm(npmrc));
});

test("a flag that npm kept is refused, with the right form for the command", () => {
  const form = /npm kept --scope.*npm create mcp-server -- install \.\.\. --scope/s;
  assert.throws(startedByNpm({ npm_config_scope: "project" }), form);
  assert.throws(startedByNpm({ npm_config_git: "" }), /npm kept --git/);
});
