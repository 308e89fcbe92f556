// `add env`: declares an environment variable. Its value never passes through here.

import { type Settings, variableNameSchema } from "../../settings/schema.ts";
import { sourcesOf, variablesOf } from "../../sources/index.ts";
import { UsageError } from "../../system/errors.ts";
import { checkedText } from "./request.ts";

export interface VariableFlags {
  description?: string;
  secret?: boolean;
  optional?: boolean;
}

/** The settings' `env`, with one more variable. */
export function withVariable(
  settings: Settings,
  name: string,
  flags: VariableFlags,
): Settings["env"] {
  const [issue] = variableNameSchema.safeParse(name).error?.issues ?? [];
  if (name.includes("=")) {
    throw new UsageError("Give only the variable's name. Its value belongs in the project's .env.");
  }
  // Not quoted, in case a secret was typed in its place.
  if (issue) throw new UsageError(`A variable's name ${issue.message}. An example is API_KEY.`);
  if (variablesOf(sourcesOf(settings)).some((variable) => variable.name === name)) {
    throw new UsageError(
      `${name} is declared already. To change it, edit "env" in mcp-server.json and run \`create-mcp-server update\`.`,
    );
  }

  const { secret, optional } = flags;
  const description = checkedText(flags.description, "--description");
  return { ...settings.env, [name]: { description, secret, optional } };
}
