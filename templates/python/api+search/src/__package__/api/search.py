"""The API's operations, for the tools that find and run them. They are kept in this folder."""

from pathlib import Path
from typing import Annotated, Any

from .._vendor.api.search import Catalog
from .._vendor.api.search import Description as Description
from .._vendor.api.search import DescriptionWithReply as DescriptionWithReply
from .._vendor.api.search import Listing as Listing
from .._vendor.api.search import Matches as Matches
from .._vendor.mcp.signatures import OF_OPERATION
from . import call_api

OperationName = Annotated[str, "The operation's name, from api_search", {"maxLength": 200}]
OperationArguments = Annotated[
    dict[str, Any] | None,
    "What the operation's inputSchema asks for; see api_describe",
    OF_OPERATION,
]

_catalog = Catalog(prefix="api", folder=Path(__file__).parent, call_api=call_api)

check_call = _catalog.check_call
describe_operation = _catalog.describe_operation
describe_with_reply = _catalog.describe_with_reply
find_matches = _catalog.find_matches
run_operation = _catalog.run_operation
search_operations = _catalog.search_operations
