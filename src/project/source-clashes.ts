// What two sources of one project may not both have.
import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../settings/schema.ts";
import { mapSources } from "../settings/sources.ts";
import { sourcesOf } from "../sources/index.ts";
import type { Source } from "../sources/source.ts";
import { UsageError } from "../system/errors.ts";
import { languages } from "./languages/index.ts";
import { sourceOf } from "./layout.ts";
import type { Lock } from "./lock-schema.ts";

const MAX_TOOL_NAME_LENGTH = 64;

const labelOf = ({ names: { name } }: Source): string =>
  name ? `the source ${name}` : "the first source";

function claimsOf({ plan, data, variables }: Source): string[] {
  const schemes = new Set(plan.resources.map(({ uri }) => uri.replace(/:.*/s, "")));
  return [
    ...plan.tools.map(({ name }) => `a tool ${name}`),
    ...plan.resources.map(({ name }) => `a resource ${name}`),
    ...plan.prompts.map(({ name }) => `a prompt ${name}`),
    ...[...schemes].map((scheme) => `URIs that start with ${scheme}:`),
    ...[...(data ? [data.variable] : []), ...variables.map(({ name }) => name)].map(
      (name) => `the variable ${name}`,
    ),
  ];
}

/** It looks at full access, so that raising a level later cannot bring a clash. */
export function refuseClashingSources(settings: Settings): void {
  if (!settings.sources) return;
  const owners = new Map<string, Source>();
  for (const source of sourcesOf(mapSources(settings, (each) => ({ ...each, access: "full" })))) {
    for (const claim of claimsOf(source)) {
      const other = owners.get(claim);
      if (other) {
        const subject = other === source ? "twice" : `as ${labelOf(other)} does`;
        throw new UsageError(
          `This would give ${labelOf(source)} ${claim} ${subject}. Choose another name.`,
        );
      }
      owners.set(claim, source);
    }

    const long = source.plan.tools.find(({ name }) => name.length > MAX_TOOL_NAME_LENGTH);
    if (long && source.names.name) {
      throw new UsageError(
        `${long.name} would be longer than the ${MAX_TOOL_NAME_LENGTH} characters of a tool's name. Choose a shorter name.`,
      );
    }
  }
}

/** A new source may not move into a folder of the owner's, or take the name of their tool. */
export function refuseOwnersFiles(dir: string, lock: Lock, source: Source): void {
  const { settings, names, plan } = source;
  const { sourceFolder, extension } = languages[settings.language];
  const folder = `${sourceFolder(settings)}/${names.prefix}`;
  const features = (["tool", "resource", "prompt"] as const).flatMap((kind) =>
    plan[`${kind}s`].map(({ name }) => sourceOf({ kind, name }, settings)),
  );
  const taken = [folder, `${folder}.${extension}`, ...features].find(
    (file) => !(file in lock.files) && holdsCode(path.join(dir, file)),
  );
  if (taken) {
    throw new UsageError(
      `${taken} exists, and ${labelOf(source)} would need its place. Choose another name, or move it away.`,
    );
  }
}

/** A source that was removed leaves Python's caches behind. */
function holdsCode(place: string): boolean {
  if (!existsSync(place)) return false;
  return (
    !statSync(place).isDirectory() || readdirSync(place).some((name) => name !== "__pycache__")
  );
}
