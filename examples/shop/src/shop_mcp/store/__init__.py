"""The record store. `open_table` gives an entity's records, to read and write."""

from .._vendor.store import *  # noqa: F403
from .._vendor.store import Store
from .._vendor.store.sqlite import sqlite
from ..entities import ENTITIES

engine = sqlite(
    variable="MCP_DATABASE",
    default_path="data/store.db",
    server_name="shop",
)
store = Store(ENTITIES, engine)

open_table = store.open_table
transaction = store.transaction
atomic = store.atomic
history = store.history
