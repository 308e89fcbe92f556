// Two replicas behind nginx on one PostgreSQL, while one is killed and the database restarts.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../support/cli.ts";
import { bearer, eventsOf, generators, modern, serveHttp } from "../support/http.ts";
import { closedPort, runSql, startPostgres } from "../support/postgres.ts";

const CLIENTS = 32;
const WRITES_PER_PHASE = 200;
const MAX_ATTEMPTS = 20_000;
const MAX_MS = 120_000;
const TOKEN = "a-token-for-this-test-0123456789";
const PUBLIC_NAME = "tickets.example";

const toolCall = (name, args) => modern("tools/call", { name, arguments: args }, bearer(TOKEN));

async function until(isMet, signal) {
  while (!(await isMet())) await sleep(20, undefined, { signal });
}

async function startNginx(t, replicas, signal) {
  const [folder, port] = [scratchFolder(), await closedPort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    path.join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off;
      ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
      upstream mcp { ${replicas.map(({ url }) => `server ${new URL(url).host};`).join(" ")} }
      server {
        listen 127.0.0.1:${port};
        location / {
          proxy_pass http://mcp;
          proxy_http_version 1.1;
          proxy_set_header Host ${PUBLIC_NAME};
          proxy_buffering off;
        }
      }
    }`,
  );
  const nginx = spawn("/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "error.log"]);
  t.after(() => nginx.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  await until(
    () =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    signal,
  );
  return `${url}/mcp`;
}

/** Each title is sent once. `acknowledged` maps it to the id that the server gave. */
function startClients(url, signal) {
  const load = { attempts: 0, acknowledged: new Map(), isOver: false };
  async function create(title) {
    const [body, routing] = toolCall("tickets_create", { title });
    const accept = "application/json, text/event-stream";
    const headers = { "content-type": "application/json", accept, ...routing };
    const reply = await (await fetch(url, { method: "POST", body, headers, signal })).text();
    return JSON.parse(reply.match(/\{.*\}/)[0]).result.structuredContent.id;
  }
  const clients = Array.from({ length: CLIENTS }, async () => {
    while (!load.isOver && !signal.aborted && load.attempts < MAX_ATTEMPTS) {
      const title = `Write ${++load.attempts}`;
      await create(title).then(
        (id) => load.acknowledged.set(title, id),
        () => sleep(100),
      );
    }
  });
  return Object.assign(load, {
    moreWrites() {
      const goal = load.acknowledged.size + WRITES_PER_PHASE;
      return until(() => load.acknowledged.size >= goal, signal);
    },
    stop() {
      load.isOver = true;
      return Promise.all(clients);
    },
  });
}

for (const [language, generate] of Object.entries(generators)) {
  test(`${language}: no acknowledged write is lost or doubled`, {
    timeout: 2 * MAX_MS,
  }, async (t) => {
    const project = await generate(["--domain=tickets", "--transport=http", "--store=postgres"]);
    const database = await startPostgres();
    t.after(database.stop);
    const env = {
      MCP_DATABASE: database.url,
      MCP_TOKEN: TOKEN,
      MCP_PUBLIC_URL: `https://${PUBLIC_NAME}`,
      MCP_RATE_LIMIT: String(MAX_ATTEMPTS),
    };
    const [survivor, victim] = await Promise.all([0, 1].map(() => serveHttp(t, project, env)));
    const signal = AbortSignal.any([AbortSignal.timeout(MAX_MS), t.signal]);

    await victim.send(...toolCall("tickets_create", { title: "Watched" }));
    const notifications = { resourceSubscriptions: ["tickets://1"] };
    const next = eventsOf(
      await survivor.open(...modern("subscriptions/listen", { notifications }, bearer(TOKEN))),
    );
    assert.match((await next()).method, /acknowledged/);
    const assertNotice = async () => assert.equal((await next()).params.uri, "tickets://1");

    const load = startClients(await startNginx(t, [survivor, victim], signal), signal);
    t.after(load.stop);
    await load.moreWrites();
    await victim.send(...toolCall("tickets_update", { id: 1, assignee: "Before" }));
    await assertNotice();
    for (const replica of [survivor, victim]) await replica.logged(/tickets_create/, 20);

    victim.child.kill("SIGKILL");
    await load.moreWrites();
    // The outage is long enough for every client to run into it.
    await database.restart(() => sleep(1000));
    await load.moreWrites();
    await load.stop();

    // First the one notice that follows a reconnection, then that of a real write.
    await assertNotice();
    const successor = await serveHttp(t, project, env);
    await successor.send(...toolCall("tickets_update", { id: 1, assignee: "After" }));
    await assertNotice();

    const rows = await runSql(database.url, "SELECT title, id::int FROM ticket WHERE id > 1");
    const stored = new Map(rows.map(({ title, id }) => [title, id]));
    assert.equal(stored.size, rows.length);
    for (const [title, id] of load.acknowledged) assert.equal(stored.get(title), id, title);
    t.diagnostic(
      `${load.attempts} sent, ${load.acknowledged.size} acknowledged, ${rows.length} stored`,
    );
  });
}
