// Each language's Dockerfile, built by buildah on the base images of .ci/base-images.sh.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { cleanEnv, run, scratchFolder } from "../support/cli.ts";
import { until } from "../support/dev.ts";
import { written } from "../support/grow.ts";
import { bearer, modern } from "../support/http.ts";
import { closedPort } from "../support/postgres.ts";
import { assertRan } from "../support/project.ts";
import { provided } from "../support/provided.ts";

const TOKEN = "a-token-that-only-this-test-knows-of";
const STORAGE = ["--root", path.join(provided("BASE_IMAGES"), "storage"), "--storage-driver=vfs"];

async function buildah(...args) {
  const ran = await run("buildah", [...STORAGE, ...args], { timeout: 600_000 });
  assertRan(ran);
  return ran.stdout.trim();
}

/** A new container that runs the image's own command, on a free port of loopback. */
async function start(t, image, volume) {
  const { config } = JSON.parse(await buildah("inspect", "--type=image", image)).Docker;
  const port = await closedPort();
  const local = (words) =>
    words.map((word) => word.replace("3000", port).replace("0.0.0.0", "127.0.0.1"));
  const container = await buildah("from", "--pull-never", image);
  // Buildah would mount a volume of its own over ours.
  assert.deepEqual(Object.keys(config.Volumes), ["/data"]);
  await buildah("config", "--volume=/data-", container);
  const owner = await buildah(
    "run",
    "--isolation=chroot",
    container,
    "--",
    "stat",
    "-c%u",
    "/data",
  );
  assert.equal(owner, "1000");
  const inside = ["run", "--isolation=chroot", `--volume=${volume}:/data`];
  inside.push(`--env=MCP_TOKEN=${TOKEN}`, container, "--");

  // The shell says which process the server will be, since buildah passes no signal on.
  const command = ["sh", "-c", 'echo $$; exec "$@"', "sh", ...local(config.Cmd)];
  const server = spawn("buildah", [...STORAGE, ...inside, ...command], { env: cleanEnv() });
  const exited = once(server, "exit");
  let log = "";
  server.stderr.on("data", (text) => {
    log += text;
  });
  const pid = Number(await once(server.stdout, "data"));
  t.after(() => server.exitCode === null && process.kill(pid, "SIGKILL"));
  await until("the server listens", () => /Listening/.test(log) || server.exitCode !== null);
  assert.match(log, /Listening/);
  await buildah(...inside, ...local(config.Healthcheck.Test.slice(1)));

  return {
    shell: (script) => buildah(...inside, "sh", "-c", script),
    async call(name, args) {
      const [body, routing] = modern("tools/call", { name, arguments: args }, bearer(TOKEN));
      const accept = "application/json, text/event-stream";
      const headers = { "content-type": "application/json", accept, ...routing };
      return (
        await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", body, headers })
      ).text();
    },
    async stop() {
      process.kill(pid, "SIGTERM");
      assert.deepEqual(await exited, [0, null], log);
      await buildah("rm", container);
    },
  };
}

describe("the image", { concurrency: 2 }, () => {
  for (const language of ["typescript", "python"]) {
    test(`${language}: it serves as its own user, and its data outlives the container`, async (t) => {
      const dir = await written("--language", language, "--transport", "http");
      writeFileSync(path.join(dir, ".env"), "SECRET=1");
      const files = readdirSync(dir, { recursive: true }).filter((file) => /\.(ts|py)$/.test(file));
      for (const file of files) chmodSync(path.join(dir, file), 0o600);
      const image = `notes-${language}`;
      const flags = ["--pull-never", "--isolation=chroot", "--format=docker", `--tag=${image}`];
      await buildah("bud", ...flags, dir);

      const volume = scratchFolder();
      chownSync(volume, 1000, 1000);
      const first = await start(t, image, volume);
      assert.equal(await first.shell("id -u; find /app -name .env"), "1000");
      assert.match(await first.call("notes_create", { title: "Kept" }), /"id":1,"title":"Kept"/);
      await first.stop();

      const second = await start(t, image, volume);
      assert.match(await second.call("notes_get", { id: 1 }), /"title":"Kept"/);
      await second.stop();
    });
  }
});
