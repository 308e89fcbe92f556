// A SQLite file outside the root, with the index of its text. Deleting it loses nothing.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { cacheFolderOf } from "../data/path.ts";
import { type Connection, DatabaseSync } from "../data/sqlite/driver.ts";
import { DRAFT_PREFIX } from "./hidden.ts";
import { isReachable, type Root } from "./root.ts";

/** Raise it when the tables change, or what goes into them. */
const FORMAT = 1;
const LOCK_WAIT_MS = 10_000;
const DAMAGED = /malformed|not a database|corrupt/;

/** `texts` finds any part of a folded text, and `words` ranks it. Both have the id of `files`. */
const TABLES = `
  CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, version TEXT, is_text);
  CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'trigram case_sensitive 1');
  CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter ascii');
  CREATE TABLE documents (path TEXT PRIMARY KEY, version TEXT, text TEXT, problem TEXT);`;

/** For each root whose usual cache cannot be used, one that lasts as long as this process. */
const standIns = new WeakMap<Root, string>();

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

/** Follows the links in as much of the path as exists. */
function realPathOf(path: string): string {
  const isKnown = existsSync(path) || dirname(path) === path;
  return isKnown ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}

function usualFile(root: Root): string {
  const folder = realPathOf(cacheFolderOf(root.settings.serverName));
  if (isReachable(root, folder)) {
    throw Object.assign(new Error(`${folder} is inside the root`), { syscall: "mkdir" });
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, `${root.toolPrefix}-${digestOf(root.paths.real).slice(0, 16)}.db`);
}

function standInFile(): string {
  // Such a name is off limits, should the root hold the system's temporary folder.
  const folder = mkdtempSync(join(tmpdir(), DRAFT_PREFIX));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "cache.db");
}

export function inTransaction(cache: Connection, work: () => void): void {
  cache.exec("BEGIN IMMEDIATE");
  try {
    work();
    cache.exec("COMMIT");
  } finally {
    if (cache.isTransaction) {
      cache.exec("ROLLBACK");
    }
  }
}

/** Starts anew after a change of settings, so that nothing stays of files that are now off limits. */
function prepareTables(cache: Connection, { settings }: Root): void {
  const shape = [FORMAT, settings.hide ?? [], settings.show ?? [], Boolean(settings.documents)];
  const version = Number.parseInt(digestOf(shape).slice(0, 7), 16) + 1;
  const isCurrent = () => cache.prepare("PRAGMA user_version").get()?.user_version === version;
  if (isCurrent()) {
    return;
  }
  inTransaction(cache, () => {
    if (!isCurrent()) {
      const names = ["files", "texts", "words", "documents"];
      const drops = names.map((name) => `DROP TABLE IF EXISTS ${name};`).join("");
      cache.exec(`${drops} ${TABLES} PRAGMA user_version = ${version}`);
    }
  });
}

type Work<Result> = (cache: Connection) => Promise<Result>;

async function workOn<Result>(file: string, root: Root, work: Work<Result>): Promise<Result> {
  const cache = new DatabaseSync(file, { timeout: LOCK_WAIT_MS });
  try {
    cache.exec("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON");
    prepareTables(cache, root);
    return await work(cache);
  } finally {
    cache.close();
  }
}

async function workOnUsualFile<Result>(root: Root, work: Work<Result>): Promise<Result> {
  const file = usualFile(root);
  try {
    return await workOn(file, root, work);
  } catch (error) {
    // Another process may have deleted it meanwhile, which SQLite reports as read-only.
    if (!isCacheError(error) || !(DAMAGED.test(error.message) || !existsSync(file))) {
      throw error;
    }
    rmSync(file, { force: true });
    return workOn(file, root, work);
  }
}

/** Errors of the root's own files arrive as refusals, which have neither of these. */
function isCacheError(error: unknown): error is Error {
  return error instanceof Error && ("errcode" in error || "syscall" in error);
}

/** `work` runs again if the cache turns out to be damaged or unusable. */
export async function withCache<Result>(root: Root, work: Work<Result>): Promise<Result> {
  let standIn = standIns.get(root);
  if (!standIn) {
    try {
      return await workOnUsualFile(root, work);
    } catch (error) {
      if (!isCacheError(error)) {
        throw error;
      }
      console.error(`The index of files is kept only until the server stops: ${error.message}`);
      standIn = standIns.get(root) ?? standInFile();
      standIns.set(root, standIn);
    }
  }
  return workOn(standIn, root, work);
}
