// Joins each entry of the catalog to its logic, and serves them.
import { createRequire } from "node:module";
import { prompts, resources, tools } from "./catalog.ts";
import * as custom from "./custom/index.ts";
import { serve } from "./mcp/serve.ts";
import { tool } from "./mcp/types.ts";
import { completeId, recordResource } from "./resources.ts";
import { tables } from "./store.ts";
import * as logic from "./tickets.ts";

const { version }: { version: string } = createRequire(import.meta.url)("../package.json");

serve({
  info: { name: "tickets", version },
  instructions: "A ticket tracker with states, priorities and comments",
  tools: {
    tickets_list: tool(tools.tickets_list, logic.listTickets),
    tickets_get: tool(tools.tickets_get, logic.getTicket),
    tickets_search: tool(tools.tickets_search, logic.searchTickets),
    tickets_create: tool(tools.tickets_create, logic.createTicket),
    tickets_update: tool(tools.tickets_update, logic.updateTicket),
    tickets_transition: tool(tools.tickets_transition, logic.transitionTicket),
    tickets_delete: tool(tools.tickets_delete, logic.deleteTicket),
    comments_list: tool(tools.comments_list, logic.listComments),
    comments_get: tool(tools.comments_get, logic.getComment),
    comments_search: tool(tools.comments_search, logic.searchComments),
    comments_create: tool(tools.comments_create, logic.createComment),
    comments_update: tool(tools.comments_update, logic.updateComment),
    comments_delete: tool(tools.comments_delete, logic.deleteComment),
    ...custom.tools,
  },
  resources: {
    tickets: { ...resources.tickets, ...recordResource(tables.tickets) },
    comments: { ...resources.comments, ...recordResource(tables.comments) },
    ...custom.resources,
  },
  prompts: {
    triage_ticket: {
      ...prompts.triage_ticket,
      get: logic.triageTicketPrompt,
      complete: { ticket_id: completeId(tables.tickets) },
    },
    standup_report: { ...prompts.standup_report, get: logic.standupReportPrompt },
    ...custom.prompts,
  },
});
