from ..files import complete_path, list_resources, locate_file, read_resource, watch_file
from ..mcp import Body, Context, resource


@resource(
    uri="file:///{+path}",
    title="File",
    list=list_resources,
    complete={"path": complete_path},
    watch=lambda variables, changed: watch_file(variables["path"], changed),
)
def files(path: str, context: Context) -> Body:
    """A file, by its path from the root"""
    return read_resource(locate_file(path), context)
