name: notes
description: Personal notes that can be tagged, searched and revised
entities:
  note:
    fields:
      title: { type: string, description: A short heading, required: true, search: true }
      body: { type: text, description: "The note itself, as Markdown", search: true }
      tags: { type: list, description: Words that group related notes, filter: true }
    tools: [list, get, search, create, update, edit, delete]
prompts:
  review_note:
    description: Check a note for gaps and unclear passages
    arguments:
      note_id: { ref: note }
    text: Review this note. Point out what is unclear or missing, and suggest a rewrite.
  summarize_topic:
    description: Gather what the notes say about a topic
    arguments:
      topic: { description: What to look for }
    text: Search my notes for {topic}, then summarize them and cite each by id.
