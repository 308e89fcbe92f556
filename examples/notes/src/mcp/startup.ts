// Prepares the process. bin/server.js imports this before any other code of the project's.
import { loadEnvFiles } from "./env-files.ts";

/** The real stdout, which carries the protocol. Whatever else is printed goes to stderr. */
export const writeProtocol = process.stdout.write.bind(process.stdout);

process.stdout.write = (...args: unknown[]) =>
  Reflect.apply(process.stderr.write, process.stderr, args);

let stop: () => void = () => process.exit(0);

/** Sets what SIGTERM and SIGINT do. It must end in `process.exit`, so that stores are closed. */
export function onStopSignal(handler: () => void): void {
  stop = handler;
}

process.on("SIGTERM", () => stop());
process.on("SIGINT", () => stop());

if (process.env.MCP_NO_ENV_FILES !== "1") {
  loadEnvFiles();
}
