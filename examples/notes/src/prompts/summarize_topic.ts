import { prompt } from "../mcp/index.ts";

export default prompt({
  title: "Summarize topic",
  description: "Gather what the notes say about a topic",
  arguments: { topic: { description: "What to look for", required: true } },
  get(args) {
    return `Search my notes for ${args.topic}, then summarize them and cite each by id.`;
  },
});
