import { Bridge } from "./bridge.ts";
import type { Engine } from "./engine.ts";
import { PostgresEngine } from "./postgres.ts";
import type { RecordProject } from "./project.ts";
import { SqliteEngine } from "./sqlite.ts";

/** Opens the project's store for as long as `work` takes. */
export async function withStore<Result>(
  project: RecordProject,
  signal: AbortSignal,
  work: (engine: Engine, bridge: Bridge) => Promise<Result>,
): Promise<Result> {
  const { store, language } = project.settings;
  const bridge = await Bridge.open(project, signal);
  try {
    const engine =
      store === "postgres" ? new PostgresEngine(bridge, language) : new SqliteEngine(bridge);
    return await work(engine, bridge);
  } finally {
    await bridge.close();
  }
}
