// What the command line and the environment say about serving HTTP.
import { parseArgs } from "node:util";
import { Refusal } from "../index.ts";

export interface Settings {
  port: number;
  bind: string;
  /** Where clients reach `/mcp` through a proxy. */
  publicUrl: URL | undefined;
  requestsPerMinute: number;
}

const USAGE = "Usage: server.js [--http [--port 3000] [--bind 127.0.0.1]]";

/** A blank variable counts as unset, since that is what compose files and shells pass on. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);
}

function integer(name: string, text: string, min: number, max: number): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new Refusal(`${name} must be a whole number from ${min} to ${max}.`);
}

/** The public name may be given with or without `/mcp`. */
function publicUrl(): URL | undefined {
  const text = variable("MCP_PUBLIC_URL")?.replace(/(?<!\/)(\/mcp)?\/*$/, "/mcp");
  if (!text) return;
  if (/^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Refusal("MCP_PUBLIC_URL must be a plain URL, such as https://mcp.example.com.");
}

function flags() {
  try {
    const text = { type: "string" } as const;
    return parseArgs({ options: { http: { type: "boolean" }, port: text, bind: text } }).values;
  } catch (error) {
    throw new Refusal(`${(error as Error).message}\n${USAGE}`);
  }
}

/** Nothing, if the server is to speak stdio. */
export function httpSettings(): Settings | undefined {
  const { http, port, bind } = flags();
  if (!http && (port ?? bind)) throw new Refusal(`--port and --bind need --http.\n${USAGE}`);
  if (!http) return;
  return {
    port: integer("--port", port ?? "3000", 0, 65535),
    bind: bind || "127.0.0.1",
    publicUrl: publicUrl(),
    requestsPerMinute: integer("MCP_RATE_LIMIT", variable("MCP_RATE_LIMIT") ?? "1200", 1, 1e9),
  };
}
