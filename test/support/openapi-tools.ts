// The public documents, Gitea and Prism, which .ci/openapi-tools.sh installs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import path from "node:path";
import { cleanEnv, run, scratchFolder } from "./cli.ts";
import { assertRan } from "./project.ts";
import { provided } from "./provided.ts";

const tool = (...parts) => path.join(provided("OPENAPI_TOOLS"), ...parts);

export const publicDocument = (name) => path.join(provided("SHARED_DATA"), "openapi", name);

export const githubDocument = () =>
  tool("node_modules", "@octokit", "openapi", "generated", "api.github.com.json");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program that ends with the test, and waits until it prints that it listens. */
function startService(t, command, args, env, readyText) {
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  t.after(() => {
    child.kill("SIGKILL");
    return closed;
  });
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output = (output + text).slice(-20_000);
        if (output.includes(readyText)) resolve();
      });
    }
    closed.then(() => reject(new Error(`${command} ended:\n${output}`)), reject);
  });
}

/** A mock that refuses any request that breaks the document. Returns its URL. */
export async function startPrism(t, document) {
  const port = await freePort();
  const program = tool("node_modules", "@stoplight", "prism-cli", "dist", "index.js");
  const args = [program, "mock", document, "--host", "127.0.0.1", "--port", String(port)];
  await startService(t, process.execPath, args, cleanEnv(), "Prism is listening");
  return `http://127.0.0.1:${port}`;
}

/** A new Gitea on loopback that calls nothing else, with one user. */
export async function startGitea(t) {
  const folder = scratchFolder();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { username } = userInfo();
  const sections = {
    server: {
      HTTP_ADDR: "127.0.0.1",
      HTTP_PORT: port,
      ROOT_URL: url,
      DISABLE_SSH: true,
      OFFLINE_MODE: true,
    },
    database: {
      DB_TYPE: "sqlite3",
      PATH: path.join(folder, "gitea.db"),
      SQLITE_JOURNAL_MODE: "WAL",
    },
    security: { INSTALL_LOCK: true, DISABLE_WEBHOOKS: true },
    "cron.update_checker": { ENABLED: false },
    actions: { ENABLED: false },
  };
  const lines = Object.entries(sections).flatMap(([name, keys]) => [
    `[${name}]`,
    ...Object.entries(keys).map((pair) => pair.join(" = ")),
  ]);
  const config = path.join(folder, "app.ini");
  // CI runs as root, which Gitea wants acknowledged.
  const top = [`RUN_USER = ${username}`, "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true"];
  writeFileSync(config, [...top, ...lines].join("\n"));

  const gitea = tool("gitea", "bin", "gitea");
  const common = ["--work-path", folder, "--config", config];
  const env = { HOME: folder, USER: username, PATH: `${path.dirname(gitea)}:${process.env.PATH}` };
  const user = "ada";
  const password = "only-for-this-test";
  const account = ["--username", user, "--email", "ada@example.com", "--password", password];
  const options = [
    "--must-change-password=false",
    "--access-token",
    "--access-token-scopes",
    "all",
  ];
  assertRan(await run(gitea, [...common, "migrate"], { env }));
  const created = await run(gitea, [...common, "admin", "user", "create", ...account, ...options], {
    env,
  });
  assertRan(created);

  await startService(t, gitea, [...common, "web"], env, "Starting new Web server");
  for (let tries = 0; !(await fetch(`${url}/api/healthz`).catch(() => {}))?.ok; tries++) {
    assert.ok(tries < 200, "Gitea does not answer");
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  return { url, user, password, token: /\b[\da-f]{40}\b/.exec(created.stdout)[0] };
}
