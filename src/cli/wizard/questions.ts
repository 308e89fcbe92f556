// The wizard's questions. Each fills in a flag, and is skipped if that flag was given.
import { statSync } from "node:fs";
import path from "node:path";
import * as clack from "@clack/prompts";
import { detectHosts } from "../../hosts/detect.ts";
import { hosts } from "../../hosts/table.ts";
import { checkedSourceName } from "../../project/add/source.ts";
import { resolveAnswers, resolveSource } from "../../project/answers.ts";
import { languages } from "../../project/languages/index.ts";
import { type Choice, choices } from "../../settings/choices.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import type { Answers } from "../../settings/schema.ts";
import { kindOf, kinds, readSubject, sourceNamed, sourcesOf } from "../../sources/index.ts";
import type { Kind, Offer } from "../../sources/kind.ts";
import type { Source } from "../../sources/source.ts";
import { typedPath } from "../../system/disk/files.ts";
import { obstacleAt } from "../../system/disk/new-project.ts";
import { UsageError } from "../../system/errors.ts";
import { answered, askText, choose } from "../../system/terminal/ask.ts";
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

const SEVERAL: Offer = {
  label: "Several of these",
  hint: "such as an API, a database and a folder",
  flags: () => ({}),
};

function chooseOffer(message: string, offers: Offer[]): Promise<Offer> {
  const options = offers.map((offer) => ({ value: offer, label: offer.label, hint: offer.hint }));
  return answered(clack.select<Offer>({ message, options }));
}

const offersOf = (among: Kind[], flags: ProjectFlags): Offer[] =>
  among.filter((kind) => suits(kind, flags)).flatMap((kind) => kind.offers);

const namesSubject = async (flags: ProjectFlags): Promise<boolean> =>
  Boolean(flags.from || (await readSubject(flags)));

async function askFirstOffer(flags: CreateFlags): Promise<{ offer?: Offer; hasMore?: boolean }> {
  const offers = (await namesSubject(flags)) ? [] : offersOf(kinds, flags);
  if (offers.length <= 1) return { offer: offers[0] };
  const offer = await chooseOffer("What should it serve?", [...offers, SEVERAL]);
  if (offer !== SEVERAL) return { offer };
  return { offer: await chooseOffer("What is the first?", offers), hasMore: true };
}

/** The flags with those of the offer, and with the answers to the further questions of its kind. */
async function askSubject<Flags extends ProjectFlags>(given: Flags, offer?: Offer): Promise<Flags> {
  const flags = { ...given, ...(await offer?.flags()) };
  if (flags.from) {
    const { askConventions } = await import("../../sources/records/infer/questions.ts");
    Object.assign(flags, await askConventions(flags.from, flags));
  }
  const subject = await readSubject(flags);
  return Object.assign(flags, subject && (await kindOf(subject).ask?.(flags)));
}

async function askAccess({ kind, settings }: Source): Promise<Choice<"access"> | undefined> {
  if (!kind.accessHints) return undefined;
  const { read, write, full } = kind.accessHints;
  return choose<Choice<"access">>(
    "What may a model do?",
    { read: ["Read", read], write: ["Read and write", write], full: ["Everything", full] },
    settings.access,
  );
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

/** The flags of a source that is to join the project which has these answers. */
export async function askSource<Flags extends ProjectFlags>(
  given: Flags,
  dir: string,
  before: Answers,
): Promise<Flags> {
  const present = sourcesOf(before.settings).map(({ kind }) => kind.name);
  const possible = kinds.filter(
    ({ name }) => name !== "blank" && !(name === "records" && present.includes(name)),
  );
  const offer = (await namesSubject(given))
    ? undefined
    : await chooseOffer("What else should it serve?", offersOf(possible, given));
  const checked = (text: string): string => checkedSourceName(text, before.settings);
  const name = given.source ?? checked(await askText("Its name, such as shop", checked));

  const flags = await askSubject({ ...given, source: name }, offer);
  const source = sourceNamed((await resolveSource(flags, dir, before)).settings, name);
  Object.assign(flags, await askData(source.kind, flags));
  return { ...flags, access: flags.access ?? (await askAccess(source)) };
}

async function askMoreSources(first: CreateFlags, dir: string): Promise<ProjectFlags[]> {
  const more: ProjectFlags[] = [];
  let answers = await resolveAnswers(first, dir);
  do {
    const flags = await askSource({}, dir, answers);
    answers = await resolveSource(flags, dir, answers);
    more.push(flags);
  } while (await answered(clack.confirm({ message: "Another source?", initialValue: false })));
  return more;
}

/** `more` has the flags of each source after the first. */
export async function askFlags(
  given: CreateFlags,
  dir: string,
): Promise<{ flags: CreateFlags; more: ProjectFlags[] }> {
  const { offer, hasMore } = await askFirstOffer(given);
  const flags = await askSubject(given, offer);
  // A mistake in the flags or the spec should not cost the remaining answers.
  const [source] = sourcesOf((await resolveAnswers(flags, dir)).settings);
  Object.assign(flags, await askData(source.kind, flags));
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
  flags.access ??= await askAccess(source);
  const more = hasMore ? await askMoreSources(flags, dir) : [];
  flags.host ??= await answered(
    clack.multiselect<Choice<"host">>({
      message: "Hosts to configure",
      options: choices.host.map((value) => ({ value, label: hosts[value].title })),
      initialValues: detectHosts(),
      required: false,
    }),
  );
  return { flags, more };
}
