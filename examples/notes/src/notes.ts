// What each tool and prompt does. Arguments arrive checked; throw a Refusal to turn a call down.
import { type Args, entities, type PromptArgs, type Result } from "./catalog.ts";
import type { Content } from "./mcp/types.ts";
import { abridge } from "./records.ts";
import { embedRecord } from "./resources.ts";
import { tables } from "./store.ts";

export async function listNotes(args: Args<"notes_list">): Promise<Result<"notes_list">> {
  const { limit, cursor, ...filters } = args;
  return tables.notes.list(filters, { limit, cursor });
}

export async function getNote(args: Args<"notes_get">): Promise<Result<"notes_get">> {
  return abridge(entities.notes, await tables.notes.get(args.id));
}

export async function searchNotes(args: Args<"notes_search">): Promise<Result<"notes_search">> {
  const { query, ...paging } = args;
  return tables.notes.search(query, paging);
}

export async function createNote(args: Args<"notes_create">): Promise<Result<"notes_create">> {
  return abridge(entities.notes, await tables.notes.create(args));
}

export async function updateNote(args: Args<"notes_update">): Promise<Result<"notes_update">> {
  const { id, ...changes } = args;
  return abridge(entities.notes, await tables.notes.update(id, () => changes));
}

export async function reviewNotePrompt(args: PromptArgs<"review_note">): Promise<Content[]> {
  const text = "Review this note. Point out what is unclear or missing, and suggest a rewrite.";
  return [await embedRecord(tables.notes, args.note_id), { type: "text", text }];
}

export async function summarizeTopicPrompt(
  args: PromptArgs<"summarize_topic">,
): Promise<Content[]> {
  const text = `Search my notes for ${args.topic}, then summarize them and cite each by id.`;
  return [{ type: "text", text }];
}
