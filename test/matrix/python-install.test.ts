// A real install with pip, and a wheel that runs far from its project.
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { cli, run, scratchFolder } from "../support/cli.ts";
import { assertRan } from "../support/project.ts";
import { generatePython, pythonTool } from "../support/python.ts";
import { connect } from "../support/wire.ts";

/** A throwaway home, but the real caches, and a PATH with nothing but these programs. */
function userWith(...programs) {
  const PATH = scratchFolder();
  for (const name of programs) symlinkSync(pythonTool(name), path.join(PATH, name));
  return { PATH, XDG_CACHE_HOME: path.join(homedir(), ".cache") };
}

async function create(flags, env) {
  const dir = path.join(scratchFolder(), "My mcp");
  const created = await cli([dir, "--language", "python", "--json", ...flags], {
    env,
    timeout: 600_000,
  });
  assertRan(created);
  return JSON.parse(created.stdout);
}

describe("installing", { concurrency: 2 }, () => {
  // grow.test.ts installs with uv.
  test("FastMCP, with pip", async (t) => {
    const { dir, launch } = await create(["--runtime", "sdk"], userWith("python3"));
    assert.ok(!existsSync(path.join(dir, "uv.lock")));
    assert.equal(launch.command, path.join(dir, ".venv", "bin", "python"));
    const wire = await connect(t, launch);
    assert.equal((await wire.call("notes_create", { title: "Installed" })).id, 1);
    assert.ok(existsSync(path.join(dir, "data", "store.db")));
    assertRan(await run(path.join(dir, ".venv", "bin", "ruff"), ["check"], { cwd: dir }));
  });

  test("a wheel has a command that runs, and keeps its data in the user's folder", async (t) => {
    const { dir } = await generatePython([], { name: "json" });
    const options = { cwd: dir, env: userWith("python3") };
    const venv = path.join(scratchFolder(), "venv");
    const uv = async (...args) => assertRan(await run(pythonTool("uv"), args, options));
    // Not even a project whose .gitignore has gone packs a secret.
    rmSync(path.join(dir, ".gitignore"));
    for (const file of [".env", ".mcp-server.local.json", "src/json_mcp/.env"]) {
      writeFileSync(path.join(dir, file), "{}");
    }
    await uv("build");
    for (const file of readdirSync(path.join(dir, "dist")).filter((name) => name[0] !== ".")) {
      const reader = file.endsWith(".whl") ? "zipfile" : "tarfile";
      const { stdout } = await run(
        pythonTool("python"),
        ["-m", reader, "-l", `dist/${file}`],
        options,
      );
      assert.match(stdout, /tools\/notes_create\.py/);
      assert.doesNotMatch(stdout, /\.env\s|local\.json/);
    }
    const wheel = readdirSync(path.join(dir, "dist")).find((file) => file.endsWith(".whl"));
    await uv("venv", venv);
    await uv("pip", "install", "--python", venv, path.join("dist", wheel));

    const HOME = scratchFolder();
    const launch = { command: path.join(venv, "bin", "json-mcp"), args: [] };
    const wire = await connect(t, launch, { env: { HOME } });
    assert.equal((await wire.call("notes_create", { title: "From a wheel" })).id, 1);
    assert.ok(existsSync(path.join(HOME, ".local", "share", "json", "data", "store.db")));
  });
});
