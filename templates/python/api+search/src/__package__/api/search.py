"""The API's operations, for the tools that find and run them. They are kept in this folder."""

from pathlib import Path
from typing import Annotated, Any

from .._vendor.api.search import Catalog
from .._vendor.api.search import Description as Description
from .._vendor.api.search import Listing as Listing
from . import call_api

OperationName = Annotated[str, "The operation's name, from api_search", {"maxLength": 200}]
OperationArguments = Annotated[
    dict[str, Any] | None, "What the operation's inputSchema asks for; see api_describe"
]

_catalog = Catalog(prefix="api", folder=Path(__file__).parent, call_api=call_api)

check_call = _catalog.check_call
describe_operation = _catalog.describe_operation
run_operation = _catalog.run_operation
search_operations = _catalog.search_operations
