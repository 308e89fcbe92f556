// Where a project keeps its tools, resources and prompts: one file each, named as on the wire.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../settings/schema.ts";
import type { Plan } from "../sources/plan/derive.ts";
import type { Added, Feature, FeatureType } from "./added.ts";
import { languages } from "./languages/index.ts";
import { testEndingOf } from "./languages/typescript.ts";
import type { Lock } from "./lock-schema.ts";

export function sourceOf({ kind, name }: Feature, settings: Settings): string {
  const { sourceFolder, extension } = languages[settings.language];
  return `${sourceFolder(settings)}/${kind}s/${name}.${extension}`;
}

export function testOf({ kind, name }: Feature, settings: Settings): string {
  if (settings.language === "python") return `tests/test_${name}_${kind}.py`;
  return `test/${kind}s/${name}${testEndingOf(settings)}`;
}

/** What a file defines, if it is in one of the three folders and is not a helper. */
export function featureTypeOf(file: string, settings: Settings): FeatureType | undefined {
  const source = languages[settings.language].sourceFolder(settings);
  const match = /^(tool|resource|prompt)s\/[^_/][^/]*$/.exec(path.posix.relative(source, file));
  return match?.[1] as FeatureType | undefined;
}

const isAt = (dir: string, file: string): boolean => existsSync(path.join(dir, file));

/** Deleting an addition's file is how the owner removes it. */
export function remainingAdditions(dir: string, { added, settings }: Lock): Added[] {
  return added.filter((each) => isAt(dir, sourceOf(each, settings)));
}

export function orphanedTests(dir: string, lock: Lock): string[] {
  const remaining = remainingAdditions(dir, lock);
  return lock.added
    .filter((each) => !remaining.includes(each))
    .map((each) => testOf(each, lock.settings))
    .filter((file) => isAt(dir, file));
}

/** The plan without the built-in tools, resources and prompts whose files the owner has deleted. */
export function withoutDeleted(plan: Plan, dir: string, { files, settings }: Lock): Plan {
  const remains = (kind: FeatureType) => (row: { name: string }) => {
    const file = sourceOf({ kind, name: row.name }, settings);
    return !(file in files) || isAt(dir, file);
  };
  return {
    ...plan,
    tools: plan.tools.filter(remains("tool")),
    resources: plan.resources.filter(remains("resource")),
    prompts: plan.prompts.filter(remains("prompt")),
  };
}
