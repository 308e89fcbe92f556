// "Something else": an entity and its fields, as the flags --entity and --field.

import { specFromFlags } from "../../settings/spec/from-flags.ts";
import { UsageError } from "../../system/errors.ts";
import { askText, askType, confirm } from "../../system/terminal/ask.ts";

async function askFields(entity: string, earlier: string[]): Promise<string[]> {
  const isFirst = earlier.length === 0;
  const message = isFirst
    ? "Its first field, or Enter for title"
    : "Another field, or Enter to go on";
  const typed = await askText(message, (name) => {
    if (name.includes(":")) throw new UsageError("Only the name; its type comes next.");
    if (name) specFromFlags(entity, [...earlier, name]);
  });
  if (!typed && !isFirst) return earlier;
  const name = typed || "title";
  const type = await askType(name, (type) => specFromFlags(entity, [`${name}:${type}`]));
  const isRequired = await confirm(`Is ${name} required?`, isFirst);
  return askFields(entity, [...earlier, `${name}:${type}${isRequired ? ":required" : ""}`]);
}

export async function askOwnDomain(): Promise<{ entity: string; field: string[] }> {
  const entity = await askText("What does it keep? Name one, such as recipe", (name) => {
    if (!name) throw new UsageError("Type a name.");
    specFromFlags(name, ["title"]);
  });
  return { entity, field: await askFields(entity, []) };
}
