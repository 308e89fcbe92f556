// Starts the real server on scratch data, for a test to talk to as a host would.
import { serverStarter } from "../vendor/testing/index.ts";
import { scratchData } from "./scratch.ts";

export * from "../vendor/testing/index.ts";

export const startServer = serverStarter(scratchData);
