// Replaces one passage of a text, so that a long one need not be sent again.
import { Refusal } from "../mcp/index.ts";
import { ownValue } from "./records.ts";
import type { Fields, TextEdit } from "./types.ts";

/** The changes that make the edit to a record. */
export function editedFields(record: Fields, { field, old_text, new_text }: TextEdit): Fields {
  const text = String(ownValue(record, field) ?? "");
  const at = text.indexOf(old_text);
  if (old_text === "" || at < 0) {
    throw new Refusal(`${field} does not have old_text. Read it again, and copy the text exactly.`);
  }
  if (text.includes(old_text, at + 1)) {
    throw new Refusal(`${field} has old_text more than once. Add some of the text around it.`);
  }
  const edited = text.slice(0, at) + new_text + text.slice(at + old_text.length);
  return edited.trim() === "" ? { clear: [field] } : { [field]: edited };
}
