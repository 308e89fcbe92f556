// What an entry that is already in a host's file means: whose it is, and what the user added to it.

import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { defaultUrl } from "../../hosts/entry.ts";
import {
  flattened,
  stringsUnder,
  urlOf,
  VARIABLE_KEYS,
  VARIABLE_NAME_KEYS,
} from "../../hosts/entry-fields.ts";
import { isInside } from "../../hosts/host-launch.ts";
import type { Entry, Host } from "../../hosts/table.ts";
import type { Project } from "../../settings/project.ts";
import { isObject } from "../../system/json.ts";

type Settings = Record<string, unknown>;

/** The keys, in any host, that mean something only for a server that the host starts. */
const STDIO_KEYS = [
  ...VARIABLE_KEYS,
  ...VARIABLE_NAME_KEYS,
  ...["type", "command", "cmd", "args", "cwd", "envFile", "sandboxEnabled"],
];

/** The same for a server at a URL. Goose fills in its headers from `envs` and `env_keys`. */
const HTTP_KEYS = [
  ...["type", "transportType", "url", "serverUrl", "httpUrl", "uri", "env_keys"],
  ...["headers", "headersHelper", "http_headers", "http_headers_helper", "env_http_headers"],
  ...["auth", "authProviderType", "bearer_token", "bearer_token_env_var"],
  ...["oauth", "oauth_resource", "targetAudience", "targetServiceAccount"],
];

/** We write these as defaults, and never over the user's own choice. */
const DEFAULT_KEYS = ["enabled", "timeout"];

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

  const [cwd = ""] = stringsUnder(entry, ["cwd"]);
  return stringsUnder(entry, ["command", "cmd", "args"]).some((word) => {
    const expanded = workspace ? word.replace(workspace, () => project.dir) : word;
    const file = /^\.([\\/]|$)/.test(expanded) ? path.join(cwd, expanded) : expanded;
    if (!path.isAbsolute(file)) return false;
    // An entry for `dev` names the folder itself.
    if (real(file) === real(project.dir))
      return stringsUnder(entry, ["command", "args"]).includes("dev");
    // The folder is resolved and not the file, since a virtual environment's Python is a link.
    const resolved = path.join(real(path.dirname(file)), path.basename(file));
    return isInside(project.dir, path.normalize(file)) || isInside(real(project.dir), resolved);
  });
}

function omit(settings: Settings, isOmitted: (key: string, value: unknown) => boolean): Settings {
  return Object.fromEntries(
    Object.entries(settings).filter(([key, value]) => !isOmitted(key, value)),
  );
}

/** Codex, for one, refuses an entry that mixes the keys of both transports. */
function withoutOtherTransport(current: Settings, wanted: Entry): Settings {
  if (Boolean(urlOf(current)) === Boolean(urlOf(wanted))) return current;
  const oldKeys = urlOf(current) ? HTTP_KEYS : STDIO_KEYS;
  return omit(current, (key) => oldKeys.includes(key));
}

/** Brings our own entry up to date, and keeps the settings and secrets that the user gave it. */
export function mergeEntry(existing: unknown, wanted: Entry, secrets: string[]): Entry {
  const flat = flattened(existing);
  if (!isObject(flat)) return wanted;

  const current = withoutOtherTransport(flat, wanted);
  const merged: Settings = { ...wanted, ...current };
  for (const [key, value] of Object.entries(wanted)) {
    const now = current[key];
    if (isObject(value) && isObject(now)) {
      const own = omit(now, (name) => ![...secrets, "Authorization"].includes(name));
      merged[key] = { ...now, ...value, ...own };
    } else if (VARIABLE_NAME_KEYS.includes(key) && Array.isArray(value) && Array.isArray(now)) {
      merged[key] = [...new Set([...now, ...value])];
    } else if (!DEFAULT_KEYS.includes(key)) {
      merged[key] = value;
    }
  }
  return merged as Entry;
}

/** Where the host lacks a variable, it passes on an empty or literal text that would hide the real value. */
export function withoutReferences(entry: Entry, names: string[], host: Host): Entry {
  const reference = host.reference ?? host.partialReference;
  const result: Settings = { ...entry };
  for (const [key, value] of Object.entries(entry)) {
    if (VARIABLE_KEYS.includes(key) && isObject(value)) {
      result[key] = omit(value, (name, text) => names.includes(name) && text === reference?.(name));
    } else if (VARIABLE_NAME_KEYS.includes(key) && Array.isArray(value)) {
      result[key] = value.filter((name) => !names.includes(String(name)));
    }
  }
  return result as Entry;
}

export function isSwitchedOff(entry: Entry): boolean {
  return entry.enabled === false || entry.disabled === true;
}
