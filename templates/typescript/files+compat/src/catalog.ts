// Kept for your files that import it. Import a tool's own file instead.
import type { Infer } from "./mcp/index.ts";

const readOnly = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
const destructiveIdempotent = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};
const destructive = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: false,
};

export const tools = {
  files_list: {
    title: "List a folder",
    description:
      "List what is directly in a folder, by name. Use it to look around; files_search looks in all subfolders.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "The folder; the root if left out",
          minLength: 0,
          maxLength: 4096,
        },
        cursor: {
          type: "string",
          description: "The nextCursor of the last result",
          maxLength: 4200,
        },
      },
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        items: {
          type: "array",
          items: {
            type: "object",
            properties: {
              path: { type: "string" },
              type: { type: "string", enum: ["file", "folder"] },
              size: { type: "integer", description: "In bytes" },
            },
            required: ["path", "type"],
          },
        },
        nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      },
      required: ["items"],
    },
  },
  files_read: {
    title: "Read a file",
    description:
      "Read a file, or a range of its lines. Use it once you know the path. A long file comes in parts. An image or other binary file is attached.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "Relative to the root",
          minLength: 0,
          maxLength: 4096,
        },
        start_line: { type: "integer", minimum: 1, maximum: 2000000000, default: 1 },
        max_lines: { type: "integer", minimum: 1, maximum: 2000000000 },
        cursor: {
          type: "string",
          description: "The nextCursor of the last result",
          maxLength: 4200,
        },
      },
      required: ["path"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        path: { type: "string" },
        size: { type: "integer", description: "In bytes" },
        mimeType: { type: "string" },
        start_line: { type: "integer" },
        text: { type: "string", description: "Absent if the content is attached" },
        truncated: { type: "boolean", description: "Whether the file goes on" },
        nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
        note: { type: "string" },
      },
      required: ["path", "size", "mimeType", "truncated"],
    },
  },
  files_search: {
    title: "Search files",
    description:
      "Find files by name, lines by their text, or both, in a folder and all below it. Use it when you do not know the path. Case is ignored. Until nextCursor is absent, there may be more.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "A folder or a file; the root if left out",
          minLength: 0,
          maxLength: 4096,
        },
        glob: {
          type: "string",
          description: "A name such as *.{md,txt}, or a path such as src/**/test_?.py",
          maxLength: 200,
        },
        text: {
          type: "string",
          description: "Literal text within one line",
          minLength: 0,
          maxLength: 1000,
        },
        cursor: {
          type: "string",
          description: "The nextCursor of the last result",
          maxLength: 4200,
        },
      },
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        items: {
          type: "array",
          items: {
            type: "object",
            properties: {
              path: { type: "string" },
              line: { type: "integer" },
              text: { type: "string", description: "The line around the match" },
            },
            required: ["path"],
          },
        },
        nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      },
      required: ["items"],
    },
  },
  files_write: {
    title: "Write a file",
    description:
      "Create a text file and any missing folders, or replace a whole file if overwrite is true. Use files_edit to change part of one.",
    annotations: destructiveIdempotent,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "Relative to the root",
          minLength: 0,
          maxLength: 4096,
        },
        content: { type: "string", minLength: 0, maxLength: 1000000 },
        overwrite: { type: "boolean", default: false },
      },
      required: ["path", "content"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        path: { type: "string" },
        size: { type: "integer", description: "In bytes" },
        created: { type: "boolean" },
      },
      required: ["path", "size", "created"],
    },
  },
  files_edit: {
    title: "Edit a file",
    description:
      "Replace one passage of a text file and leave the rest as it is. Use it after files_read, since old_text must occur exactly once.",
    annotations: destructive,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "Relative to the root",
          minLength: 0,
          maxLength: 4096,
        },
        old_text: { type: "string", minLength: 0, maxLength: 100000 },
        new_text: { type: "string", minLength: 0, maxLength: 1000000 },
      },
      required: ["path", "old_text", "new_text"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        path: { type: "string" },
        size: { type: "integer", description: "In bytes" },
        line: { type: "integer", description: "Where the passage starts" },
      },
      required: ["path", "size", "line"],
    },
  },
  files_move: {
    title: "Move a file or folder",
    description:
      "Move a file or a folder to a path that is free, creating any missing folders. Use it also to rename one.",
    annotations: destructiveIdempotent,
    inputSchema: {
      type: "object",
      properties: {
        from: {
          type: "string",
          description: "Relative to the root",
          minLength: 0,
          maxLength: 4096,
        },
        to: { type: "string", description: "The whole new path", minLength: 0, maxLength: 4096 },
      },
      required: ["from", "to"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: { from: { type: "string" }, to: { type: "string" } },
      required: ["from", "to"],
    },
  },
  files_delete: {
    title: "Delete a file",
    description:
      "Delete a file or an empty folder for good. Use it only when asked to; files_move can set one aside instead.",
    annotations: destructiveIdempotent,
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          description: "Relative to the root",
          minLength: 0,
          maxLength: 4096,
        },
      },
      required: ["path"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: { path: { type: "string" }, deleted: { type: "boolean" } },
      required: ["path", "deleted"],
    },
  },
} as const;

export const resources = {
  files: {
    uri: "file:///{+path}",
    title: "File",
    description: "A file, by its path from the root",
  },
};

export const prompts = {
  summarize_file: {
    title: "Summarize a file",
    description: "Summarize one file",
    arguments: { path: { description: "Relative to the root", required: true } },
  },
} as const;

type Tools = typeof tools;
export type Args<Name extends keyof Tools> = Infer<Tools[Name]["inputSchema"]>;
export type Result<Name extends keyof Tools> = Infer<Tools[Name]["outputSchema"]>;
