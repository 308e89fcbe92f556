// The flags that create and update share.
import { Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../system/errors.ts";
import { type Choice, choices } from "./choices.ts";
import { collect, type SheetFlags } from "./sheet-flags.ts";

type Chosen = { [Name in Exclude<keyof typeof choices, "host">]?: Choice<Name> };

export interface ProjectFlags extends Chosen, SheetFlags {
  /** Only a new project takes it. */
  from?: string[];
  /** The source that the other flags are about, if it is not the first. */
  source?: string;
  spec?: string;
  entity?: string;
  field?: string[];
  openapi?: string;
  include?: string[];
  exclude?: string[];
  baseUrl?: string;
  /** Each is OPERATION=EFFECT. */
  effect?: string[];
  hide?: string[];
  show?: string[];
  root?: string;
  documents?: boolean;
  database?: string;
  queries?: string;
  onlyQueries?: boolean;
  /** `--no-confirm` makes it false. */
  confirm?: string[] | false;
  host?: Choice<"host">[];
  name?: string;
  description?: string;
}

export function parseHosts(text: string, earlier: Choice<"host">[] = []): Choice<"host">[] {
  const ids = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => choices.host.find((id) => id === word.toLowerCase()));
  if (ids.length === 0 || !ids.every((id) => id !== undefined)) {
    throw new InvalidArgumentError(`Choose from ${choices.host.join(", ")}.`);
  }
  return [...new Set([...earlier, ...ids])];
}

function parseToolNames(text: string, earlier?: string[] | false): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  if (names.length === 0) throw new InvalidArgumentError("Name a tool, or use --no-confirm.");
  return [...new Set([...(earlier || []), ...names])];
}

function parseDocument(location: string, earlier?: string): string {
  // Commander's own error would repeat the URL, whose query may hold a key.
  if (earlier !== undefined) {
    throw new UsageError("--openapi is given twice, and a server is made from one document.");
  }
  return location;
}

const apiOption = (flags: string, description: string): Option =>
  new Option(flags, description).conflicts(["domain", "spec", "entity"]);

/** Only a new project has defaults; an existing one has its settings. */
export function addProjectOptions(command: Command, isNew = true): Command {
  const help = (text: string, fallback: string): string =>
    isNew ? `${text}; default ${fallback}` : text;
  const choice = (name: keyof Chosen, description: string): Option =>
    new Option(`--${name} <name>`, description).choices(choices[name]);
  return command
    .addOption(choice("domain", help("a built-in domain", "notes")).conflicts(["spec", "entity"]))
    .addOption(
      new Option("--spec <file>", "a domain of your own, as JSON or YAML").conflicts("entity"),
    )
    .option("--entity <name>", "a domain of one entity, with --field")
    .option("--field <field>", "name:type[:required]; repeat it", collect)
    .addOption(
      apiOption("--openapi <file|url>", "an HTTP API, from its OpenAPI document").argParser(
        parseDocument,
      ),
    )
    .addOption(
      apiOption(
        "--include <filter>",
        'serve only a tag, an operation id, or a glob such as "GET /pets/*"; repeat it',
      ).argParser(collect),
    )
    .addOption(apiOption("--exclude <filter>", "leave these out; repeat it").argParser(collect))
    .addOption(
      apiOption(
        "--effect <operation=effect>",
        "read, add, change or delete, where the derived one is wrong; repeat it",
      ).argParser(collect),
    )
    .addOption(apiOption("--base-url <url>", help("where the API is", "from the document")))
    .addOption(
      apiOption("--tools <name>", help("one for each operation, or a search", "auto")).choices(
        choices.tools,
      ),
    )
    .addOption(
      apiOption("--act-as <name>", "with --auth oauth: whose rights an API is called with").choices(
        choices.actAs,
      ),
    )
    .addOption(choice("language", isNew ? "default typescript" : "cannot change"))
    .addOption(choice("runtime", help("what speaks the protocol", "stdlib")))
    .addOption(
      choice("access", help("which tools exist", "write, or read for files, database and an API")),
    )
    .addOption(choice("transport", help("http selects the SDK", "stdio")))
    .addOption(choice("auth", "for HTTP"))
    .addOption(choice("store", help("the database engine", "sqlite")))
    .addOption(choice("node", help("the oldest Node to run on", "what this one satisfies")))
    .option("--root <dir>", "the folder that the files domain serves")
    .option(
      "--documents",
      help("read PDF, Word, Excel and PowerPoint files", "if the root has any"),
    )
    .addOption(
      new Option("--no-documents", "leave them binary, and install nothing for them").hideHelp(),
    )
    .option("--database <path>", "the SQLite file")
    .option(
      "--hide <what>",
      "off limits: a glob of files, or a TABLE or TABLE.COLUMN; repeat it",
      collect,
    )
    .option(
      "--show <what>",
      "a glob of files, or a column, that would be hidden; repeat it",
      collect,
    )
    .option("--queries <file>", "for a database: saved queries as JSON or YAML, each a tool")
    .option("--only-queries", "offer the saved queries and nothing else")
    .addOption(new Option("--no-only-queries", "offer free SQL again").hideHelp(isNew))
    .option(
      "--confirm <tools>",
      `separated by commas: tools that ask the person first${isNew ? "" : "; replaces the list"}`,
      parseToolNames,
    )
    .addOption(new Option("--no-confirm", "let no built-in tool ask first").hideHelp(isNew))
    .option("--host <ids>", `separated by commas: ${choices.host.join(", ")}`, parseHosts)
    .option("--name <name>", help("the name in a host", "from the folder"))
    .option("--description <text>", help("what the server is for", "from the domain"));
}

const OF_WHOLE_PROJECT = ["language", "runtime", "transport", "auth", "node", "host", "name"];

/** Those of the options that make a source. */
export function addSourceOptions(command: Command): Command {
  for (const option of addProjectOptions(new Command()).options) {
    option.description = option.description
      .replace("; default notes", "")
      .replace("the server is for", "the source is for");
    if (!OF_WHOLE_PROJECT.includes(option.attributeName())) command.addOption(option);
  }
  return command;
}
