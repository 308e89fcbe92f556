from collections.abc import Iterator

from ..files import (
    FilePage,
    Match,
    Step,
    collect_page,
    files_below,
    glob_matcher,
    locate_existing,
    matching_lines,
    search_ranked,
    with_document_text,
)
from ..mcp import READ_ONLY, Context, Refusal, tool

INPUT = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "description": "Words or a question", "maxLength": 1000},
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
}

OUTPUT = {
    "type": "object",
    "properties": {
        "items": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "path": {"type": "string"},
                    "line": {"type": "integer"},
                    "page": {
                        "type": "integer",
                        "description": "In a document: the page, slide or sheet",
                    },
                    "text": {"type": "string", "description": "The line around the match"},
                },
                "required": ["path"],
            },
        },
        "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
        "unsearched": {"type": "integer", "description": "Files that could not be read as text"},
        "partial": {"type": "boolean", "description": "No file has every word of the query"},
        "note": {"type": "string"},
    },
    "required": ["items"],
}


@tool(title="Search files", annotations=READ_ONLY, input_schema=INPUT, output_schema=OUTPUT)
def files_search(
    context: Context,
    path: str = ".",
    glob: str = "*",
    text: str = "",
    cursor: str | None = None,
    query: str | None = None,
) -> FilePage[Match]:
    """Search a folder and all below it: query ranks files by words or a question, text finds every
    line with a literal text, and glob finds or narrows by name. Use it when you do not know the
    path. Case is ignored. Until nextCursor is absent, there may be more.
    """
    if query and text:
        raise Refusal("Give either query or text.")
    if query:
        return search_ranked(locate_existing(path), query, context, glob, cursor)
    if "\n" in text or "\r" in text:
        raise Refusal("text must be within one line.")
    return collect_page(_find_matches(path, glob, text, cursor, context), context)


def _find_matches(
    path: str, glob: str, text: str, cursor: str | None, context: Context
) -> Iterator[Step[Match]]:
    top = locate_existing(path)
    matches_glob = glob_matcher(glob)
    # A glob starts at the folder that is searched.
    depth = len(top.names) - 1 if top.is_file else len(top.names)

    for step in files_below(top, cursor):
        file = step.item
        if not file or not matches_glob(file.names[depth:]):
            yield Step(step.position)
        elif text:
            yield from matching_lines(with_document_text(file, context), text, step.position)
        else:
            yield Step(step.position, Match(path=file.path))
