import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { cleanEnv, scratchFolder } from "./cli.ts";
import { addFixtures } from "./probes.ts";
import { generate } from "./project.ts";
import { generatePython } from "./python.ts";
import { modernMeta, VERSION_KEY } from "./wire.ts";

export const generators = { typescript: generate, python: generatePython };

export const TOKEN = "a-token-for-these-tests-0123456789";

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** A notes project on HTTP, with the tool and the resource of test/fixtures/http. */
export async function probedProject(language, flags = []) {
  const project = await generators[language](["--transport", "http", ...flags]);
  await addFixtures(project, "http");
  return project;
}

/** Starts a project with --http on a free port and an empty store. Rejects with the log if it exits. */
export async function serveHttp(t, { launch }, env = {}, flags = []) {
  const store = { MCP_DATABASE: path.join(scratchFolder(), "store.db") };
  const child = spawn(launch.command, [...launch.args, "--http", "--port", "0", ...flags], {
    env: { ...cleanEnv(), ...launch.env, ...store, ...env },
  });
  t.after(() => child.kill("SIGKILL"));
  const exited = once(child, "close").then(([status]) => status);
  const log = [];
  const lines = createInterface(child.stderr).on("line", (line) => log.push(line));

  /** Waits until `count` lines of the log match, and gives the last of them. */
  async function logged(pattern, count = 1) {
    const signal = AbortSignal.timeout(60_000);
    for (let over = false; ; ) {
      const found = log.filter((line) => pattern.test(line))[count - 1];
      if (found) return found;
      if (over) throw new Error(log.join("\n"));
      const more = once(lines, "line", { signal }).then(() => false);
      over = await Promise.race([more.catch(() => true), exited.then(() => true)]);
    }
  }

  const url = (await logged(/^Listening on /)).split(" ").at(-1);

  /** Gives the response as soon as its headers are in. `body` is text, bytes or a list of chunks. */
  async function open(body, headers = {}, { method = "POST", route = "/mcp", signal } = {}) {
    const accept = "application/json, text/event-stream";
    const all = Object.entries({ "content-type": "application/json", accept, ...headers });
    const sent = request(new URL(route, url), {
      method,
      signal,
      headers: Object.fromEntries(all.filter(([, value]) => value !== undefined)),
    });
    if (Array.isArray(body)) for (const chunk of body) sent.write(chunk);
    sent.end(Array.isArray(body) ? undefined : body);
    return (await once(sent, "response"))[0];
  }

  /** Gives the status, the headers, and the members of the last JSON message. */
  async function send(...args) {
    const response = await open(...args);
    const body = await text(response);
    const last = body.slice(body.lastIndexOf("\ndata: ") + 1).match(/\{.*\}/)?.[0] ?? "{}";
    return { ...JSON.parse(last), status: response.statusCode, headers: response.headers, body };
  }

  return { url, child, exited, log, logged, open, send };
}

/** The body and headers of a request, for `send` or `open`. */
export function legacy(method, params, headers = {}) {
  return [JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }), headers];
}

export function modern(method, params = {}, headers = {}) {
  const _meta = { ...modernMeta, ...params._meta };
  const name = params.name ?? params.uri;
  const routing = { "mcp-protocol-version": modernMeta[VERSION_KEY], "mcp-method": method };
  return legacy(
    method,
    { ...params, _meta },
    { ...routing, ...(name && { "mcp-name": name }), ...headers },
  );
}

/** The messages of an event stream, one at a time; undefined after the last. */
export function eventsOf(response) {
  const reader = createInterface(response).on("error", () => {});
  response.on("close", () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  return async function next() {
    const { value, done } = await lines.next().catch(() => ({ done: true }));
    if (done) return;
    return value.startsWith("data: ") ? JSON.parse(value.slice(6)) : next();
  };
}
