import { prompt } from "../mcp/index.ts";
import { completeId, embedRecord, tables } from "../store/index.ts";

export default prompt({
  title: "Triage ticket",
  description: "Suggest a priority, labels and a next step for a ticket",
  arguments: { ticket_id: { description: "The id of the ticket", required: true } },
  complete: {
    ticket_id: completeId(tables.tickets),
  },
  async get(args) {
    return [
      await embedRecord(tables.tickets, args.ticket_id),
      {
        type: "text",
        text: "Read this ticket's comments, then suggest its priority, labels and next step.",
      },
    ];
  },
});
