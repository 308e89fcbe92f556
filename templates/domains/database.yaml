%YAML 1.1
# That version has merge keys, with which one tool is worded for each engine.
---
name: database
description: A SQL database. Look at its tables before you query them.

# The schemas are in the tools' own files.
operations:
  - name: __source___tables
    title: List tables
    description: List the tables and views, or find those that fit a query. Start here, since the other tools need their names.
    effect: read

  - name: __source___describe
    title: Describe a table
    description: Show the columns, keys and indexes of a table or view, with a few sample rows. Use it before writing SQL.
    effect: read
    addressed: true

  - &query
    when: [sqlite]
    name: __source___query
    title: Query the database
    description: Run one SQLite statement that only reads, with ? for each value in params. Results are capped, so filter and aggregate in SQL.
    effect: read
  - <<: *query
    when: [postgres]
    description: Run one PostgreSQL statement that only reads, with $1, $2 for the values in params. Results are capped, so filter and aggregate in SQL.

  - &execute
    when: [sqlite, limited]
    name: __source___execute
    title: Change rows
    description: Run one SQLite INSERT or UPDATE in a transaction, with ? for each value in params. It cannot delete rows. Check its WHERE with __source___query first.
    effect: change
  - <<: *execute
    when: [postgres, limited]
    description: Run one PostgreSQL INSERT, UPDATE or MERGE in a transaction, with $1, $2 for the values in params. It cannot delete rows. Check its WHERE with __source___query first.
  - <<: *execute
    when: [sqlite, full]
    title: Change rows or the schema
    description: Run one SQLite INSERT, UPDATE, DELETE, CREATE, ALTER or DROP in a transaction, with ? for each value in params. Check a WHERE with __source___query first.
  - <<: *execute
    when: [postgres, full]
    title: Change rows or the schema
    description: Run one PostgreSQL INSERT, UPDATE, DELETE, MERGE, CREATE, ALTER or DROP in a transaction, with $1, $2 for the values in params. Check a WHERE with __source___query first.

addresses:
  - name: __own__schema
    uri: __scheme__://schema
    title: Schema
    description: The definition of each table and view
    mimeType: application/json
  - name: __own__table
    uri: __scheme__://tables/{name}
    title: Table
    description: A table's columns, keys, indexes and sample rows
    mimeType: application/json

workflows:
  - name: __own__explore_table
    title: Explore a table
    description: Learn what a table holds and how it relates to others
    arguments:
      - { name: table, description: The name of a table or view, required: true }
  - name: __own__answer_question
    title: Answer a question
    description: Answer a question from the data, showing the SQL
    arguments:
      - { name: question, description: What you want to know, required: true }

notices: { subscribe: false, listChanged: false }
