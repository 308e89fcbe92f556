// What an entry that is already in a host's file means: whose it is, and what the user added to it.
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { isRecord, valueAt } from "../hosts/edit/editor.ts";
import { defaultUrl, isInside } from "../hosts/entry.ts";
import type { Entry } from "../hosts/table.ts";
import type { Project } from "../settings/project.ts";

function stringsUnder(entry: unknown, keys: string[]): string[] {
  return keys.flatMap((key) => valueAt(entry, [key])).filter((each) => typeof each === "string");
}

function pairsUnder(entry: unknown, keys: string[]): Record<string, string> {
  const pairs = keys
    .map((key) => valueAt(entry, [key]))
    .filter(isRecord)
    .flatMap(Object.entries);
  return Object.fromEntries(pairs.filter(([, value]) => typeof value === "string"));
}

export function urlOf(entry: unknown): string | undefined {
  return stringsUnder(entry, ["url", "serverUrl", "httpUrl", "uri"])[0];
}

export function variablesOf(entry: unknown): Record<string, string> {
  return pairsUnder(entry, ["env", "envs", "environment"]);
}

export function headersOf(entry: unknown): Record<string, string> {
  return pairsUnder(entry, ["headers", "http_headers"]);
}

function real(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}

/** Whether the entry starts this project, or points at the address where it is served. */
export function belongsTo(
  entry: unknown,
  project: Project,
  { url, workspace }: { url?: string | undefined; workspace?: string | undefined },
): boolean {
  const address = urlOf(entry);
  if (address) return address === url || (project.transport === "http" && address === defaultUrl);
  return stringsUnder(entry, ["command", "cmd", "args"]).some((word) => {
    const file = workspace ? word.replace(workspace, () => project.dir) : word;
    if (!path.isAbsolute(file)) return false;
    // The folder is resolved and not the file, since a virtual environment's Python is a link.
    const resolved = path.join(real(path.dirname(file)), path.basename(file));
    return isInside(project.dir, path.normalize(file)) || isInside(real(project.dir), resolved);
  });
}

/** Brings our own entry up to date, and keeps the settings and secrets that the user gave it. */
export function mergeEntry(current: unknown, wanted: Entry, secrets: string[]): Entry {
  // Codex, for one, refuses an entry that mixes the keys of both transports.
  if (!isRecord(current) || Boolean(urlOf(current)) !== Boolean(urlOf(wanted))) return wanted;
  const merged: Record<string, unknown> = { ...wanted, ...current };
  for (const [key, value] of Object.entries(wanted)) {
    const now = current[key];
    if (isRecord(value) && isRecord(now)) {
      const own = Object.entries(now).filter(([name]) =>
        [...secrets, "Authorization"].includes(name),
      );
      merged[key] = { ...now, ...value, ...Object.fromEntries(own) };
    } else if (key.startsWith("env_") && Array.isArray(value) && Array.isArray(now)) {
      merged[key] = [...new Set([...now, ...value])];
    } else if (key !== "timeout") {
      merged[key] = value;
    }
  }
  return merged as Entry;
}
