// Has a project's SQLite store copy itself to a file, or take a file's contents.
import { existsSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { CopyReply, CopyRequest } from "../../../lib/typescript/store/transfer/messages.ts";
import { UsageError } from "../../system/errors.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import { partialOf } from "./export.ts";
import type { RecordProject } from "./project.ts";
import { StoreProcess } from "./store-process.ts";

const postgresCommands = (variable: string) => ({
  backup: `pg_dump --format=custom --file=FILE "$${variable}"`,
  restore: `pg_restore --clean --if-exists --single-transaction --dbname="$${variable}" FILE`,
});

function requireSqlite({ settings, data }: RecordProject, action: CopyRequest["do"]): void {
  if (settings.store !== "postgres") return;
  throw new UsageError(
    `These records are in PostgreSQL, which has its own tool for that:\n  ${postgresCommands(data.variable)[action]}\n` +
      "If the URL has ?schema=NAME, leave that out and add --schema=NAME.",
  );
}

async function askStore(project: RecordProject, request: CopyRequest): Promise<CopyReply> {
  const store = await StoreProcess.start(project, catchInterruption().signal);
  try {
    return await store.ask(request);
  } finally {
    await store.close();
  }
}

/** An earlier file of that name is replaced only by a complete backup. */
export async function backUp(
  project: RecordProject,
  file: string,
  force = false,
): Promise<CopyReply> {
  requireSqlite(project, "backup");
  const folder = path.dirname(file);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`There is no folder ${folder}.`);
  }
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UsageError(`${file} is not a regular file.`);
  }
  if (existsSync(file) && !force)
    throw new UsageError(`${file} exists. Add --force to replace it.`);
  if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) {
    throw new UsageError(`${file} is a database in use, as its -wal shows. Choose another name.`);
  }

  const scratch = partialOf(file);
  const reply = await askStore(project, { do: "backup", file, scratch });
  renameSync(scratch, file);
  return reply;
}

export async function restore(project: RecordProject, file: string): Promise<CopyReply> {
  requireSqlite(project, "restore");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new UsageError(`There is no file ${file}.`);
  }
  const folder = mkdtempSync(path.join(tmpdir(), "create-mcp-server-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return askStore(project, { do: "restore", file, scratch: path.join(folder, "backup.db") });
}
