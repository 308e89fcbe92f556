import { prompt } from "../mcp/index.ts";

export default prompt({
  title: "Standup report",
  description: "Report on one person's tickets",
  arguments: { assignee: { description: "Whose tickets to report on", required: true } },
  get(args) {
    return `List the tickets of ${args.assignee}. Say what is done, under way and blocked.`;
  },
});
