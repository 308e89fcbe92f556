// Real hosts read what `install` wrote, under a throwaway home and in a network namespace with no way out.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { bin, cleanEnv, repository, run, scratchFolder } from "../support/cli.ts";
import { provided } from "../support/provided.ts";

const dependencies = {
  "@google/gemini-cli": "0.61.0",
  "@modelcontextprotocol/inspector": "2.12.0",
  "@openai/codex": "0.169.0",
  bun: "1.5.0",
  "opencode-ai": "1.18.33",
};

const node = provided("NODE_24");
const cache = path.join(repository, "node_modules", ".cache", "hosts");
const PATH = [
  path.join(cache, "node_modules", ".bin"),
  path.dirname(node),
  process.env.PATH,
  "/usr/sbin",
].join(":");

mkdirSync(cache, { recursive: true });
writeFileSync(path.join(cache, "package.json"), JSON.stringify({ private: true, dependencies }));
execFileSync("npm", ["install", "--prefix", cache, "--no-audit", "--no-fund", "--loglevel=error"], {
  env: { ...process.env, PATH },
});

// The namespace lasts as long as this process's input stays open.
const holder = spawn(
  "unshare",
  ["--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"],
  {
    env: { PATH },
    stdio: ["pipe", "pipe", "inherit"],
  },
);
const [ready] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
assert.equal(String(ready), "up\n", "unshare could not make a network namespace");
after(() => holder.stdin.end());
const enter = ["--target", String(holder.pid), "--user", "--net", "--preserve-credentials"];

/** A user with a new home. Every command runs inside the namespace and must succeed. */
function newUser(variables = {}) {
  const home = scratchFolder();
  const env = { HOME: home, PATH, GEMINI_CLI_TRUST_WORKSPACE: "true", ...variables };
  async function shell(words, cwd = home) {
    const { status, stdout, stderr } = await run("nsenter", [...enter, ...words], { cwd, env });
    assert.equal(status, 0, `${words.join(" ")}\n${stdout}${stderr}`);
    return { stdout, all: stripVTControlCharacters(stdout + stderr) };
  }
  return { home, env, shell, generator: (...args) => shell([node, bin, ...args]) };
}

async function create(...flags) {
  const dir = path.join(scratchFolder(), "my servers 管道", "notes");
  // Outside the namespace and in the real environment, since it may install packages.
  const output = execFileSync(node, [bin, dir, "--json", ...flags], {
    env: { ...process.env, PATH },
    encoding: "utf8",
  });
  return JSON.parse(output);
}

async function assertConnected({ shell }, cwd) {
  assert.match((await shell(["gemini", "mcp", "list"], cwd)).all, /✓ notes: .* - Connected/);
  assert.match((await shell(["opencode", "mcp", "list"], cwd)).all, /✓ notes\s+connected/);
}

async function codexEntries({ shell }) {
  const { stdout } = await shell(["codex", "mcp", "list", "--json"]);
  return JSON.parse(stdout).map(({ name, transport }) => ({ name, ...transport }));
}

test("the namespace has no way out", async () => {
  const { stdout } = await newUser().shell(["ip", "-json", "link", "show", "up"]);
  assert.deepEqual(
    JSON.parse(stdout).flatMap(({ ifname }) => ifname ?? []),
    ["lo"],
  );
});

for (const language of ["typescript", "python"]) {
  test(`${language}: Gemini CLI and opencode connect, Codex lists, the Inspector calls a tool`, async () => {
    const { dir, launch } = await create("--language", language);
    const user = newUser();
    await user.generator("install", dir, "--host", "gemini,opencode,codex,claude-code");
    await assertConnected(user);
    const [{ name, command, args }] = await codexEntries(user);
    assert.deepEqual([name, command, args], ["notes", launch.command, launch.args]);

    const { stdout } = await user.shell([
      ...[
        "mcp-inspector",
        "--cli",
        "--config",
        path.join(user.home, ".claude.json"),
        "--server",
        "notes",
      ],
      ...[
        "--method",
        "tools/call",
        "--tool-name",
        "notes_create",
        "--tool-arg",
        "title=From a host",
      ],
    ]);
    assert.equal(JSON.parse(stdout).structuredContent.title, "From a host");

    await user.generator("uninstall", dir, "--host", "codex");
    assert.deepEqual(await codexEntries(user), []);
  });
}

