"""What a tool needs to work with the files in the root.

Pass every path from a client through one of the `locate` functions: they refuse whatever is outside
the root or off limits. Make a change inside `with changing_files(context):`.
"""

from .._vendor.files import *  # noqa: F403
from .._vendor.files import Files
from .._vendor.files.changes import *  # noqa: F403

_files = Files(
    variable="MCP_ROOT",
    default_path="data",
    server_name="files",
)

locate = _files.locate
locate_existing = _files.locate_existing
locate_file = _files.locate_file
complete_path = _files.complete_path
list_resources = _files.list_resources
watch_file = _files.watch_file
