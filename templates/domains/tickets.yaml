name: tickets
description: A ticket tracker with states, priorities and comments
entities:
  ticket:
    fields:
      title: { type: string, required: true, search: true, description: The problem in one line }
      description: { type: text, search: true, description: "Details, as Markdown" }
      status:
        type: enum
        values: [open, in_progress, resolved, closed]
        default: open
        filter: true
        transitions:
          open: [in_progress, closed]
          in_progress: [resolved, open, closed]
          resolved: [closed, open]
          closed: [open]
      priority: { type: enum, values: [low, medium, high, urgent], default: medium, filter: true }
      assignee: { type: string, filter: true, description: Who is working on it }
      labels: { type: list, filter: true, description: Words that group related tickets }
  comment:
    fields:
      ticket_id: { type: ref, to: ticket, required: true }
      body: { type: text, required: true, search: true, description: "The comment, as Markdown" }
prompts:
  triage_ticket:
    description: Suggest a priority, labels and a next step for a ticket
    arguments:
      ticket_id: { ref: ticket }
    text: Read this ticket's comments, then suggest its priority, labels and next step.
  standup_report:
    description: Report on one person's tickets
    arguments:
      assignee: { description: Whose tickets to report on }
    text: List the tickets of {assignee}. Say what is done, under way and blocked.