test("at project scope the hosts connect, and no longer once the server is gone", async () => {
  const { dir, launch } = await create();
  const user = newUser();
  await user.generator("install", dir, "--host", "gemini,opencode", "--scope", "project");
  await assertConnected(user, dir);
  rmSync(launch.args.at(-1));
  assert.match((await user.shell(["gemini", "mcp", "list"], dir)).all, /notes: .* - Disconnected/);
  assert.match((await user.shell(["opencode", "mcp", "list"], dir)).all, /notes\s+failed/);
});

test("each host's own add command writes the entry that install would", async () => {
  const { dir } = await create();
  const user = newUser();
  const flags = ["--host", "gemini,opencode,codex", "--json"];
  for (const { command } of JSON.parse((await user.generator("config", dir, ...flags)).stdout)
    .hosts) {
    await user.shell(["sh", "-c", command]);
  }
  const { hosts } = JSON.parse((await user.generator("install", dir, ...flags)).stdout);
  assert.deepEqual(
    hosts.map(({ action }) => action),
    ["unchanged", "unchanged", "unchanged"],
  );
});

test("over HTTP the hosts send the token from their environment", async (t) => {
  const { dir, launch } = await create("--transport", "http", "--auth", "token");
  const user = newUser({ MCP_TOKEN: "a-token-that-is-long-enough-for-the-server" });
  const server = spawn("nsenter", [...enter, launch.command, ...launch.args, "--http"], {
    env: { ...cleanEnv(user.home), ...user.env, ...launch.env },
  });
  t.after(() => server.kill());
  await once(server.stderr, "data");
  await user.generator("install", dir, "--host", "gemini,opencode,codex", "--url");
  await assertConnected(user);
  const [{ url, bearer_token_env_var }] = await codexEntries(user);
  assert.deepEqual([url, bearer_token_env_var], ["http://127.0.0.1:3000/mcp", "MCP_TOKEN"]);

  user.env.MCP_TOKEN = "another-token";
  assert.match((await user.shell(["gemini", "mcp", "list"])).all, /notes: .* - Disconnected/);
});

test("an entry made by Homebrew's Node names the link that an upgrade keeps", async () => {
  const prefix = scratchFolder();
  const link = path.join(prefix, "bin", "node");
  const keg = path.join(prefix, "Cellar", "node", "24.1.0", "bin", "node");
  mkdirSync(path.dirname(keg), { recursive: true });
  mkdirSync(path.dirname(link));
  copyFileSync(node, keg);
  // Some builds of Node load their libraries from beside the program.
  symlinkSync(path.join(node, "..", "..", "lib"), path.join(keg, "..", "..", "lib"));
  symlinkSync(keg, link);
  const created = await run(link, [bin, path.join(prefix, "notes"), "--json", "--no-install"]);
  const { launch } = JSON.parse(created.stdout);
  assert.equal(launch.command, link);
});

test("under Bun, a project is started and tested by Node, or it says that Node is needed", async () => {
  const bun = path.join(cache, "node_modules", ".bin", "bun");
  const dir = path.join(scratchFolder(), "notes");
  // With --bun, the first `node` on the PATH is Bun itself.
  const args = ["--bun", bin, dir, "--json", "--no-git", "--check", "--domain", "blank"];
  const { status, stdout, stderr } = await run(bun, args, { env: { PATH } });
  assert.equal(status, 0, stdout + stderr);
  const { launch } = JSON.parse(stdout);
  assert.equal((await run(launch.command, ["-p", "typeof Bun"])).stdout.trim(), "undefined");

  const alone = await run(bun, [bin, "config", dir], { env: { PATH: "" } });
  assert.match(alone.stderr, /runs on Node, not Bun/);
});
