import type { EngineOnDemand } from "../engine.ts";
import { dialect } from "./dialect.ts";

/** Loads the driver, and reads the URL in the variable, at the first statement. */
export function postgres(settings: { variable: string }): EngineOnDemand {
  return { dialect, open: async () => (await import("./index.ts")).postgres(settings) };
}
