"""What a tool needs to work with the files in the root.

Pass every path from a client through one of the `locate` functions: they refuse whatever is outside
the root or off limits. Make a change inside `with changing_files(context):`.
"""

from .edit import replace_passage
from .ignored import files_below
from .move import move_entry
from .paging import Position, Step, collect_page, resume_at
from .patterns import glob_matcher
from .read import TextPart, read_part
from .resources import complete_path, list_resources, read_resource, uri_of
from .root import Entry, locate, locate_existing, locate_file, refuse_disk_errors
from .search import Match, matching_lines
from .tree import entries_in
from .watch import watch_file
from .write import changing_files, write_atomically

__all__ = [
    "Entry",
    "Match",
    "Position",
    "Step",
    "TextPart",
    "changing_files",
    "collect_page",
    "complete_path",
    "entries_in",
    "files_below",
    "glob_matcher",
    "list_resources",
    "locate",
    "locate_existing",
    "locate_file",
    "matching_lines",
    "move_entry",
    "read_part",
    "read_resource",
    "refuse_disk_errors",
    "replace_passage",
    "resume_at",
    "uri_of",
    "watch_file",
    "write_atomically",
]
