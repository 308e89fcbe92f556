// Names and URIs that a new tool, resource or prompt may not take.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../../settings/schema.ts";
import { UsageError } from "../../system/errors.ts";
import type { Added, Feature } from "../added.ts";
import { sourceOf } from "../layout.ts";
import type { Lock } from "../lock-schema.ts";
import { ownSourceFiles } from "../own-files.ts";
import { planAt, planWith } from "../whole-plan.ts";

/** The server's source files that may hold something that the lock does not know of. */
function handWritten(dir: string, lock: Lock): [file: string, text: string][] {
  return [...ownSourceFiles(dir, lock.files)].filter(([file]) => file.startsWith("src/"));
}

export function refuseTakenName(dir: string, lock: Lock, feature: Feature): void {
  const { kind, name } = feature;
  const { settings } = lock;
  const refuse = (reason: string): never => {
    throw new UsageError(`The ${kind} name ${name} is taken: ${reason}. Choose another.`);
  };
  const source = sourceOf(feature, settings);
  if (existsSync(path.join(dir, source))) refuse(`${source} exists`);
  // At full access, so that raising it later cannot bring a clash.
  const domain = planAt(settings, "full");
  if (domain[`${kind}s`].some((each) => each.name === name)) {
    const now = planWith(settings, []);
    const isThere = now[`${kind}s`].some((each) => each.name === name);
    refuse(`the domain has it${isThere ? "" : " at a higher --access"}`);
  }
}

/** Whether a request for a URI of `ours` could go to `theirs`. */
function covers(theirs: string, ours: string): boolean {
  const pattern = theirs
    .split(/(\{.*?\})/)
    .map((part) =>
      part.startsWith("{") ? (part[1] === "+" ? ".+" : "[^/]+") : part.replace(/\W/g, "\\$&"),
    );
  return new RegExp(`^${pattern.join("")}$`).test(ours.replace(/\{.*?\}/g, "1"));
}

const overlap = (a: string, b: string): boolean => covers(a, b) || covers(b, a);

/** For an update, whose domain may have gained what the user had added. */
export function refuseClashes(settings: Settings, added: Added[]): void {
  const plan = planWith(settings, []);
  for (const each of added) {
    const { kind, name } = each;
    const address = kind === "resource" && plan.resources.find(({ uri }) => overlap(uri, each.uri));
    const clash = plan[`${kind}s`].some((other) => other.name === name)
      ? `a ${kind} named ${name}, and you added one of that name`
      : address && `the URI ${address.uri}, which overlaps with that of your resource ${name}`;
    if (!clash) continue;
    throw new UsageError(
      `The domain would get ${clash}. Rename it in the spec, name the source otherwise, or delete yours.`,
    );
  }
}

export function refuseTakenUri(dir: string, lock: Lock, uri: string): void {
  const known = planWith(lock.settings, lock.added).resources.map((each) => each.uri);
  const written = handWritten(dir, lock).flatMap(([, text]) =>
    [...text.matchAll(/(?:\buri["']?\s*[:=]|\.resource\()\s*["']([^"'\s]+)["']/g)].map(
      ([, found = ""]) => found,
    ),
  );
  const other = [...known, ...written].find((each) => overlap(each, uri));
  if (other) throw new UsageError(`${uri} overlaps with ${other}. Choose another with --uri.`);
}
