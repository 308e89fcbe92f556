// The wizard's questions. Each fills in a flag, and is skipped if that flag was given.
import { statSync } from "node:fs";
import path from "node:path";
import * as clack from "@clack/prompts";
import { type Choice, choices } from "../choices.ts";
import type { CreateFlags } from "../create/create.ts";
import { obstacleAt } from "../disk/new-project.ts";
import { UsageError } from "../errors.ts";
import { detectHosts } from "../hosts/detect.ts";
import { hosts } from "../hosts/table.ts";
import { languages } from "../languages/index.ts";
import { resolveAnswers, typedPath } from "../project/answers.ts";
import { answered, choose } from "../terminal/ask.ts";
import { askOwnDomain } from "./own-domain.ts";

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

async function askDomain(flags: CreateFlags): Promise<CreateFlags> {
  if (flags.domain ?? flags.spec ?? flags.entity) return {};
  if (flags.root) return { domain: "files" };
  const domain = await choose<Choice<"domain"> | "own">("What should it serve?", {
    notes: ["Notes", "tagged and searchable"],
    tickets: ["Tickets", "states, priorities and comments"],
    ...(!flags.store && !flags.database && { files: ["Files", "a folder that you have"] }),
    database: ["Database", "SQL over a database that you have"],
    own: ["Something else", "name an entity and its fields"],
  });
  return domain === "own" ? askOwnDomain() : { domain };
}

async function askData({ domain, root, database, store }: CreateFlags): Promise<CreateFlags> {
  const isFiles = domain === "files";
  if (root ?? database ?? (store === "postgres" || (!isFiles && domain !== "database"))) return {};
  const typed = await answered(
    clack.text({
      message: `${isFiles ? "Folder to serve" : "SQLite file"}, or Enter for a sample`,
      validate(text = "") {
        const stats = statSync(typedPath(text.trim()), { throwIfNoEntry: false });
        if (!text.trim() || (isFiles ? stats?.isDirectory() : stats?.isFile())) return;
        return `There is no such ${isFiles ? "folder" : "file"}.`;
      },
    }),
  );
  return typed?.trim() ? { [isFiles ? "root" : "database"]: typedPath(typed.trim()) } : {};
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
  Object.assign(flags, await askData(flags));
  // A mistake in the flags or the spec should not cost the remaining answers.
  const { settings } = await resolveAnswers(flags, dir);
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
  flags.access ??= await choose<Choice<"access">>(
    "What may a model do?",
    {
      read: ["Read", "no tool changes anything"],
      write: [
        "Read and write",
        flags.domain === "database" ? "may change rows" : "no tool deletes",
      ],
      full: [
        "Everything",
        flags.domain === "database" ? "may change the schema" : "may delete too",
      ],
    },
    settings.access,
  );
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
