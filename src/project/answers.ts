// The settings that follow from the flags of create and update.
import { statSync } from "node:fs";
import path from "node:path";
import { choices } from "../settings/choices.ts";
import { SCHEMA_FILE, SETTINGS_FORMAT } from "../settings/files.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import type { Answers, Settings } from "../settings/schema.ts";
import { settingsOfSources, withSource } from "../settings/sources.ts";
import { serverName } from "../settings/spec/names.ts";
import { shaped } from "../settings/spec/problems.ts";
import { asSource, kindOf, readSubject, sourceNamed } from "../sources/index.ts";
import type { Subject } from "../sources/kind.ts";
import { Source } from "../sources/source.ts";
import { pathWithin, typedPath } from "../system/disk/files.ts";
import { UsageError } from "../system/errors.ts";
import { contradictionIn, crowdingIn } from "./contradictions.ts";
import { isInsidePackage, runsTypeScript } from "./languages/typescript.ts";

async function chooseSubject(flags: ProjectFlags, before?: Settings): Promise<Subject> {
  const named = await readSubject(flags, before);
  if (named) return named;
  if (before) return { domain: before.domain, spec: before.spec };
  if (flags.source !== undefined) {
    throw new UsageError(
      "Say what the source is: --domain, --openapi, --spec, --entity or --from.",
    );
  }
  return chooseSubject({ ...flags, domain: "notes" });
}

