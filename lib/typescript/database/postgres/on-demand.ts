import type { Engine } from "../engine.ts";
import { onDemand } from "../on-demand.ts";
import { dialect } from "./dialect.ts";
import * as structure from "./structure.ts";

/** Loads the driver, and reads the URL in the variable, at the first statement. */
export function postgres(settings: { variable: string }): Engine {
  return onDemand(dialect, structure, async () => (await import("./index.ts")).postgres(settings));
}
