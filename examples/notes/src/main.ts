// Joins each entry of the catalog to its logic, and serves them.
import { createRequire } from "node:module";
import { prompts, resources, tools } from "./catalog.ts";
import * as custom from "./custom/index.ts";
import { serve } from "./mcp/serve.ts";
import { tool } from "./mcp/types.ts";
import * as logic from "./notes.ts";
import { completeId, recordResource } from "./resources.ts";
import { tables } from "./store.ts";

const { version }: { version: string } = createRequire(import.meta.url)("../package.json");

serve({
  info: { name: "notes", version },
  instructions: "Personal notes that can be tagged, searched and revised",
  tools: {
    notes_list: tool(tools.notes_list, logic.listNotes),
    notes_get: tool(tools.notes_get, logic.getNote),
    notes_search: tool(tools.notes_search, logic.searchNotes),
    notes_create: tool(tools.notes_create, logic.createNote),
    notes_update: tool(tools.notes_update, logic.updateNote),
    ...custom.tools,
  },
  resources: {
    notes: { ...resources.notes, ...recordResource(tables.notes) },
    ...custom.resources,
  },
  prompts: {
    review_note: {
      ...prompts.review_note,
      get: logic.reviewNotePrompt,
      complete: { note_id: completeId(tables.notes) },
    },
    summarize_topic: { ...prompts.summarize_topic, get: logic.summarizeTopicPrompt },
    ...custom.prompts,
  },
});
