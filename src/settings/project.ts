import type { Choice } from "./choices.ts";

/** A program and its arguments. No shell is involved. */
export interface Invocation {
  command: string;
  args: string[];
}

/** Starts the server on stdio from any folder with an empty PATH. Never holds a secret. */
export interface Launch extends Invocation {
  env: Record<string, string>;
}

/** An environment variable that a server reads. */
export interface Variable {
  name: string;
  description: string;
  secret: boolean;
  optional: boolean;
}

/** A generated project as it stands on this machine. */
export interface Project {
  /** Absolute. */
  dir: string;
  /** The server's name in a host: lower-case letters, digits and hyphens. */
  name: string;
  description: string;
  language: Choice<"language">;
  transport: Choice<"transport">;
  auth?: Choice<"auth"> | undefined;
  hosts: Choice<"host">[];
  launch: Launch;
  /** Runs the project's tests from `dir`. */
  test: Invocation;
  /** Names of variables that the stdio server needs and only the user can supply. */
  secrets: string[];
  /** It then starts without its secrets, and refuses only the calls that need one. */
  hasSeveralSources?: boolean;
  /** Those that the owner declared, and those of the kind of domain. */
  variables: Variable[];
}
