// The wizard's questions. Each fills in a flag, and is skipped if that flag was given.
import { statSync } from "node:fs";
import path from "node:path";
import * as clack from "@clack/prompts";
import { detectHosts } from "../../hosts/detect.ts";
import { hosts } from "../../hosts/table.ts";
import { resolveAnswers } from "../../project/answers.ts";
import { languages } from "../../project/languages/index.ts";
import { type Choice, choices } from "../../settings/choices.ts";
import { kindOf, kinds, readSource } from "../../sources/index.ts";
import type { Kind, Offer } from "../../sources/kind.ts";
import { typedPath } from "../../system/disk/files.ts";
import { obstacleAt } from "../../system/disk/new-project.ts";
import { UsageError } from "../../system/errors.ts";
import { answered, choose } from "../../system/terminal/ask.ts";
import type { CreateFlags } from "../create/create.ts";

const DEFAULT_FOLDER = "my-server";

export async function askFolder(given: string | undefined, force?: boolean): Promise<string> {
  if (given !== undefined) {
    const obstacle = obstacleAt(path.resolve(given), force);
    if (obstacle) throw new UsageError(obstacle);
    return given;
  }
  const folderOf = (typed = ""): string => typedPath(typed.trim() || DEFAULT_FOLDER);
  const validate = (typed?: string): string | undefined => obstacleAt(folderOf(typed), force);
  return folderOf(
    await answered(
      clack.text({
        message: "Folder",
        placeholder: DEFAULT_FOLDER,
        defaultValue: DEFAULT_FOLDER,
        validate,
      }),
    ),
  );
}

/** Whether a kind can take the flags that were given for data. */
function suits({ name, data, hasStore }: Kind, flags: CreateFlags): boolean {
  if (flags.queries && name !== "database") return false;
  if (flags.store && !hasStore) return false;
  return (["root", "database"] as const).every((flag) => !flags[flag] || data?.flag === flag);
}

async function askDomain(flags: CreateFlags): Promise<CreateFlags> {
  if (flags.from || (await readSource(flags))) return {};
  const offers = kinds.filter((kind) => suits(kind, flags)).flatMap((kind) => kind.offers);
  if (offers.length <= 1) return offers[0]?.flags() ?? {};
  const options = offers.map((offer) => ({ value: offer, label: offer.label, hint: offer.hint }));
  const offer = await answered(clack.select<Offer>({ message: "What should it serve?", options }));
  return offer.flags();
}

async function askData({ data }: Kind, flags: CreateFlags): Promise<CreateFlags> {
  if (!data?.question || flags[data.flag] || flags.store === "postgres") return {};
  const typed = await answered(
    clack.text({
      message: `${data.question}, or Enter for a sample`,
      validate(text = "") {
        const stats = statSync(typedPath(text.trim()), { throwIfNoEntry: false });
        const isThere = data.type === "folder" ? stats?.isDirectory() : stats?.isFile();
        if (text.trim() && !isThere) return `There is no such ${data.type}.`;
      },
    }),
  );
  return typed?.trim() ? { [data.flag]: typedPath(typed.trim()) } : {};
}

async function askLanguage(flags: CreateFlags, dir: string): Promise<Choice<"language">> {
  if (flags.node) return "typescript";
  const { settings } = await resolveAnswers({ ...flags, language: "python" }, dir);
  const missing = languages.python.missingTool(settings);
  return answered(
    clack.select<Choice<"language">>({
      message: "Language",
      options: [
        { value: "typescript", label: "TypeScript" },
        {
          value: "python",
          label: "Python",
          ...(missing && { disabled: true, hint: "needs Python 3.11 or later" }),
        },
      ],
    }),
  );
}

export async function askFlags(given: CreateFlags, dir: string): Promise<CreateFlags> {
  const flags = { ...given, ...(await askDomain(given)) };
  if (flags.from) {
    const { askConventions } = await import("../../sources/records/infer/questions.ts");
    Object.assign(flags, await askConventions(flags.from, flags));
  }
  const source = await readSource(flags);
  Object.assign(flags, source && (await kindOf(source).ask?.(flags)));
  // A mistake in the flags or the spec should not cost the remaining answers.
  const { settings } = await resolveAnswers(flags, dir);
  const kind = kindOf(settings);
  Object.assign(flags, await askData(kind, flags));
  flags.language ??= await askLanguage(flags, dir);
  if (flags.transport !== "http") {
    flags.runtime ??= await choose<Choice<"runtime">>("Runtime", {
      stdlib: ["Standard library", "small, fast, yours to read; can graduate later"],
      sdk: [
        flags.language === "python" ? "FastMCP" : "Official SDK",
        "a dependency; needed for HTTP",
      ],
    });
  }
  if (kind.accessHints) {
    const { read, write, full } = kind.accessHints;
    flags.access ??= await choose<Choice<"access">>(
      "What may a model do?",
      { read: ["Read", read], write: ["Read and write", write], full: ["Everything", full] },
      settings.access,
    );
  }
  flags.host ??= await answered(
    clack.multiselect<Choice<"host">>({
      message: "Hosts to configure",
      options: choices.host.map((value) => ({ value, label: hosts[value].title })),
      initialValues: detectHosts(),
      required: false,
    }),
  );
  return flags;
}
