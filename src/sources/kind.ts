import type { Choice } from "../settings/choices.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import type { Variable } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import type { Domain } from "../settings/spec/domain.ts";
import type { Plan } from "./plan/derive.ts";

/** The settings that say what a source is about. */
export type Subject = Pick<
  Settings,
  "domain" | "spec" | "openapi" | "queries" | "onlyQueries" | "documents"
>;

/** One answer to the wizard's "What should it serve?". */
export interface Offer {
  label: string;
  hint: string;
  /** The flags that it stands for, after any questions of its own. */
  flags(): ProjectFlags | Promise<ProjectFlags>;
}

/** The file or folder that a server works on. */
export interface Data {
  /** The environment variable that points the server at it. A named source has its own. */
  variable: string;
  flag: "root" | "database";
  type: "folder" | "file";
  /** Within the project. */
  defaultPath: string;
  /** How the wizard asks for data that the user brings. Without it, the server makes its own. */
  question?: string;
}

export interface ExampleCall {
  name: string;
  arguments?: Record<string, string>;
}

/** All that differs between kinds of source. */
export interface Kind {
  /** Also names its template layers. */
  name: string;
  /** How a message calls it, such as "the files domain". */
  noun: string;
  /** The packages of lib/ that its projects hold, beside `mcp` and `testing`. */
  packages: string[];
  offers: Offer[];
  /** The wizard's further questions, once the flags name a source of this kind. */
  ask?(flags: ProjectFlags): Promise<ProjectFlags>;

  /** The subject that the flags name, if it is of this kind. `before` is an existing project's. */
  read(flags: ProjectFlags, before?: Settings): Subject | undefined | Promise<Subject | undefined>;
  owns(subject: Subject): boolean;
  /** The settings with what the project in `dir` keeps of its source in other files. */
  load?(settings: Settings, dir: string): Settings;
  /** The settings with what is decided once, and then kept. */
  settle?(settings: Settings, isNew: boolean): Settings;
  /** Why hand-edited settings cannot be of this kind, if they cannot. */
  problemIn(settings: Settings): string | undefined;
  domainOf(settings: Settings, traits: ReadonlySet<string>): Domain;

  defaultAccess: Choice<"access">;
  /** What the wizard says of each level. Absent where access changes nothing. */
  accessHints?: Record<Choice<"access">, string>;
  /** Whether it takes `--store`. */
  hasStore: boolean;
  /** Whether it takes `--hide` and `--show`. */
  canHide?: boolean;
  data?: Data;
  /** Environment variables that it needs, beside the one for its data. */
  variables?(settings: Settings): Variable[];
  /** What a new owner must be told before the first call. */
  advice?(settings: Settings): string;

  /** A harmless call to show a new owner. Default: the first tool, with no arguments. */
  exampleCall?(settings: Settings, plan: Plan): ExampleCall;
  /** Traits that select more template layers. */
  traits?(settings: Settings): string[];
  /** What its templates read, beside the common scope. */
  scope?(settings: Settings, domain: Domain, plan: Plan): object;
  /** What a project of 0.2.0 or earlier could do, and can no longer by default. */
  stricterDefaults?(settings: Settings): string[];
  /** What a project loses for good if it becomes of another kind. That then needs `--force`. */
  lossOnLeaving?: string;
  /** What an update from `old`, of this kind, to `next` means for the user's data. */
  updateWarnings?(old: Settings, next: Settings): string[];
}
