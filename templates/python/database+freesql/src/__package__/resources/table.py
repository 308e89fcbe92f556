from ..database import complete_table, describe_table, list_tables, table_uri
from ..mcp import Page, resource, to_json


async def _list_table_resources(cursor: str | None) -> Page[dict[str, str]]:
    page = await list_tables(cursor)
    names = [item["name"] for item in page["items"]]
    page["items"] = [{"uri": table_uri(name), "name": name} for name in names]
    return page


@resource(
    uri="database://tables/{name}",
    title="Table",
    mime_type="application/json",
    list=_list_table_resources,
    complete={"name": complete_table},
)
async def table(name: str) -> str:
    """A table's columns, keys, indexes and sample rows"""
    return to_json(await describe_table(name))
