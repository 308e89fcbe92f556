// "Something else": an entity and its fields, as the flags --entity and --field.
import * as clack from "@clack/prompts";
import { UsageError } from "../errors.ts";
import { specFromFlags } from "../spec/from-flags.ts";
import { answered, choose } from "./ask.ts";

function problemWith(entity: string, fields: string[]): string | undefined {
  try {
    specFromFlags(entity, fields);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return error.message.split("\n")[0]?.replace(/^--\w+:? (entities\.(.*?\.fields\.)?)?/, "");
  }
}

async function askField(entity: string, earlier: string[]): Promise<string | undefined> {
  const isFirst = earlier.length === 0;
  const typed = await answered(
    clack.text({
      message: isFirst ? "Its first field" : "Another field, or Enter to go on",
      placeholder: isFirst ? "title" : "",
      defaultValue: isFirst ? "title" : "",
      validate(name = "") {
        if (name.includes(":")) return "Only the name; its type comes next.";
        return name.trim() ? problemWith(entity, [...earlier, name]) : undefined;
      },
    }),
  );
  const name = typed.trim() || (isFirst ? "title" : "");
  if (!name) return;
  let type: string = await choose(`Type of ${name}`, {
    string: ["Short text", "searchable"],
    text: ["Long text", "searchable"],
    integer: ["Whole number", ""],
    number: ["Number", ""],
    boolean: ["Yes or no", "filterable"],
    date: ["Date", "filterable"],
    datetime: ["Date and time", ""],
    enum: ["One of a few values", "filterable"],
    list: ["List of words", "filterable"],
  });
  if (type === "enum") {
    const validate = (values = ""): string | undefined =>
      problemWith(entity, [`${name}:enum=${values}`]);
    type += `=${await answered(clack.text({ message: "Its values, separated by commas", validate }))}`;
  }
  const isRequired = await answered(
    clack.confirm({ message: `Is ${name} required?`, initialValue: isFirst }),
  );
  return `${name}:${type}${isRequired ? ":required" : ""}`;
}

export async function askOwnDomain(): Promise<{ entity: string; field: string[] }> {
  const typed = await answered(
    clack.text({
      message: "What does it keep? Name one of them",
      placeholder: "recipe",
      validate: (name = "") =>
        name.trim() ? problemWith(name.trim(), ["title"]) : "Type a name, such as recipe.",
    }),
  );
  const entity = typed.trim();
  const field: string[] = [];
  for (let next = await askField(entity, field); next; next = await askField(entity, field))
    field.push(next);
  return { entity, field };
}
