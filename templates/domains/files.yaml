name: files
description: The files in one folder. Every path is relative to that folder, the root.

# The schemas are in the tools' own files.
operations:
  - name: __source___list
    title: List a folder
    description: List what is directly in a folder, by name. Use it to look around; __source___search looks in all subfolders.
    effect: read

  - name: __source___read
    title: Read a file
    description: Read a file, or a range of its lines. Use it once you know the path. A long file comes in parts. An image or other binary file is attached.
    effect: read
    addressed: true

  - name: __source___search
    title: Search files
    description: "Search a folder and all below it: query ranks files by words or a question, text finds every line with a literal text, and glob finds or narrows by name. Use it when you do not know the path. Case is ignored. Until nextCursor is absent, there may be more."
    effect: read

  - name: __source___write
    title: Write a file
    description: Create a text file and any missing folders, or replace a whole file if overwrite is true. Use __source___edit to change part of one.
    effect: change
    repeatable: true

  - name: __source___edit
    title: Edit a file
    description: Replace one passage of a text file and leave the rest as it is. Use it after __source___read, since old_text must occur exactly once.
    effect: change

  - name: __source___move
    title: Move a file or folder
    description: Move a file or a folder to a path that is free, creating any missing folders. Use it also to rename one.
    effect: change
    repeatable: true

  - name: __source___delete
    title: Delete a file
    description: Delete a file or an empty folder for good. Use it only when asked to; __source___move can set one aside instead.
    effect: delete
    repeatable: true

addresses:
  - name: __own__files
    uri: __scheme__:///{+path}
    title: File
    description: A file, by its path from the root

workflows:
  - name: __own__summarize_file
    title: Summarize a file
    description: Summarize one file
    arguments:
      - { name: path, description: Relative to the root, required: true }

# Watching a whole tree would cost memory for each folder, so the list reports no changes.
notices: { subscribe: true, listChanged: false }
