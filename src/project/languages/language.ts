import type { Invocation, Launch } from "../../settings/project.ts";
import type { Settings } from "../../settings/schema.ts";

/** What the generator must know of a language, beside its templates. */
export interface Language {
  /** Of its source files, without the dot. */
  extension: string;
  /** The folder that holds `main` and `tools/`, from the project's, with forward slashes. */
  sourceFolder(settings: Settings): string;
  /** The folder that holds its copy of the library, in the same form. */
  libraryFolder(settings: Settings): string;
  /** How to start and test the project in `dir` on this machine, once it is installed. */
  invocations(dir: string, settings: Settings): { launch: Launch; test: Invocation };
  /** The same launch with a made-up interpreter and forward slashes, the same on every machine. */
  placeholderLaunch(dir: string, settings: Settings): Launch;
  /** A sentence on what to install, if this machine cannot run the project. */
  missingTool(settings: Settings): string | undefined;
  /** Whether the server cannot start until its dependencies are installed. */
  needsInstall(settings: Settings): boolean;
  /** The commands that install them, run in order in `dir`. They may be run again after an update. */
  install(dir: string, settings: Settings): Invocation[];
  /** The same for a person to paste in the project's folder, and the command that runs its tests. */
  steps(settings: Settings, platform: NodeJS.Platform): { install: string[][]; test: string[] };
  /** Names and commands for this language's templates, as `lang`. The same on every machine. */
  scope(settings: Settings, domainName: string): LanguageScope;
}

export interface LanguageScope {
  /** Replace `__name__` in the templates' paths. `logic` and `tests` are always there. */
  paths: Record<string, string>;
  /** For the README. */
  requirement: string;
  start: string;
  test: string;
  [more: string]: unknown;
  /** What the name of a test file ends in, where projects differ in that. */
  testEnding?: string;
  testGlob?: string;
}
