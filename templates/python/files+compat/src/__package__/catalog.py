"""Kept for your files that import it. Import a tool's own file instead."""

from .mcp.types import PromptEntry, ResourceEntry, ToolEntry

READ_ONLY = {
    "readOnlyHint": True,
    "destructiveHint": False,
    "idempotentHint": True,
    "openWorldHint": False,
}
DESTRUCTIVE_IDEMPOTENT = {
    "readOnlyHint": False,
    "destructiveHint": True,
    "idempotentHint": True,
    "openWorldHint": False,
}
DESTRUCTIVE = {
    "readOnlyHint": False,
    "destructiveHint": True,
    "idempotentHint": False,
    "openWorldHint": False,
}

TOOLS = {
    "files_list": ToolEntry(
        title="List a folder",
        description=(
            "List what is directly in a folder, by name. Use it to look around; files_search looks "
            "in all subfolders."
        ),
        annotations=READ_ONLY,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "The folder; the root if left out",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "cursor": {
                    "type": "string",
                    "description": "The nextCursor of the last result",
                    "maxLength": 4200,
                },
            },
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {
                "items": {
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": {
                            "path": {"type": "string"},
                            "type": {"type": "string", "enum": ["file", "folder"]},
                            "size": {"type": "integer", "description": "In bytes"},
                        },
                        "required": ["path", "type"],
                    },
                },
                "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
            },
            "required": ["items"],
        },
    ),
    "files_read": ToolEntry(
        title="Read a file",
        description=(
            "Read a file, or a range of its lines. Use it once you know the path. A long file "
            "comes in parts. An image or other binary file is attached."
        ),
        annotations=READ_ONLY,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "Relative to the root",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "start_line": {
                    "type": "integer",
                    "minimum": 1,
                    "maximum": 2000000000,
                    "default": 1,
                },
                "max_lines": {"type": "integer", "minimum": 1, "maximum": 2000000000},
                "cursor": {
                    "type": "string",
                    "description": "The nextCursor of the last result",
                    "maxLength": 4200,
                },
            },
            "required": ["path"],
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "size": {"type": "integer", "description": "In bytes"},
                "mimeType": {"type": "string"},
                "start_line": {"type": "integer"},
                "text": {"type": "string", "description": "Absent if the content is attached"},
                "truncated": {"type": "boolean", "description": "Whether the file goes on"},
                "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
                "note": {"type": "string"},
            },
            "required": ["path", "size", "mimeType", "truncated"],
        },
    ),
    "files_search": ToolEntry(
        title="Search files",
        description=(
            "Find files by name, lines by their text, or both, in a folder and all below it. Use "
            "it when you do not know the path. Case is ignored. Until nextCursor is absent, there "
            "may be more."
        ),
        annotations=READ_ONLY,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "A folder or a file; the root if left out",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "glob": {
                    "type": "string",
                    "description": "A name such as *.{md,txt}, or a path such as src/**/test_?.py",
                    "maxLength": 200,
                },
                "text": {
                    "type": "string",
                    "description": "Literal text within one line",
                    "minLength": 0,
                    "maxLength": 1000,
                },
                "cursor": {
                    "type": "string",
                    "description": "The nextCursor of the last result",
                    "maxLength": 4200,
                },
            },
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {
                "items": {
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": {
                            "path": {"type": "string"},
                            "line": {"type": "integer"},
                            "text": {"type": "string", "description": "The line around the match"},
                        },
                        "required": ["path"],
                    },
                },
                "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
            },
            "required": ["items"],
        },
    ),
    "files_write": ToolEntry(
        title="Write a file",
        description=(
            "Create a text file and any missing folders, or replace a whole file if overwrite is "
            "true. Use files_edit to change part of one."
        ),
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "Relative to the root",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "content": {"type": "string", "minLength": 0, "maxLength": 1000000},
                "overwrite": {"type": "boolean", "default": False},
            },
            "required": ["path", "content"],
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "size": {"type": "integer", "description": "In bytes"},
                "created": {"type": "boolean"},
            },
            "required": ["path", "size", "created"],
        },
    ),
    "files_edit": ToolEntry(
        title="Edit a file",
        description=(
            "Replace one passage of a text file and leave the rest as it is. Use it after "
            "files_read, since old_text must occur exactly once."
        ),
        annotations=DESTRUCTIVE,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "Relative to the root",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "old_text": {"type": "string", "minLength": 0, "maxLength": 100000},
                "new_text": {"type": "string", "minLength": 0, "maxLength": 1000000},
            },
            "required": ["path", "old_text", "new_text"],
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "size": {"type": "integer", "description": "In bytes"},
                "line": {"type": "integer", "description": "Where the passage starts"},
            },
            "required": ["path", "size", "line"],
        },
    ),
    "files_move": ToolEntry(
        title="Move a file or folder",
        description=(
            "Move a file or a folder to a path that is free, creating any missing folders. Use it "
            "also to rename one."
        ),
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema={
            "type": "object",
            "properties": {
                "from": {
                    "type": "string",
                    "description": "Relative to the root",
                    "minLength": 0,
                    "maxLength": 4096,
                },
                "to": {
                    "type": "string",
                    "description": "The whole new path",
                    "minLength": 0,
                    "maxLength": 4096,
                },
            },
            "required": ["from", "to"],
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {"from": {"type": "string"}, "to": {"type": "string"}},
            "required": ["from", "to"],
        },
    ),
    "files_delete": ToolEntry(
        title="Delete a file",
        description=(
            "Delete a file or an empty folder for good. Use it only when asked to; files_move can "
            "set one aside instead."
        ),
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema={
            "type": "object",
            "properties": {
                "path": {
                    "type": "string",
                    "description": "Relative to the root",
                    "minLength": 0,
                    "maxLength": 4096,
                },
            },
            "required": ["path"],
            "additionalProperties": False,
        },
        output_schema={
            "type": "object",
            "properties": {"path": {"type": "string"}, "deleted": {"type": "boolean"}},
            "required": ["path", "deleted"],
        },
    ),
}

RESOURCES = {
    "files": ResourceEntry(
        uri="file:///{+path}",
        title="File",
        description="A file, by its path from the root",
    ),
}

PROMPTS = {
    "summarize_file": PromptEntry(
        title="Summarize a file",
        description="Summarize one file",
        arguments={"path": {"description": "Relative to the root", "required": True}},
    ),
}
