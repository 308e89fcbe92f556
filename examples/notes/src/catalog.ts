// What this server offers, as data. The types of the logic's arguments and results follow from it.
import {
  changesOf,
  draftOf,
  type Entity,
  filtersOf,
  id,
  pageOf,
  paging,
  query,
  recordOf,
} from "./entity.ts";
import { type Infer, object } from "./mcp/schema.ts";
import type { ValuesOf } from "./mcp/types.ts";

export const entities = {
  notes: {
    name: "note",
    scheme: "notes",
    fields: {
      title: { type: "string", description: "A short heading", maxLength: 200 },
      body: { type: "string", description: "The note itself, as Markdown", maxLength: 16000 },
      tags: {
        type: "array",
        description: "Words that group related notes",
        items: { type: "string", maxLength: 100 },
        maxItems: 50,
      },
    },
    required: ["title"],
    search: ["title", "body"],
    filters: ["tags"],
    label: "title",
  },
} as const satisfies Record<string, Entity>;

const readOnly = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
const additive = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: false,
};
const destructiveIdempotent = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

export const tools = {
  notes_list: {
    title: "List notes",
    description: "List notes, newest first. Use it to browse or to filter by tags.",
    annotations: readOnly,
    inputSchema: object({ ...filtersOf(entities.notes), ...paging }),
    outputSchema: pageOf(entities.notes),
  },
  notes_get: {
    title: "Get note",
    description: "Get one note. Use it when you know the id.",
    annotations: readOnly,
    inputSchema: object({ id }, ["id"]),
    outputSchema: recordOf(entities.notes),
  },
  notes_search: {
    title: "Search notes",
    description: "Find notes by words in their title or body. Use it when you have no id.",
    annotations: readOnly,
    inputSchema: object({ query, ...paging }, ["query"]),
    outputSchema: pageOf(entities.notes),
  },
  notes_create: {
    title: "Create note",
    description: "Save a new note. Use it once for each: a repeat makes a second one.",
    annotations: additive,
    inputSchema: object(draftOf(entities.notes), ["title"]),
    outputSchema: recordOf(entities.notes),
  },
  notes_update: {
    title: "Update note",
    description: "Change one note. Use it to replace or clear fields; the rest are kept.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id, ...changesOf(entities.notes) }, ["id"]),
    outputSchema: recordOf(entities.notes),
  },
} as const;

export const resources = {
  notes: {
    uri: "notes://{id}",
    title: "Note",
    description: "One note, whole, as JSON",
  },
};

export const prompts = {
  review_note: {
    title: "Review note",
    description: "Check a note for gaps and unclear passages",
    arguments: { note_id: { description: "The id of the note", required: true } },
  },
  summarize_topic: {
    title: "Summarize topic",
    description: "Gather what the notes say about a topic",
    arguments: { topic: { description: "What to look for", required: true } },
  },
} as const;

type Tools = typeof tools;
export type Args<Name extends keyof Tools> = Infer<Tools[Name]["inputSchema"]>;
export type Result<Name extends keyof Tools> = Infer<Tools[Name]["outputSchema"]>;
export type PromptArgs<Name extends keyof typeof prompts> = ValuesOf<(typeof prompts)[Name]>;
