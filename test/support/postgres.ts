import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import pg from "pg";
import { provided } from "./provided.ts";

/** A loopback port that was free a moment ago. */
export async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs SQL on a connection of its own, and returns the rows of a single statement. */
export async function runSql(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A new empty database on the server at `url`. */
export async function scratchDatabase(url = provided("MCP_TEST_DATABASE")) {
  const name = `scratch_${randomUUID().replaceAll("-", "")}`;
  await runSql(url, `CREATE DATABASE ${name}`);
  return {
    url: Object.assign(new URL(url), { pathname: name }).href,
    drop: () => runSql(url, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}

/** PostgreSQL refuses to run as root. */
function owner() {
  if (process.getuid?.() !== 0) return;
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  return { uid: id("-u"), gid: id("-g") };
}

/** Writes server.crt and server.key, where PostgreSQL looks for them. It is valid for 127.0.0.1. */
function signOwnCertificate(folder, user) {
  const request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256";
  const subject = "-subj /CN=scratch -addext subjectAltName=IP:127.0.0.1";
  const files = "-keyout server.key -out server.crt";
  const args = [request, subject, files].join(" ").split(" ");
  execFileSync("openssl", args, { ...user, cwd: folder, stdio: "pipe" });
}

/**
 * A server of the caller's own. `restart(whileDown)` awaits `whileDown` between stop and start.
 * With `tls`, it also takes encrypted connections, and `certificate` is the file that proves it.
 */
export async function startPostgres({ tls = false } = {}) {
  const { POSTGRES_BIN } = process.env;
  assert.ok(POSTGRES_BIN, "Set POSTGRES_BIN to the folder that holds initdb and pg_ctl.");
  const user = owner();
  const folder = mkdtempSync(path.join(tmpdir(), "postgres-"));
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(path.join(POSTGRES_BIN, program), ["-D", "data", ...args], {
      ...user,
      cwd: folder,
      stdio: "pipe",
    });
  const port = await closedPort();
  const options = `-p ${port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -c ssl=${tls}`;
  let isUp = false;

  function start() {
    run("pg_ctl", "start", "--wait", "--log=log", "-o", options);
    isUp = true;
  }
  function halt() {
    if (isUp) run("pg_ctl", "stop", "--wait", "--mode=fast");
    isUp = false;
  }
  function stop() {
    process.off("exit", stop);
    halt();
    rmSync(folder, { recursive: true, force: true });
  }

  process.on("exit", stop);
  run("initdb", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
  if (tls) signOwnCertificate(path.join(folder, "data"), user);
  start();
  return {
    url: `postgresql://postgres@127.0.0.1:${port}/postgres`,
    certificate: path.join(folder, "data", "server.crt"),
    async restart(whileDown) {
      halt();
      await whileDown?.();
      start();
    },
    stop: async () => stop(),
  };
}
