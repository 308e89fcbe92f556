import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const bin = path.join(repository, "bin", "create-mcp-server.js");

const scratchRoot = realpathSync(mkdtempSync(path.join(tmpdir(), "create-mcp-server-")));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 }));

/** A new empty folder that is removed when the test file ends. */
export function scratchFolder() {
  return mkdtempSync(path.join(scratchRoot, "t"));
}

const NOT_INHERITED =
  /^(npm_|MCP_|XDG_|NODE_TEST_|NODE_EXTRA_CA_CERTS|PYTHON(?!_)|CODEX_|CLAUDE_|CLINE_|COPILOT_)/;

/** The environment of a user's shell, with a throwaway home and nothing left by npm or the test runner. */
export function cleanEnv(home = scratchFolder()) {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  return {
    ...Object.fromEntries(inherited),
    // Reading these doubles the start of every Node, and only npm needs them.
    ...(certificates && { npm_config_cafile: certificates }),
    HOME: home,
    USERPROFILE: home,
    APPDATA: path.join(home, "AppData", "Roaming"),
    LOCALAPPDATA: path.join(home, "AppData", "Local"),
  };
}

/** Runs a program to its end. `env` adds to a clean environment; without `input`, stdin is closed. */
export function run(command, args, { cwd = scratchRoot, env = {}, input, timeout = 180_000 } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env: { ...cleanEnv(env.HOME), ...env }, timeout });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
  });
}

/** Runs the built generator. */
export function cli(args, options) {
  return run(process.execPath, [bin, ...args], options);
}
