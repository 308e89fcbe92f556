// What each tool and prompt does. Arguments arrive checked; throw a Refusal to turn a call down.
import { type Args, entities, type PromptArgs, type Result } from "./catalog.ts";
import { type Content, Refusal } from "./mcp/types.ts";
import { abridge } from "./records.ts";
import { embedRecord } from "./resources.ts";
import { tables } from "./store.ts";

export async function listTickets(args: Args<"tickets_list">): Promise<Result<"tickets_list">> {
  const { limit, cursor, ...filters } = args;
  return tables.tickets.list(filters, { limit, cursor });
}

export async function getTicket(args: Args<"tickets_get">): Promise<Result<"tickets_get">> {
  return abridge(entities.tickets, await tables.tickets.get(args.id));
}

export async function searchTickets(
  args: Args<"tickets_search">,
): Promise<Result<"tickets_search">> {
  const { query, ...paging } = args;
  return tables.tickets.search(query, paging);
}

export async function createTicket(
  args: Args<"tickets_create">,
): Promise<Result<"tickets_create">> {
  return abridge(entities.tickets, await tables.tickets.create(args));
}

export async function updateTicket(
  args: Args<"tickets_update">,
): Promise<Result<"tickets_update">> {
  const { id, ...changes } = args;
  return abridge(entities.tickets, await tables.tickets.update(id, () => changes));
}

export async function transitionTicket(
  args: Args<"tickets_transition">,
): Promise<Result<"tickets_transition">> {
  const { id, ...change } = args;
  const { fields, transitions } = entities.tickets;
  const moved = await tables.tickets.update(id, (record) => {
    const from = record.status ?? fields.status.default;
    const allowed: readonly string[] = transitions.status[from];
    if (change.status === from || allowed.includes(change.status)) return change;
    const advice = allowed.length > 0 ? `It can move to: ${allowed.join(", ")}.` : "That is final.";
    throw new Refusal(`This ticket is ${from} and cannot move to ${change.status}. ${advice}`);
  });
  return abridge(entities.tickets, moved);
}

export async function deleteTicket(
  args: Args<"tickets_delete">,
): Promise<Result<"tickets_delete">> {
  await tables.tickets.delete(args.id);
  return { id: args.id, deleted: true };
}

export async function listComments(args: Args<"comments_list">): Promise<Result<"comments_list">> {
  const { limit, cursor, ...filters } = args;
  return tables.comments.list(filters, { limit, cursor });
}

export async function getComment(args: Args<"comments_get">): Promise<Result<"comments_get">> {
  return abridge(entities.comments, await tables.comments.get(args.id));
}

export async function searchComments(
  args: Args<"comments_search">,
): Promise<Result<"comments_search">> {
  const { query, ...paging } = args;
  return tables.comments.search(query, paging);
}

export async function createComment(
  args: Args<"comments_create">,
): Promise<Result<"comments_create">> {
  return abridge(entities.comments, await tables.comments.create(args));
}

export async function updateComment(
  args: Args<"comments_update">,
): Promise<Result<"comments_update">> {
  const { id, ...changes } = args;
  return abridge(entities.comments, await tables.comments.update(id, () => changes));
}

export async function deleteComment(
  args: Args<"comments_delete">,
): Promise<Result<"comments_delete">> {
  await tables.comments.delete(args.id);
  return { id: args.id, deleted: true };
}

export async function triageTicketPrompt(args: PromptArgs<"triage_ticket">): Promise<Content[]> {
  const text = "Read this ticket's comments, then suggest its priority, labels and next step.";
  return [await embedRecord(tables.tickets, args.ticket_id), { type: "text", text }];
}

export async function standupReportPrompt(args: PromptArgs<"standup_report">): Promise<Content[]> {
  const text = `List the tickets of ${args.assignee}. Say what is done, under way and blocked.`;
  return [{ type: "text", text }];
}
