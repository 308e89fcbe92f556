// Runs `dev` on a pair of streams, until its input ends or it is told to stop.

import { once } from "node:events";
import type { Readable } from "node:stream";
import { isObject, parseJson } from "../../system/json.ts";
import { type DevOptions, DevServer } from "./dev-server.ts";
import { INVALID_REQUEST, isId, PARSE_ERROR, parseMessage, readLines } from "./messages.ts";
import type { Relay } from "./relay.ts";
import { ProjectWatcher } from "./watch.ts";

/** The servers' own limit. They refuse a longer line without an id, so its call would never end. */
const MAX_LINE_BYTES = 8 * 1024 * 1024;
const utf8 = new TextDecoder("utf-8", { fatal: true });

function decode(bytes: Buffer): string | undefined {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

function receive(relay: Relay, bytes: Buffer): void {
  const refuse = (code: number, message: string, id?: unknown): void =>
    relay.toHost({ id: isId(id) ? id : undefined, error: { code, message } });
  if (bytes.length > MAX_LINE_BYTES) {
    refuse(INVALID_REQUEST, `A line may hold ${MAX_LINE_BYTES} bytes`);
    return;
  }

  const line = decode(bytes)?.trim();
  if (line === "") return;
  const message = line === undefined ? undefined : parseMessage(line);
  if (line && message && (typeof message.method === "string" || message.result || message.error)) {
    relay.fromHost(message, line);
    return;
  }

  const value = parseJson(line ?? "");
  if (value === undefined) refuse(PARSE_ERROR, "A line must be JSON in UTF-8");
  else
    refuse(INVALID_REQUEST, "A line must be one JSON-RPC 2.0 request", isObject(value) && value.id);
}

export interface Serving {
  dev: DevServer;
  /** Resolves once every server has ended. */
  done: Promise<void>;
}

export function serve(input: Readable, options: DevOptions): Serving {
  const dev = new DevServer(options);
  const watcher = new ProjectWatcher(options.project.dir, {
    onSave: (files) => dev.reload(files),
    onError: (error) => options.log(`[dev] Warning: saves may go unnoticed: ${error.message}`),
  });
  dev.reload();
  readLines(input, (line) => receive(dev.relay, line));

  const interrupted = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
    input.on("error", resolve);
    options.output.on("error", resolve);
  });
  const finished = once(input, "end").then(() => dev.finish());

  async function awaitEnd(): Promise<void> {
    try {
      await Promise.race([interrupted, finished]);
    } finally {
      watcher.close();
      await dev.terminate();
    }
  }
  return { dev, done: awaitEnd() };
}
