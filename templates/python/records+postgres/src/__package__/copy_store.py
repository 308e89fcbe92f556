"""Copies a SQLite store into the database in MCP_DATABASE, all of it or nothing.

Nothing imports this file: delete it once it has done its job.
"""

import sys

from ._vendor.store.postgres.copy_from_sqlite import copy_from_sqlite
from .store import store

if __name__ == "__main__":
    copy_from_sqlite(store, sys.argv[1:])
