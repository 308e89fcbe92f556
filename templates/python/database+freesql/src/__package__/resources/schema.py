from ..database import describe_schema
from ..mcp import resource, to_json


@resource(uri="database://schema", title="Schema", mime_type="application/json")
async def schema() -> str:
    """The definition of each table and view"""
    return to_json(await describe_schema())
