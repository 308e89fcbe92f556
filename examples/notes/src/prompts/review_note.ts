import { prompt } from "../mcp/index.ts";
import { completeId, embedRecord, tables } from "../store/index.ts";

export default prompt({
  title: "Review note",
  description: "Check a note for gaps and unclear passages",
  arguments: { note_id: { description: "The id of the note", required: true } },
  complete: {
    note_id: completeId(tables.notes),
  },
  async get(args) {
    return [
      await embedRecord(tables.notes, args.note_id),
      {
        type: "text",
        text: "Review this note. Point out what is unclear or missing, and suggest a rewrite.",
      },
    ];
  },
});
