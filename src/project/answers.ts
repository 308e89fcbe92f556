// The settings that follow from the flags of create and update.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { pathWithin } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import { runsTypeScript } from "../languages/typescript.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import {
  contradictionIn,
  dataVariable,
  domainOf,
  kindOf,
  type Local,
  SCHEMA_FILE,
  SETTINGS_FORMAT,
  type Settings,
  settingsSchema,
} from "../settings/schema.ts";
import { builtInSpec } from "../spec/built-in.ts";
import { specFromFlags } from "../spec/from-flags.ts";
import { serverName } from "../spec/names.ts";
import { shaped } from "../spec/problems.ts";
import { readSpec } from "../spec/read.ts";

export interface Answers {
  settings: Settings;
  local: Local;
}

async function chooseDomain(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Pick<Settings, "domain" | "spec">> {
  if (flags.entity !== undefined) return { spec: specFromFlags(flags.entity, flags.field ?? []) };
  if (flags.field)
    throw new UsageError("--field needs --entity, which names what the fields belong to.");
  if (flags.spec !== undefined) {
    // Its $schema is a path from where that file lies, often one of this machine.
    const { $schema: _, ...spec } = await readSpec(
      flags.spec.startsWith("~") ? typedPath(flags.spec) : flags.spec,
    );
    return { spec };
  }
  if (before && (flags.domain ?? before.domain) === before.domain) {
    return { domain: before.domain, spec: before.spec };
  }
  const { domain = "notes" } = flags;
  return domain === "notes" || domain === "tickets"
    ? { domain, spec: builtInSpec(domain) }
    : { domain };
}

/** A path that no shell has seen, so its `~` is still there. */
export function typedPath(text: string): string {
  return path.resolve(text.replace(/^~(?=$|[\\/])/, homedir));
}

/** Where --root or --database points, as an absolute path. */
function chooseData(
  { root, database }: ProjectFlags,
  settings: Settings,
  dir: string,
): string | undefined {
  const kind = kindOf(settings);
  if (root !== undefined && kind !== "files")
    throw new UsageError("--root applies to --domain files only.");
  if (database !== undefined && kind === "files")
    throw new UsageError("The files domain takes --root, not --database.");
  if (database !== undefined && (settings.store === "postgres" || /^\w{2,}:\/\//.test(database))) {
    throw new UsageError(
      "--database takes a SQLite path. A PostgreSQL URL is a secret and is never stored: use --store postgres, and set MCP_DATABASE where the server runs.",
    );
  }
  const given = root ?? database;
  if (given === undefined) return;
  // An unset shell variable would otherwise hand the current folder to a model.
  if (given === "") throw new UsageError(`--${root === undefined ? "database" : "root"} is empty.`);
  const target = typedPath(given);
  const stats = statSync(target, { throwIfNoEntry: false });
  if (kind === "files" && !stats?.isDirectory())
    throw new UsageError(`--root: ${target} is not a folder.`);
  if (kind !== "files" && (stats ? !stats.isFile() : kind === "database" || target === dir)) {
    throw new UsageError(`--database: ${target} is not a file.`);
  }
  return target;
}

function chooseName(flags: ProjectFlags, dir: string, domainName: string): string {
  if (flags.name === undefined)
    return serverName(path.basename(dir)) ?? serverName(domainName) ?? "mcp-server";
  const name = serverName(flags.name);
  if (!name)
    throw new UsageError(
      `--name ${flags.name} has no ASCII form. Use letters, digits and hyphens.`,
    );
  return name;
}

/** A flag wins, then what the project had `before`, then the default. */
export async function resolveAnswers(
  flags: ProjectFlags,
  dir: string,
  before?: Answers,
): Promise<Answers> {
  const old = before?.settings;
  const { domain, spec } = await chooseDomain(flags, old);
  const kind = kindOf({ domain });
  const language = flags.language ?? old?.language ?? "typescript";
  const transport = flags.transport ?? old?.transport ?? "stdio";
  const store = flags.store ?? (kind === "files" ? undefined : (old?.store ?? "sqlite"));
  // Another kind of domain points at other data, so it does not inherit the right to write.
  const alike = old && kindOf(old) === kind ? old : undefined;
  const keepsData = alike && alike.store === store;
  const settings: Settings = {
    $schema: old ? old.$schema : `./${SCHEMA_FILE}`,
    format: SETTINGS_FORMAT,
    name: old && flags.name === undefined ? old.name : chooseName(flags, dir, spec?.name ?? kind),
    description: "",
    language,
    runtime: flags.runtime ?? (transport === "http" ? "sdk" : (old?.runtime ?? "stdlib")),
    access: flags.access ?? alike?.access ?? (kind === "records" ? "write" : "read"),
    transport,
    auth: flags.auth ?? (transport === "http" ? old?.auth : undefined),
    store,
    node:
      flags.node ??
      (language === "python" ? undefined : (old?.node ?? (runsTypeScript() ? "22" : "20"))),
    data: keepsData ? alike.data : undefined,
    hosts: flags.host ?? old?.hosts ?? [],
    publish: old?.publish,
    domain,
    spec,
  };
  const contradiction = contradictionIn(settings, "flags");
  if (contradiction) throw new UsageError(contradiction);
  const ownDescription =
    old && old.description !== domainOf(old).description ? old.description : undefined;
  settings.description = flags.description ?? ownDescription ?? domainOf(settings).description;

  const env = { ...before?.local.env };
  const target = chooseData(flags, settings, dir);
  if (target || !keepsData) delete env[dataVariable(old ?? settings)];
  if (target) settings.data = pathWithin(dir, target);
  if (target && !settings.data) env[dataVariable(settings)] = target;
  shaped(settingsSchema, { value: settings, place: ([key]) => `--${String(key)}` });
  return { settings, local: { env } };
}
