import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

import psycopg


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment for an empty store: a new schema in the database of MCP_TEST_DATABASE."""
    url = os.environ.get("MCP_TEST_DATABASE")
    if not url:
        raise RuntimeError(
            "Set MCP_TEST_DATABASE to the URL of a PostgreSQL database "
            "in which the tests may create schemas."
        )
    # The driver does not know this parameter, and the tests choose their own schema.
    url = re.sub(r"(?<=[?&])schema=[^&]*&?", "", url).rstrip("?&")

    schema = f"mcp_test_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            # Of two `options`, the last counts.
            joiner = "&" if "?" in url else "?"
            yield {"MCP_DATABASE": f"{url}{joiner}options=-csearch_path%3D{schema}"}
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")
