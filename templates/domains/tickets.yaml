name: tickets
description: A ticket tracker with states, priorities and comments
entities:
  ticket:
    fields:
      title: { type: string, description: The problem in one line, required: true, search: true }
      description: { type: text, description: "Details, as Markdown", search: true }
      status:
        type: enum
        default: open
        filter: true
        values: [open, in_progress, resolved, closed]
        transitions:
          open: [in_progress, closed]
          in_progress: [resolved, open, closed]
          resolved: [closed, open]
          closed: [open]
      priority: { type: enum, default: medium, filter: true, values: [low, medium, high, urgent] }
      assignee: { type: string, description: Who is working on it, filter: true }
      labels: { type: list, description: Words that group related tickets, filter: true }
  comment:
    fields:
      ticket_id: { type: ref, required: true, to: ticket }
      body: { type: text, description: "The comment, as Markdown", required: true, search: true }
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
