// Builds the sample at the first start. To drop it, delete this file and its call in engine.ts.
import { randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { dataPath } from "./paths.ts";

const SAMPLE = fileURLToPath(new URL("../../data/sample.db", import.meta.url));
const SCRIPT = new URL("../../data/sample.sql", import.meta.url);

export function createSample(): void {
  if (dataPath !== SAMPLE || existsSync(SAMPLE) || !existsSync(SCRIPT)) {
    return;
  }

  const draft = `${SAMPLE}-${randomUUID()}`;
  try {
    const database = new DatabaseSync(draft);
    database.exec(readFileSync(SCRIPT, "utf8"));
    database.close();
    // Unlike a rename, a link never replaces what a server that started with us has made.
    linkSync(draft, SAMPLE);
  } catch (error) {
    if (!existsSync(SAMPLE)) {
      throw error;
    }
  } finally {
    rmSync(draft, { force: true });
  }
}
