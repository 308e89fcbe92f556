// The flags that create and update share, and the settings that follow from them.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../errors.ts";
import { runsTypeScript } from "../languages/typescript.ts";
import { builtInSpec } from "../spec/built-in.ts";
import { specFromFlags } from "../spec/from-flags.ts";
import { serverName } from "../spec/names.ts";
import { shaped } from "../spec/problems.ts";
import { readSpec } from "../spec/read.ts";
import { type Choice, choices } from "./choices.ts";
import {
  contradictionIn,
  dataVariable,
  domainOf,
  kindOf,
  type Local,
  SETTINGS_FORMAT,
  type Settings,
  settingsSchema,
} from "./settings.ts";

type Chosen = { [Name in Exclude<keyof typeof choices, "host">]?: Choice<Name> };

export interface ProjectFlags extends Chosen {
  spec?: string;
  entity?: string;
  field?: string[];
  root?: string;
  database?: string;
  host?: Choice<"host">[];
  name?: string;
  description?: string;
}

export interface Answers {
  settings: Settings;
  local: Local;
}

function parseHosts(text: string, earlier: Choice<"host">[] = []): Choice<"host">[] {
  const hosts = text.split(",").map((id) => {
    const host = choices.host.find((known) => known === id.trim());
    if (!host) throw new InvalidArgumentError(`Allowed choices are ${choices.host.join(", ")}.`);
    return host;
  });
  return [...new Set([...earlier, ...hosts])];
}

export function addProjectOptions(command: Command): Command {
  const choice = (name: keyof Chosen, description: string): Option =>
    new Option(`--${name} <name>`, description).choices(choices[name]);
  return command
    .addOption(choice("domain", "a built-in domain; default notes").conflicts(["spec", "entity"]))
    .addOption(
      new Option("--spec <file>", "a domain of your own, as JSON or YAML").conflicts("entity"),
    )
    .option("--entity <name>", "a domain of one entity, with --field")
    .option(
      "--field <field>",
      "name:type[:required]; repeat it",
      (field, earlier: string[] = []) => [...earlier, field],
    )
    .addOption(choice("language", "default typescript"))
    .addOption(choice("runtime", "default stdlib"))
    .addOption(choice("access", "default write; read for files and database"))
    .addOption(choice("transport", "default stdio; http selects the SDK"))
    .addOption(choice("auth", "for HTTP"))
    .addOption(choice("store", "default sqlite"))
    .addOption(choice("node", "default: what the running Node satisfies"))
    .option("--root <dir>", "the folder that the files domain serves")
    .option("--database <path>", "the SQLite file")
    .option("--host <ids>", `separated by commas: ${choices.host.join(", ")}`, parseHosts)
    .option("--name <name>", "default: from the folder")
    .option("--description <text>", "default: from the domain");
}

async function chooseDomain(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Pick<Settings, "domain" | "spec">> {
  if (flags.entity !== undefined) return { spec: specFromFlags(flags.entity, flags.field ?? []) };
  if (flags.field)
    throw new UsageError("--field needs --entity, which names what the fields belong to.");
  if (flags.spec !== undefined) return { spec: await readSpec(flags.spec) };
  if (before && (flags.domain ?? before.domain) === before.domain) {
    return { domain: before.domain, spec: before.spec };
  }
  const { domain = "notes" } = flags;
  return domain === "notes" || domain === "tickets"
    ? { domain, spec: builtInSpec(domain) }
    : { domain };
}

/** The path from `dir` to `target` with forward slashes, or nothing if `target` is outside it. */
export function pathWithin(dir: string, target: string, paths = path): string | undefined {
  const relative = paths.relative(dir, target);
  const isOutside = relative.split(paths.sep)[0] === ".." || paths.isAbsolute(relative);
  return isOutside ? undefined : relative.replaceAll(paths.sep, "/") || ".";
}

/** A path that no shell has seen, so its `~` is still there. */
export function typedPath(text: string): string {
  return path.resolve(text.replace(/^~(?=$|[\\/])/, homedir));
}

/** Where --root or --database points, as an absolute path. */
function chooseData({ root, database }: ProjectFlags, settings: Settings): string | undefined {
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
  const target = typedPath(given);
  const stats = statSync(target, { throwIfNoEntry: false });
  if (kind === "files" && !stats?.isDirectory())
    throw new UsageError(`--root: ${target} is not a folder.`);
  if (kind !== "files" && (stats ? !stats.isFile() : kind === "database")) {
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
  const keepsData = old && kindOf(old) === kind && old.store === store;
  const settings: Settings = {
    ...(old?.$schema !== undefined && { $schema: old.$schema }),
    format: SETTINGS_FORMAT,
    name: old && flags.name === undefined ? old.name : chooseName(flags, dir, spec?.name ?? kind),
    description: "",
    language,
    runtime: flags.runtime ?? (transport === "http" ? "sdk" : (old?.runtime ?? "stdlib")),
    access: flags.access ?? old?.access ?? (kind === "records" ? "write" : "read"),
    transport,
    auth: flags.auth ?? (transport === "http" ? old?.auth : undefined),
    store,
    node:
      flags.node ??
      (language === "python" ? undefined : (old?.node ?? (runsTypeScript() ? "22" : "20"))),
    data: keepsData ? old.data : undefined,
    hosts: flags.host ?? old?.hosts ?? [],
    publish: old?.publish,
    domain,
    spec,
  };
  const contradiction = contradictionIn(settings);
  if (contradiction) throw new UsageError(contradiction);
  settings.description = flags.description ?? old?.description ?? domainOf(settings).description;
  shaped(settingsSchema, { value: settings, place: ([key]) => `--${String(key)}` });

  const env = { ...before?.local.env };
  const target = chooseData(flags, settings);
  if (target || !keepsData) delete env[dataVariable(old ?? settings)];
  if (target) settings.data = pathWithin(dir, target);
  if (target && !settings.data) env[dataVariable(settings)] = target;
  return { settings, local: { env } };
}
