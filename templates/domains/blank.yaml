name: blank
description: Custom tools

operations:
  - name: greet
    title: Greet
    description: Greet someone by name. Use it to check that the server answers.
    effect: read

addresses: []
workflows: []
notices: { subscribe: false, listChanged: false }