/** Where --root or --database points, as an absolute path. */
function chooseData(flags: ProjectFlags, source: Source, dir: string): string | undefined {
  const { data, settings } = source;
  const { noun } = source.kind;
  if (flags.root !== undefined && data?.flag !== "root") {
    throw new UsageError("--root applies to --domain files only.");
  }
  if (flags.database !== undefined && data?.flag !== "database") {
    const instead = data ? `, which takes --${data.flag}` : "";
    throw new UsageError(`--database does not apply to ${noun}${instead}.`);
  }
  const given = data && flags[data.flag];
  if (!data || given === undefined) return;

  if (data.flag === "database" && (settings.store === "postgres" || /^\w{2,}:\/\//.test(given))) {
    throw new UsageError(
      `--database takes a SQLite path. A PostgreSQL URL is a secret and is never stored: use --store postgres, and set ${data.variable} where the server runs.`,
    );
  }
  // An unset shell variable would otherwise hand the current folder to a model.
  if (given === "") throw new UsageError(`--${data.flag} is empty.`);

  const target = typedPath(given);
  const stats = statSync(target, { throwIfNoEntry: false });
  const isThere = data.type === "folder" ? stats?.isDirectory() : stats?.isFile();
  const canBeMade = !stats && !data.question && target !== dir;
  if (isThere || canBeMade) return target;
  throw new UsageError(`--${data.flag}: ${target} is not a ${data.type}.`);
}

function chooseName(flags: ProjectFlags, dir: string, domainName: string): string {
  if (flags.name === undefined) {
    return serverName(path.basename(dir)) ?? serverName(domainName) ?? "mcp-server";
  }
  const name = serverName(flags.name);
  if (name) return name;
  throw new UsageError(`--name ${flags.name} has no ASCII form. Use letters, digits and hyphens.`);
}

/** A flag adds to the stored list, so that hiding one thing never shows another. Its opposite takes away. */
function joined(
  stored: string[] = [],
  added: string[] = [],
  taken: string[] = [],
): string[] | undefined {
  const all = new Set([...stored.filter((each) => !taken.includes(each)), ...added]);
  return all.size > 0 ? [...all] : undefined;
}

const hasUsersText = ({ source: _, ...flags }: ProjectFlags): boolean =>
  Object.entries(flags).some(([name, value]) => typeof value !== "boolean" && !(name in choices));

/** Choices alone cannot make wrong settings, and the schema is slow to load. */
async function checkShape(settings: Settings): Promise<void> {
  const { settingsSchema } = await import("../settings/schema.ts");
  shaped(settingsSchema, {
    value: settings,
    place: (keys) => `--${String(keys[keys[0] === "sources" ? 2 : 0])}`,
  });
}

/**
 * The answers once the flags have been applied to one source, which is new unless the project has
 * it. A flag wins, then what the project had `before`, then the default.
 */
export async function resolveSource(
  flags: ProjectFlags,
  dir: string,
  before?: Answers,
): Promise<Answers> {
  const old = before?.settings;
  const had = old && settingsOfSources(old).find(({ sourceName }) => sourceName === flags.source);
  const earlier = had && asSource(had);
  const subject = await chooseSubject(flags, had);
  const kind = kindOf(subject);
  if ((flags.queries !== undefined || flags.onlyQueries) && !subject.queries) {
    throw new UsageError("--queries and --only-queries apply to --domain database only.");
  }
  if (flags.documents !== undefined && subject.domain !== "files") {
    throw new UsageError("--documents applies to --domain files only.");
  }
  const language = flags.language ?? old?.language ?? "typescript";
  const transport = flags.transport ?? old?.transport ?? "stdio";
  const store = flags.store ?? (kind.hasStore ? (had?.store ?? "sqlite") : undefined);
  const defaultNode = old?.node ?? (runsTypeScript() ? "22" : "20");
  const keepsName = old && flags.name === undefined;
  // Another kind of domain points at other data, so it does not inherit the right to write.
  const alike = earlier?.kind === kind ? had : undefined;
  const keepsData = alike && alike.store === store;

  const settings: Settings = {
    $schema: old ? old.$schema : `./${SCHEMA_FILE}`,
    format: SETTINGS_FORMAT,
    name: keepsName ? old.name : chooseName(flags, dir, subject.spec?.name ?? kind.name),
    description: "",
    language,
    runtime: flags.runtime ?? (transport === "http" ? "sdk" : (old?.runtime ?? "stdlib")),
    access: flags.access ?? alike?.access ?? kind.defaultAccess,
    transport,
    auth: flags.auth ?? (transport === "http" ? old?.auth : undefined),
    store,
    node: flags.node ?? (language === "python" ? undefined : defaultNode),
    nested: old ? old.nested : (language === "typescript" && isInsidePackage(dir)) || undefined,
    data: keepsData ? alike.data : undefined,
    hide: joined(alike?.hide, flags.hide, flags.show),
    show: joined(alike?.show, flags.show, flags.hide),
    hosts: flags.host ?? old?.hosts ?? [],
    confirm: (flags.confirm ?? old?.confirm) || undefined,
    env: old?.env,
    publish: old?.publish,
    ...subject,
    sourceName: flags.source,
  };
  const contradiction = contradictionIn(settings, "flags");
  if (contradiction) throw new UsageError(contradiction);
  Object.assign(settings, kind.settle?.(settings, !alike));

  const source = new Source(kind, settings);
  const hasOwnDescription = had?.description && had.description !== earlier?.domain.description;
  settings.description =
    flags.description ?? (hasOwnDescription ? had.description : source.domain.description);

  const env = { ...before?.local.env };
  const target = chooseData(flags, source, dir);
  if (earlier?.data && (target || !keepsData)) delete env[earlier.data.variable];
  if (target && source.data) {
    settings.data = pathWithin(dir, target);
    if (!settings.data) env[source.data.variable] = target;
  }

  const whole = withSource(old ?? settings, settings);
  const crowding = crowdingIn(whole);
  if (crowding) throw new UsageError(crowding);
  if (hasUsersText(flags)) await checkShape(whole);
  return { settings: whole, local: { env } };
}

/** The flags apply to the source that they name. The others are settled as they stand. */
export async function resolveAnswers(
  flags: ProjectFlags,
  dir: string,
  before?: Answers,
): Promise<Answers> {
  const named = before && sourceNamed(before.settings, flags.source).names.name;
  let answers = await resolveSource({ ...flags, source: named }, dir, before);
  for (const { sourceName } of settingsOfSources(answers.settings)) {
    if (sourceName !== named) answers = await resolveSource({ source: sourceName }, dir, answers);
  }
  return answers;
}
