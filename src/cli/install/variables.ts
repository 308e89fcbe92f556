// The variables of an entry: those given with --env, and those that the server finds by itself.

import { isSecret, type Variables } from "../../project/env-file.ts";
import type { Project } from "../../settings/project.ts";
import { UsageError } from "../../system/errors.ts";

/** Throws its own error, since commander's would repeat a text that may be a secret. */
export function parseVariable(text: string, earlier: Variables = {}): Variables {
  const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) {
    throw new UsageError(
      "--env takes NAME=VALUE, with no space before the sign. A name has letters, digits and underscores.",
    );
  }
  if (value === "") {
    throw new UsageError(`--env ${name} has an empty value. Is the shell's variable set?`);
  }
  return { ...earlier, [name]: value };
}

export function secretsAmong(variables: Variables, project: Project): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => isSecret(name, project)));
}

export function refuseSecretsInProjectFile(given: Variables, project: Project): void {
  const [name] = Object.keys(secretsAmong(given, project));
  if (name === undefined) return;

  const isDeclared = [...project.secrets, ...project.variables.map((each) => each.name)].includes(
    name,
  );
  const why = isDeclared ? "is a secret" : "is not declared, so it may be a secret";
  const declare = isDeclared
    ? ""
    : ` If it is no secret, first run: create-mcp-server add env ${name}`;
  throw new UsageError(
    `${name} ${why}, and a project's file gets committed. Put it in the project's .env, or use --scope user.${declare}\nNothing was written.`,
  );
}

/** The project, without the references and local defaults that would hide a supplied value. */
export function withoutSupplied(project: Project, supplied: Variables): Project {
  const { secrets, launch } = project;
  const defaults = Object.entries(launch.env).filter(([name]) => !supplied[name]);
  return {
    ...project,
    secrets: secrets.filter((name) => !supplied[name]),
    launch: { ...launch, env: Object.fromEntries(defaults) },
  };
}

/** A server starts without a declared variable, and refuses only the calls that need it. */
export function missingVariableNotes(project: Project, supplied: Variables): string[] {
  return project.variables
    .filter(({ name, optional }) => !optional && !supplied[name] && !project.secrets.includes(name))
    .map(
      ({ name }) =>
        `${name} is not set, so a call that needs it will be refused. Put it in the project's .env, or give it with install --env ${name}=VALUE.`,
    );
}
