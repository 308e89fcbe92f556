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
  stateOf,
} from "./entity.ts";
import { type Infer, object } from "./mcp/schema.ts";
import type { ValuesOf } from "./mcp/types.ts";

export const entities = {
  tickets: {
    name: "ticket",
    scheme: "tickets",
    fields: {
      title: { type: "string", description: "The problem in one line", maxLength: 200 },
      description: { type: "string", description: "Details, as Markdown", maxLength: 16000 },
      status: {
        type: "string",
        enum: ["open", "in_progress", "resolved", "closed"],
        default: "open",
      },
      priority: { type: "string", enum: ["low", "medium", "high", "urgent"], default: "medium" },
      assignee: { type: "string", description: "Who is working on it", maxLength: 200 },
      labels: {
        type: "array",
        description: "Words that group related tickets",
        items: { type: "string", maxLength: 100 },
        maxItems: 50,
      },
    },
    required: ["title"],
    search: ["title", "description"],
    filters: ["status", "priority", "assignee", "labels"],
    label: "title",
    transitions: {
      status: {
        open: ["in_progress", "closed"],
        in_progress: ["resolved", "open", "closed"],
        resolved: ["closed", "open"],
        closed: ["open"],
      },
    },
  },
  comments: {
    name: "comment",
    scheme: "comments",
    fields: {
      ticket_id: {
        type: "integer",
        description: "The id of its ticket",
        minimum: 1,
        maximum: Number.MAX_SAFE_INTEGER,
      },
      body: { type: "string", description: "The comment, as Markdown", maxLength: 16000 },
    },
    required: ["ticket_id", "body"],
    search: ["body"],
    filters: ["ticket_id"],
    references: { ticket_id: "ticket" },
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
  tickets_list: {
    title: "List tickets",
    description:
      "List tickets, newest first. Use it to browse or to filter by status, priority, assignee or labels.",
    annotations: readOnly,
    inputSchema: object({ ...filtersOf(entities.tickets), ...paging }),
    outputSchema: pageOf(entities.tickets),
  },
  tickets_get: {
    title: "Get ticket",
    description: "Get one ticket. Use it when you know the id.",
    annotations: readOnly,
    inputSchema: object({ id }, ["id"]),
    outputSchema: recordOf(entities.tickets),
  },
  tickets_search: {
    title: "Search tickets",
    description: "Find tickets by words in their title or description. Use it when you have no id.",
    annotations: readOnly,
    inputSchema: object({ query, ...paging }, ["query"]),
    outputSchema: pageOf(entities.tickets),
  },
  tickets_create: {
    title: "Create ticket",
    description: "Save a new ticket. Use it once for each: a repeat makes a second one.",
    annotations: additive,
    inputSchema: object(draftOf(entities.tickets), ["title"]),
    outputSchema: recordOf(entities.tickets),
  },
  tickets_update: {
    title: "Update ticket",
    description: "Change one ticket. Use it to replace or clear fields; the rest are kept.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id, ...changesOf(entities.tickets) }, ["id"]),
    outputSchema: recordOf(entities.tickets),
  },
  tickets_transition: {
    title: "Change ticket status",
    description:
      "Use it to move one ticket to another status. Allowed: open to in_progress or closed; in_progress to resolved or open or closed; resolved to closed or open; closed to open.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id, ...stateOf(entities.tickets) }, ["id", "status"]),
    outputSchema: recordOf(entities.tickets),
  },
  tickets_delete: {
    title: "Delete ticket",
    description:
      "Delete one ticket for good. Use it only when asked to. Refused while other records refer to it.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id }, ["id"]),
    outputSchema: object({ id, deleted: { type: "boolean" } }, ["id", "deleted"]),
  },
  comments_list: {
    title: "List comments",
    description: "List comments, newest first. Use it to browse or to filter by ticket_id.",
    annotations: readOnly,
    inputSchema: object({ ...filtersOf(entities.comments), ...paging }),
    outputSchema: pageOf(entities.comments),
  },
  comments_get: {
    title: "Get comment",
    description: "Get one comment. Use it when you know the id.",
    annotations: readOnly,
    inputSchema: object({ id }, ["id"]),
    outputSchema: recordOf(entities.comments),
  },
  comments_search: {
    title: "Search comments",
    description: "Find comments by words in their body. Use it when you have no id.",
    annotations: readOnly,
    inputSchema: object({ query, ...paging }, ["query"]),
    outputSchema: pageOf(entities.comments),
  },
  comments_create: {
    title: "Create comment",
    description: "Save a new comment. Use it once for each: a repeat makes a second one.",
    annotations: additive,
    inputSchema: object(draftOf(entities.comments), ["ticket_id", "body"]),
    outputSchema: recordOf(entities.comments),
  },
  comments_update: {
    title: "Update comment",
    description: "Change one comment. Use it to replace or clear fields; the rest are kept.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id, ...changesOf(entities.comments) }, ["id"]),
    outputSchema: recordOf(entities.comments),
  },
  comments_delete: {
    title: "Delete comment",
    description: "Delete one comment for good. Use it only when asked to.",
    annotations: destructiveIdempotent,
    inputSchema: object({ id }, ["id"]),
    outputSchema: object({ id, deleted: { type: "boolean" } }, ["id", "deleted"]),
  },
} as const;

export const resources = {
  tickets: {
    uri: "tickets://{id}",
    title: "Ticket",
    description: "One ticket, whole, as JSON",
  },
  comments: {
    uri: "comments://{id}",
    title: "Comment",
    description: "One comment, whole, as JSON",
  },
};

export const prompts = {
  triage_ticket: {
    title: "Triage ticket",
    description: "Suggest a priority, labels and a next step for a ticket",
    arguments: { ticket_id: { description: "The id of the ticket", required: true } },
  },
  standup_report: {
    title: "Standup report",
    description: "Report on one person's tickets",
    arguments: { assignee: { description: "Whose tickets to report on", required: true } },
  },
} as const;

type Tools = typeof tools;
export type Args<Name extends keyof Tools> = Infer<Tools[Name]["inputSchema"]>;
export type Result<Name extends keyof Tools> = Infer<Tools[Name]["outputSchema"]>;
export type PromptArgs<Name extends keyof typeof prompts> = ValuesOf<(typeof prompts)[Name]>;
