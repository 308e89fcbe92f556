%YAML 1.1
# That version has merge keys, with which one tool is worded for each engine.
---
name: database
description: A SQL database. Look at its tables before you query them.

operations:
  - name: database_tables
    title: List tables
    description: List the tables and views. Start here, since the other tools need their names.
    effect: read
    inputSchema:
      type: object
      properties:
        cursor:
          &cursor { type: string, maxLength: 20, description: The nextCursor of the page before }
      additionalProperties: false
    outputSchema:
      type: object
      properties:
        items:
          type: array
          items:
            type: object
            properties: { name: { type: string }, type: { type: string } }
            required: [name, type]
        nextCursor: { type: string }
      required: [items]

  - name: database_describe
    title: Describe a table
    description: Show the columns, keys and indexes of a table or view, with a few sample rows. Use it before writing SQL.
    effect: read
    addressed: true
    inputSchema:
      type: object
      properties:
        table:
          { type: string, minLength: 0, maxLength: 1000, description: A name from database_tables }
        cursor: *cursor
      required: [table]
      additionalProperties: false
    outputSchema:
      type: object
      properties:
        name: { type: string }
        type: { type: string }
        sql_name: { type: string, description: How to write the name in SQL }
        columns: &objects { type: array, items: { type: object } }
        primary_key: &names { type: array, items: { type: string } }
        foreign_keys: *objects
        indexes: *objects
        sample: { type: object }
        note: { type: string }
        nextCursor: { type: string }
      required: [name, type, sql_name, columns, primary_key, foreign_keys, indexes]

  - &query
    when: [sqlite]
    name: database_query
    title: Query the database
    description: Run one SQLite statement that only reads, with ? for each value in params. Results are capped, so filter and aggregate in SQL.
    effect: read
    inputSchema: &statement
      type: object
      properties:
        sql: { type: string, maxLength: 100000, examples: [SELECT 1] }
        params: &params
          type: array
          description: Send a large integer or an exact decimal as a string.
          maxItems: 1000
          items:
            anyOf:
              - { type: string, minLength: 0, maxLength: 1000000 }
              - { type: number, minimum: -9007199254740991, maximum: 9007199254740991 }
              - { type: boolean }
              - { type: "null" }
              - { type: object, properties: { base64: { type: string } } }
      required: [sql]
      additionalProperties: false
    outputSchema:
      type: object
      properties:
        columns: *names
        rows:
          type: array
          description: 'A large integer or an exact decimal is a string; a blob is {"base64"}.'
          items: { type: array, items: {} }
        truncated: { type: boolean }
        note: { type: string }
      required: [columns, rows, truncated]
  - <<: *query
    when: [postgres]
    description: Run one PostgreSQL statement that only reads, with $1, $2 for the values in params. Results are capped, so filter and aggregate in SQL.

  - &execute
    when: [sqlite, limited]
    name: database_execute
    title: Change rows
    description: Run one SQLite INSERT, UPDATE or DELETE in a transaction, with ? for each value in params. Check its WHERE with database_query first.
    effect: change
    inputSchema:
      <<: *statement
      properties:
        sql: { type: string, maxLength: 100000 }
        params: *params
    outputSchema:
      type: object
      properties:
        changes: { type: integer, description: How many rows it changed }
        returning: { type: object, description: The result of a RETURNING clause }
      required: [changes]
  - <<: *execute
    when: [postgres, limited]
    description: Run one PostgreSQL INSERT, UPDATE, DELETE or MERGE in a transaction, with $1, $2 for the values in params. Check its WHERE with database_query first.
  - <<: *execute
    when: [sqlite, full]
    title: Change rows or the schema
    description: Run one SQLite INSERT, UPDATE, DELETE, CREATE, ALTER or DROP in a transaction, with ? for each value in params. Check a WHERE with database_query first.
  - <<: *execute
    when: [postgres, full]
    title: Change rows or the schema
    description: Run one PostgreSQL INSERT, UPDATE, DELETE, MERGE, CREATE, ALTER or DROP in a transaction, with $1, $2 for the values in params. Check a WHERE with database_query first.

addresses:
  - name: schema
    uri: database://schema
    title: Schema
    description: The definition of each table and view
    mimeType: application/json
  - name: table
    uri: database://tables/{name}
    title: Table
    description: A table's columns, keys, indexes and sample rows
    mimeType: application/json

workflows:
  - name: explore_table
    title: Explore a table
    description: Learn what a table holds and how it relates to others
    arguments:
      - { name: table, description: The name of a table or view, required: true }
  - name: answer_question
    title: Answer a question
    description: Answer a question from the data, showing the SQL
    arguments:
      - { name: question, description: What you want to know, required: true }

notices: { subscribe: false, listChanged: false }
